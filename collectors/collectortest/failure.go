package collectortest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
)

// A trial is one run of a text trace.
type trial struct {
	text   string
	config sim.Config
	result *sim.Result // nil if the run was refused
}

// explainFailure follows a case. If that failed, it says what to implement and how to see the failure again.
func (s *subject) explainFailure(k testCase) {
	if !s.Failed() {
		return
	}
	out := s.Output()
	fmt.Fprintf(out, "Expected: %s.\nTo implement: %s\n", k.name, k.needs)
	if s.latest == nil || s.latest.result == nil {
		return
	}
	t := *s.latest
	if t.result.Status == sim.Failed {
		t = shrink(s.Context(), t)
	}
	dir, err := t.save()
	if err != nil {
		s.Errorf("the trace cannot be saved: %v", err)
		return
	}
	if t.config.Stress {
		fmt.Fprintf(out, "The trace is %s. It fails only with a collection at each allocation (sim.Config.Stress), so replay it with:\n  go test -run %s -gcsim.seeds %d\n",
			filepath.Join(dir, traceFile), quote(regexp.QuoteMeta(s.Name())), *seeds)
		return
	}
	fmt.Fprintf(out, "Replay it with your collector's command (\"go run .\" in a plug-in):\n  gcsim %s\n", t.arguments(dir))
	if t.result.Status != sim.OK {
		fmt.Fprintf(out, "That run is %s at %s\n", t.result.Status, t.result.Detail)
	}
}

// save writes the trace, and any prices of the case's own, to a folder that outlives the test.
func (t trial) save() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "gcsim-conformance-"); err != nil {
		return "", err
	}
	if t.config.Costs != nil {
		var costs bytes.Buffer
		if err = t.config.Costs.Write(&costs); err == nil {
			err = os.WriteFile(filepath.Join(dir, costsFile), costs.Bytes(), 0o666)
		}
	}
	return dir, errors.Join(err, os.WriteFile(filepath.Join(dir, traceFile), []byte(t.text), 0o666))
}

const traceFile, costsFile = "trace.txt", "costs.yaml"

// arguments returns those of the command that repeats the trial.
func (t trial) arguments(dir string) string {
	c := t.config
	line := fmt.Sprintf("run %s -c %s --heap %dB --no-report", quote(filepath.Join(dir, traceFile)), quote(c.Collector.Text), int64(c.Heap))
	if c.Ignore != 0 {
		line += " --ignore-hints " + c.Ignore.String()
	}
	if c.Costs != nil {
		line += " --costs " + quote(filepath.Join(dir, costsFile))
	}
	if c.Verify {
		line += " --verify"
	}
	if c.Objects != nil { // the case may have judged when an object was finalized or freed
		line += " --objects " + quote(filepath.Join(dir, "objects.csv"))
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:=,-]+$`)

// quote makes text one word of a shell command.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
