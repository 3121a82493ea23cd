package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// ResultsFormat names the version of the stored results.
const ResultsFormat = "gcsim-results/1"

// Results is what results.json holds: all that a report is drawn from.
type Results struct {
	Format  string `json:"format"`
	Version string `json:"gcsim_version"`
	// Commit is that of gcsim's source, if the build recorded it.
	Commit string `json:"gcsim_commit,omitempty"`
	// About is what the study says that it is for.
	About string `json:"about,omitempty"`
	// Command repeats the runs, in a shell.
	Command string `json:"command"`
	// Costs holds each cost profile that a run names.
	Costs  []Costs `json:"costs"`
	Traces []Trace `json:"traces"`
	// Part is set where these are the runs of one shard.
	Part *Part `json:"shard,omitempty"`
	Runs []Run `json:"runs,omitzero"` // in one canonical order
}

// Costs records a cost profile.
type Costs struct {
	Name string `json:"name"`
	// Prices has an entry for each work.NAME metric, by NAME, and for "event" and "access".
	Prices         map[string]Price `json:"prices"`
	PauseThreshold object.Nanos     `json:"pause_threshold_ns"`
	// Caches gives the size of each level, from the first. Results that did not record it have zeros.
	Caches [3]object.Bytes `json:"cache_bytes,omitzero"`
}

// A Price is the cost of one unit of work.
type Price struct {
	Nanos    float64 `json:"ns"`
	Measured bool    `json:"measured"`
	// PlugIn marks a counter that a plug-in registered.
	PlugIn bool `json:"plug_in,omitempty"`
}

// A Subject names one trace.
type Subject struct {
	Workload string            `json:"workload"` // as typed
	Params   map[string]string `json:"params,omitempty"`
	Seed     int64             `json:"seed"`
	// Hints names the hints laid over the workload, if any.
	Hints string `json:"hints,omitempty"`
	// Flipped is the share of the hints that were made wrong on purpose.
	Flipped float64 `json:"flipped_hints,omitempty"`
}

// Label names the trace in one line. No two subjects have the same label.
func (s Subject) Label() string {
	words := []string{s.Workload}
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		words = append(words, name+"="+s.Params[name])
	}
	if s.Hints != "" {
		words = append(words, "with "+s.Hints)
	}
	if s.Flipped != 0 {
		words = append(words, fmt.Sprintf("with %.10g%% wrong hints", 100*s.Flipped))
	}
	return fmt.Sprintf("%s, seed %d", strings.Join(words, " "), s.Seed)
}

// A Trace records what runs were replayed from.
type Trace struct {
	Subject
	About  string   `json:"about,omitempty"`
	Digest string   `json:"digest"`          // of the workload's content
	Notes  []string `json:"notes,omitempty"` // what an import had to supply, and requests that no collector answers
	// Snapshot says that the trace is only an imported heap and its closing collections.
	Snapshot bool    `json:"snapshot,omitempty"`
	Audit    []Audit `json:"audit,omitempty"`
}

// An Audit says what one hint touched at one site, and whether it was true.
type Audit = trace.AuditRow

// A Run is one replay.
type Run struct {
	Subject
	Collector string `json:"collector"` // as typed
	// Baseline marks nogc and ideal, which are never ranked.
	Baseline  bool         `json:"baseline,omitempty"`
	Heap      string       `json:"heap"` // as asked for: 3x, 64MiB or default
	HeapBytes object.Bytes `json:"heap_bytes"`
	Ignored   []string     `json:"ignored_hints,omitempty"`
	Costs     string       `json:"costs"`
	// Thrashing is sim.Config.Thrashing, where it was not the default.
	Thrashing int64 `json:"thrashing,omitempty"`
	// Cores is how many the program and the collector shared. It is 0 in results that did not record it.
	Cores int `json:"cores,omitempty"`
	// From is the label from which times, pauses and latencies were measured, or empty for the start.
	From   string     `json:"from,omitempty"`
	Status sim.Status `json:"status"`
	Detail string     `json:"detail,omitempty"`
	// Notes name what was asked of the collector and could not apply.
	Notes []string `json:"notes,omitempty"`
	// Unsound marks a run that relied on a false keystone.
	Unsound bool        `json:"unsound,omitempty"`
	Metrics sim.Metrics `json:"metrics"`
	Series  *Series     `json:"series,omitempty"`
	// Turnover serves searches, and is not saved with results.
	Turnover Turnover `json:"-"`
	// Alias, if set, is what a report calls the collector. It is not saved either.
	Alias string `json:"-"`
}

// Label names the run in one line, and tells it from the others of its grid.
func (r *Run) Label() string {
	return r.Subject.Label() + ", " + settingLabel(r.Collector, r.Heap, r.Ignored)
}

func settingLabel(collector, heap string, ignored []string) string {
	label := collector + ", heap " + heap
	if len(ignored) > 0 {
		label += ", ignoring " + strings.Join(ignored, "+")
	}
	return label
}

// Series holds a run's curves, in a size that does not grow with the run.
type Series struct {
	// Pauses holds every pause or, of very many, the longest in each stretch of time.
	Pauses []sim.Pause `json:"pauses"`
	// Percentiles of all pauses, by nearest rank, out to 99.99 and 100.
	Percentiles []Percentile            `json:"pause_percentiles"`
	Scopes      map[string][]Percentile `json:"scope_percentiles,omitempty"`
	Utilization []Utilization           `json:"utilization"`
	Samples     []sim.Sample            `json:"samples"`
	HeapMap     *sim.HeapMap            `json:"heap_map,omitempty"`
}

// A Percentile is one point of a distribution of times.
type Percentile struct {
	Percent float64      `json:"percent"`
	Time    object.Nanos `json:"ns"`
}

// Utilization is the program's least share of a window of time.
type Utilization struct {
	Window object.Nanos `json:"window_ns"`
	MMU    float64      `json:"mmu"`
	BMU    float64      `json:"bmu"`
}
