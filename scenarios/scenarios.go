// Package scenarios holds the stock scenario files, which are part of the binary.
package scenarios

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

const extension = ".yaml"

// Names lists the stock scenarios, in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // the top of an embedded tree is always there
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), extension))
	}
	return names
}

// Source returns the text of a stock scenario, whose name may be in any letter case.
func Source(name string) ([]byte, bool) {
	text, err := files.ReadFile(strings.ToLower(name) + extension)
	return text, err == nil
}
