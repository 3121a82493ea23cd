package record

import (
	"os/exec"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compile returns a folder with the classes of a source file.
func compile(t testing.TB, java, source string) string {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command(testenv.Program(t, java), "-XX:TieredStopAtLevel=1", "-m", javacMain, "-g", "-d", dir, source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}
