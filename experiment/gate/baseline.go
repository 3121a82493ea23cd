package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/jsonfile"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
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
	// Bands has one for each setting with a run that finished. It is nil in a baseline from an older gcsim.
	Bands []*Band `json:"bands"`
}

// newBaseline pins the results of one grid. It leaves out the curves, and the
// counters and phases that are 0, which for any one collector is most of them.
func newBaseline(r *experiment.Results) *Baseline {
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

// lacks reports a metric that gcsim did not have when it made the run before.
func lacks(before, now *experiment.Run, m sim.Metric) bool {
	_, had := before.Metrics[m.Name]
	_, has := now.Metrics[m.Name]
	return has && !had && !zeroIfAbsent(m.Name) && !experiment.IsScope(m.Name)
}

// Warnings names the pinned runs that the gate can guard only poorly.
func (b *Baseline) Warnings() (warnings []string) {
	pinned := map[string]object.Bytes{}
	for _, g := range groups(b.Runs) {
		pinned[settingOf(*g[0])] = g.heap()
		for _, run := range g {
			if !finished(run) {
				warnings = append(warnings, fmt.Sprintf("This pins a run that does not finish (%s), which no budget will judge: %s.", run.Status, run.Label()))
			}
		}
	}
	for _, band := range b.Bands {
		if float64(band.TooSmall)*(1+2*nudge) >= float64(pinned[band.Setting]) {
			warnings = append(warnings, fmt.Sprintf("This barely fits, so a harmless edit may fail it: %s. It has %s, and a run in %s did not finish.", band.Setting, pinned[band.Setting], band.TooSmall))
		} else if r := band.resolution(); r > promised && len(band.Draws) >= fewestPairs {
			warnings = append(warnings, fmt.Sprintf("This is so erratic that an edit may add %.0f%% to its total pause unseen: %s. A longer run is steadier.", 100*r, band.Setting))
		}
	}
	return warnings
}

// ReadBaseline reads a baseline.
func ReadBaseline(path string) (*Baseline, error) {
	b, err := jsonfile.Read[Baseline](path, baselineFormat)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, input.Position{File: path}.Errorf("there is no baseline here; --update writes one")
	} else if err != nil {
		return nil, err
	}
	for _, run := range b.Runs {
		if !validHeap(run.HeapBytes) {
			return nil, input.Position{File: path}.Errorf("the run %.200q is damaged: heap_bytes is out of range", run.Label())
		}
	}
	b.Bands = slices.DeleteFunc(b.Bands, func(band *Band) bool { return band == nil })
	for _, band := range b.Bands {
		if err := band.check(); err != nil {
			return nil, input.Position{File: path}.Errorf("the band of %.200q is damaged: %w", band.Setting, err)
		}
	}
	return b, nil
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

// numberList matches an indented list of figures. No string matches, as JSON escapes its line ends.
var numberList = lazy.Regexp(`\[\n[-+.,\deEnul\s]+\]`)

// Write writes the baseline with one metric to a line.
func (b *Baseline) Write(w io.Writer) error {
	text, err := json.MarshalIndent(b, "", " ")
	if err == nil {
		text = numberList().ReplaceAllFunc(text, func(list []byte) []byte { return bytes.Join(bytes.Fields(list), nil) })
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
