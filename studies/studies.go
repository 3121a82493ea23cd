// Package studies holds the stock study files, which gcsim sweep takes by name.
package studies

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names lists the stock studies.
func Names() []string {
	entries, _ := files.ReadDir(".") // an embedded folder is always there
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
	}
	return names
}

// Source returns the text of a stock study.
func Source(name string) ([]byte, bool) {
	text, err := files.ReadFile(name + ".yaml")
	return text, err == nil
}
