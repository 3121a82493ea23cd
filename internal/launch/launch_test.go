package launch

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func spec(t *testing.T, text string) collectors.Spec {
	t.Helper()
	s, err := all.Collectors().Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFlags(t *testing.T) {
	for _, c := range []struct {
		runtime   trace.Runtime
		collector string
		heap      object.Bytes
		want      string
	}{
		{trace.JVM, "g1:warm=false", 255 * object.MiB, "-XX:+UseG1GC -Xmx256m -Xms256m"},
		{trace.JVM, "g1:pause=5ms:max-young=40", object.GiB, "-XX:+UseG1GC -Xmx1g -Xms1g -XX:MaxGCPauseMillis=5 -XX:+UnlockExperimentalVMOptions -XX:G1MaxNewSizePercent=40"},
		{trace.JVM, "parallel:young=1536KiB:adaptive=false", 8 * object.MiB, "-XX:+UseParallelGC -Xmx8m -Xms8m -Xmn1536k -XX:-UseAdaptiveSizePolicy"},
		{trace.JVM, "serial:header=8", object.GiB, ""},
		{trace.JVM, "immix", object.GiB, ""},
		{trace.JVM, "go", object.GiB, ""},
		{trace.Go, "go", 0, "GOGC=100"},
		{trace.Go, "go:gogc=200", 1014 * object.MiB, "GOGC=200 GOMEMLIMIT=1GiB"},
		{trace.Go, "go:gogc=off:limit=54MiB", object.GiB, "GOGC=off GOMEMLIMIT=64MiB"},
	} {
		if got := Flags(c.runtime, spec(t, c.collector), c.heap); got != c.want {
			t.Errorf("%s: got %q, want %q", c.collector, got, c.want)
		}
	}
}

func TestAJVMStartsWithEveryOptionsFlag(t *testing.T) {
	java := testenv.Program(t, "java")
	if version, _ := exec.Command(java, "-version").CombinedOutput(); !strings.Contains(string(version), `version "17`) {
		testenv.Missing(t, "JDK 17")
	}
	values := map[string]string{"young": "16MiB", "region": "2MiB", "survivor-ratio": "6", "initial-tenure": "3", "background": "1"}
	for _, name := range Collectors(trace.JVM) {
		text := name + ":threads=2"
		for _, o := range spec(t, name).Definition.Options {
			if values[o.Name] == "" {
				values[o.Name] = o.Default
			}
			text += ":" + o.Name + "=" + values[o.Name]
		}
		flags := Flags(trace.JVM, spec(t, text), 128*object.MiB)
		if out, err := exec.Command(java, append(strings.Fields(flags), "-version")...).CombinedOutput(); flags == "" || err != nil {
			t.Errorf("%s gives %q: %s", text, flags, out)
		}
	}
}
