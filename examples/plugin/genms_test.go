package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
	"github.com/gcsim-project/gcsim/experiment"
)

func TestConformance(t *testing.T) { collectortest.Run(t, definition) }

func TestItRunsBesideTheStockCollectors(t *testing.T) {
	var out strings.Builder
	args := []string{"run", "cycles", "-c", "genms:share=0.1,copying", "--no-report"}
	if status := cli.Run(t.Context(), args, nil, &out, &out, definition); status != 0 || !strings.Contains(out.String(), "genms:share=0.1") {
		t.Errorf("exit status %d:\n%s", status, &out)
	}
}

func TestItCountsEachSurvivorThatItPromotes(t *testing.T) {
	const trace = "gcsim-trace 1\nclass Node size=32 slots=1\nnew 1 Node a\nnew 2 Node 1.0\nnew 3 Node b\nset b null\ncollect\n"
	var out, problems strings.Builder
	cli.Run(t.Context(), strings.Fields("run - -c genms --no-report --format json"), strings.NewReader(trace), &out, &problems, definition)
	var results experiment.Results
	if err := json.Unmarshal([]byte(out.String()), &results); err != nil {
		t.Fatal(err, &problems)
	}
	for name, want := range map[string]int64{"work.promoted_objects": 2, "promoted_bytes": 64, "young_collections": 1} {
		if got := results.Runs[0].Metrics[name].Int(); got != want {
			t.Errorf("%s is %d, want %d", name, got, want)
		}
	}
}
