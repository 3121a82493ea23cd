// Package scenarios holds the stock scenario files, which are part of the binary.
package scenarios

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml twins/*.yaml
var files embed.FS

const extension = ".yaml"

// Names lists the stock scenarios, in alphabetical order. The twins, which were also
// run under real collectors, come last, as twins/NAME.
func Names() []string {
	var names []string
	for _, pattern := range []string{"*", "twins/*"} {
		paths, _ := fs.Glob(files, pattern+extension) // only a malformed pattern fails
		for _, path := range paths {
			names = append(names, strings.TrimSuffix(path, extension))
		}
	}
	return names
}

// Source returns the text of a stock scenario, whose name may be in any letter case.
func Source(name string) ([]byte, bool) {
	text, err := files.ReadFile(strings.ToLower(name) + extension)
	return text, err == nil
}
