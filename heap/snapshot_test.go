package heap_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
	"github.com/gcsim-project/gcsim/heap"
)

// The suite is meant to fail, so it runs in a child process.
func TestConcurrentMarkersFailTheSuiteWithoutTheSATBBarrier(t *testing.T) {
	if name, child := os.LookupEnv("GCSIM_WITHOUT_SATB"); child {
		spec, err := all.Collectors().Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		broken := *spec.Definition
		broken.New = func(env *collectors.Env) (collectors.Collector, error) {
			defer heap.DeleteSnapshotBarrier(env.Heap)
			return spec.Definition.New(env)
		}
		collectortest.RunSafety(t, &broken)
		return
	}
	for _, name := range []string{"concurrent", "regional"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name()+"/safety/between_objects")
		cmd.Env = append(os.Environ(), "GCSIM_WITHOUT_SATB="+name, "TMPDIR="+t.TempDir())
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "which is reachable") {
			t.Errorf("%s loses no object:\n%s", name, out)
		}
	}
}
