package trace

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createSpoolFile returns a file that Windows deletes when it is closed, by a crash too.
func createSpoolFile() (*os.File, error) {
	name := filepath.Join(os.TempDir(), "gcsim-"+rand.Text()+".spool")
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
