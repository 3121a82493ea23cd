//go:build !windows

package trace

import "os"

// createSpoolFile returns a file without a name, which no crash can leave behind.
func createSpoolFile() (*os.File, error) {
	f, err := os.CreateTemp("", "gcsim-*.spool")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
