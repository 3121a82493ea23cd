//go:build linux

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+2)
	}
	return b.String()
}

// The caps are on address space and processor time, so a busy machine changes nothing.
func TestInputPastALimitIsRefusedWithinCapsOnMemoryAndTime(t *testing.T) {
	const study = "workloads: churn.yaml\n"
	for name, c := range map[string]struct{ command, text, want string }{
		"nesting":    {"sweep big.yaml", study + "heap: " + strings.Repeat("[", 50_000), "big.yaml:2: this is nested deeper"},
		"ranges":     {"sweep big.yaml", study + "heap:\n" + strings.Repeat("- 1x..9x/1000\n", 20_000), "limit of 10000"},
		"choices":    {"sweep big.yaml", study + "collectors:\n" + strings.Repeat("- copying:threads=1"+numbered("|%d", 40)+":header=0"+numbered("|%d", 40)+"\n", 2000), "limit of 10000"},
		"parameters": {"sweep big.yaml", study + "set: {rounds: [" + numbered("%d,", 20_000) + "]}", "big.yaml:2: set: the list"},
		"budgets":    {"sweep big.yaml", study + "budgets:\n  pauses: {max: 1, workload: &a [" + numbered("w%d,", 5000) + "], collector: *a}", "big.yaml:3: there are more budgets"},
		"grid":       {"sweep big.yaml", study + "seeds: 1e5\nheap: 1x..9x/1000", "the limit is 100000"},
		"study":      {"sweep /dev/zero", "", "larger than the limit"},
		"hints":      {"run tiny.txt --hints /dev/zero", "", "larger than the limit"},
		"costs":      {"run tiny.txt --costs /dev/zero", "", "larger than the limit"},
		"results":    {"report /dev/zero", "", "/dev/zero:1: not a gcsim-results/1 file"},
		"baseline":   {"check study.yaml --baseline /dev/zero", "", "not a gcsim-baseline/1 file"},
		"update":     {"check study.yaml --baseline /dev/zero --update", "", "not a baseline"},
		"trials":     {"tune tiny.txt --runs 1e9", "", "to 100000"},
		"shards":     {"sweep study.yaml --shard 0/10001", "", "at most 10000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("sh", "-c", "ulimit -v 3000000; ulimit -t 10; exec gcsim "+c.command)
			cmd.Dir = inputs(t, "study")
			if err := os.WriteFile(filepath.Join(cmd.Dir, "big.yaml"), []byte(c.text), 0o666); err != nil {
				t.Fatal(err)
			}
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitBadInput || !strings.Contains(string(out), c.want) {
				t.Errorf("it ended with %v: %.300s", cmd.ProcessState, out)
			}
		})
	}
}
