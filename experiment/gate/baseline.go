package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/jsonfile"
	"github.com/gcsim-project/gcsim/sim"
)

const (
	baselineKind   = "gcsim-baseline/"
	baselineFormat = baselineKind + "1"
)

// A Baseline is the figures that later runs are held to. It has every metric,
// so that a new budget needs no new baseline.
type Baseline struct {
	Format  string           `json:"format"`
	Version string           `json:"gcsim_version"`
	Costs   experiment.Costs `json:"costs"`
	// Workloads holds the digest of each workload's content.
	Workloads map[string]string `json:"workloads"`
	Runs      []experiment.Run  `json:"runs"`
}

// NewBaseline pins the results of one grid. It leaves out the curves, and the
// counters and phases that are 0, which for any one collector is most of them.
func NewBaseline(r *experiment.Results) *Baseline {
	b := &Baseline{Format: baselineFormat, Version: r.Version, Costs: r.Costs[0], Workloads: map[string]string{}}
	for _, t := range r.Traces {
		b.Workloads[t.Workload] = t.Digest
	}
	for _, run := range r.Runs {
		run.Series, run.Metrics = nil, maps.Clone(run.Metrics)
		maps.DeleteFunc(run.Metrics, func(name string, v sim.Value) bool { return zeroIfAbsent(name) && v.Float() == 0 })
		b.Runs = append(b.Runs, run)
	}
	return b
}

func zeroIfAbsent(metric string) bool {
	return strings.HasPrefix(metric, "work.") || strings.HasPrefix(metric, "phase.")
}

func figure(r *experiment.Run, m sim.Metric) sim.Value {
	if v := r.Figure(m); !v.IsNull() || !zeroIfAbsent(m.Name) {
		return v
	}
	return sim.Whole(0)
}

// ReadBaseline reads a baseline.
func ReadBaseline(path string) (*Baseline, error) {
	b, err := jsonfile.Read[Baseline](path, baselineFormat)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, input.Position{File: path}.Errorf("there is no baseline here; --update writes one")
	}
	return b, err
}

// CheckOverwrite refuses a path that holds something other than a baseline. A
// baseline that git has left conflict marks in may be overwritten.
func CheckOverwrite(path string) error {
	r, err := input.OpenText(path, jsonfile.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, 1<<20)) // the format is at the top
	if err == nil && len(bytes.TrimSpace(text)) > 0 && !bytes.Contains(text, []byte(`"`+baselineKind)) {
		return input.Position{File: path, Line: 1}.Errorf("this is not a baseline, so gcsim will not overwrite it")
	}
	return err
}

// Write writes the baseline with one figure to a line.
func (b *Baseline) Write(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", " ")
	return e.Encode(b)
}
