package record

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func clearOptionVariables(t *testing.T) {
	for _, name := range optionVariables {
		t.Setenv(name, "")
	}
}

func TestHeapOptionsAreSetAsideAndTheProgramsAreLeft(t *testing.T) {
	clearOptionVariables(t)
	dir := t.TempDir()
	sized := "@" + writeFile(t, filepath.Join(dir, "sized"), "# -XX:+UseG1GC\r\n-Xmx1G -Dname=\"a b\"\r\n")
	plain := "@" + writeFile(t, filepath.Join(dir, "plain"), "-cp lib Main")
	for _, c := range []struct {
		given, want string
		heap        object.Bytes
	}{
		{"-Xms1g -Xmx2048m -ea -jar a.jar -Xmx3m", "-ea|-jar|a.jar|-Xmx3m", 2 * object.GiB},
		{"-cp lib -Xmx65536 Main -XX:+UseG1GC @x", "-cp|lib|Main|-XX:+UseG1GC|@x", 64 * object.KiB},
		{"--module=a/b -Xmx1m", "--module=a/b|-Xmx1m", 0},
		{sized + " -m a/b -Xmn1m", "-Dname=a b|-m|a/b|-Xmn1m", object.GiB},
		{plain + " -Xmx1m", plain + "|-Xmx1m", 0},
	} {
		line, err := parseCommandLine(strings.Fields(c.given))
		if err != nil || strings.Join(line.args, "|") != c.want || line.heap != c.heap {
			t.Errorf("%s gives %+v, %v", c.given, line, err)
		}
	}
	t.Setenv("JAVA_TOOL_OPTIONS", "-Xmx1g -ea")
	if line := must(parseCommandLine([]string{"Main"})); !slices.Equal(line.variables, []string{"JAVA_TOOL_OPTIONS=-ea"}) || line.heap != object.GiB {
		t.Errorf("the environment's option gives %+v", line)
	}
}

func TestConflictsAreNamedWithTheirSource(t *testing.T) {
	clearOptionVariables(t)
	file := writeFile(t, filepath.Join(t.TempDir(), "options"), "-XX:+UseZGC")
	for given, want := range map[string]string{
		"-XX:+UseG1GC Main": "-XX:+UseG1GC conflicts", "-XX:-UseCompressedOops Main": "layout", "@" + file + " Main": "-XX:+UseZGC in " + file,
	} {
		if _, err := parseCommandLine(strings.Fields(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", given, err)
		}
	}
	if _, err := parseCommandLine([]string{"@" + file + "x"}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}
