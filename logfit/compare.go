package logfit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

// A Comparison sets a run's figures beside a log's.
type Comparison struct {
	Log       []string     `json:"log"`
	Trace     string       `json:"trace"`
	Collector string       `json:"collector"`
	Heap      object.Bytes `json:"heap_bytes"`
	Status    sim.Status   `json:"status"`
	// Scale is the log's allocation over the run's if that is far from 1, and otherwise 1. Counts and totals are multiplied by it before they are judged.
	Scale   float64  `json:"scale"`
	Figures []Figure `json:"figures"`
	Notes   []string `json:"notes,omitempty"`

	log *gclog.Log
	run *experiment.Run
}

// A Figure is one metric, as logged and as predicted. The prediction is null if the run did not finish, and the error also if the log has 0.
type Figure struct {
	Metric    string    `json:"metric"`
	Logged    sim.Value `json:"logged"`
	Predicted sim.Value `json:"predicted"`
	Error     sim.Value `json:"error"`

	label  string
	scaled bool
}

// unlike is the ratio of allocation beyond which a workload is taken for a sample of the logged run.
const unlike = 1.4

// Compare sets a run beside a log.
func Compare(l *gclog.Log, run *experiment.Run) Comparison {
	c := Comparison{Log: l.Files, Trace: run.Subject.Label(), Collector: run.Collector, Heap: run.HeapBytes, Status: run.Status, Scale: 1, log: l, run: run}
	allocated := run.Metrics["allocated_bytes"].Float()
	if ratio := float64(l.Allocated) / allocated; run.Status == sim.OK && allocated > 0 && ratio > 0 && max(ratio, 1/ratio) > unlike && len(l.Collections) > fewestCollections {
		c.Scale = ratio
		c.Notes = append(c.Notes, fmt.Sprintf("The workload allocates %s times what the log shows. Counts and totals are scaled by that before they are compared.", shareText(1/ratio)))
	}
	total, longest := l.PauseTotal()
	c.add("allocated_bytes", "allocated", int64(l.Allocated), false)
	c.add("young_collections", "young collections", int64(l.Count(gclog.Young, gclog.Mixed)), true)
	c.add("full_collections", "full collections", int64(l.Count(gclog.Full, gclog.Degenerated)), true)
	c.add("concurrent_cycles", "concurrent cycles", int64(l.Count(gclog.Concurrent)), true)
	if promoted, known := l.Promoted(); known {
		c.add("promoted_bytes", "promoted", int64(promoted), true)
	}
	if l.Pauses != nil {
		c.add("pauses", "pauses", int64(len(l.Pauses)), true)
		c.add("pause_total_ns", "total pause time", int64(total), true)
		c.add("pause_max_ns", "longest pause", int64(longest), false)
	}
	if l.Timed {
		c.add("total_ns", "elapsed", int64(l.Elapsed), true)
	}
	c.explain()
	return c
}

func (c *Comparison) add(metric, label string, logged int64, scales bool) {
	f := Figure{Metric: metric, Logged: sim.Whole(logged), label: label, scaled: scales && c.Scale != 1}
	if c.Status == sim.OK {
		f.Predicted = c.run.Metrics[metric]
	}
	if logged > 0 && !f.Predicted.IsNull() {
		f.Error = sim.Fraction(c.judged(f)/float64(logged) - 1)
	}
	c.Figures = append(c.Figures, f)
}

func (c *Comparison) judged(f Figure) float64 {
	if f.scaled {
		return f.Predicted.Float() * c.Scale
	}
	return f.Predicted.Float()
}

func (c *Comparison) explain() {
	l, note := c.log, func(format string, args ...any) { c.Notes = append(c.Notes, fmt.Sprintf(format, args...)) }
	if c.Status != sim.OK {
		note("The replay does not finish (%s): %s", c.Status, c.run.Detail)
	}
	if logged := l.Settings(); c.Collector == logged.Collector && c.Heap == logged.Heap {
		c.Notes = append(c.Notes, logged.Notes...)
	} else if logged.Collector != "" {
		note("The log's own settings are -c %s --heap %s.", logged.Collector, logged.Heap.Exact())
	}
	if !l.Whole {
		note("The log lacks the program's start. If it was rotated, name its other files too.")
	}
	if l.Missing > 0 {
		note("The log's figures lack %s whose lines are missing, or broken by other output.", english.Plural(int(l.Missing), "collection", ""))
	}
	if !l.Ended {
		note("The log's figures end with its last collection.")
	}
	if joined := len(l.Pauses) - len(l.Stops()); joined > 0 {
		note("Of the logged pauses, %d ran straight into a full collection. gcsim counts such a pair as one pause.", joined)
	}
	if l.Collector == "go" && slices.ContainsFunc(l.Collections, gclog.Collection.Requested) {
		note("gcsim counts a cycle that runtime.GC forces as a full collection.")
	}
	if l.Pauses == nil {
		note("ZGC logs its pauses, and what is allocated during a cycle, only with -Xlog:gc*.")
	}
}

// format gives pause times in a log's own unit, and to its precision.
func (f Figure) format(v sim.Value) string {
	m, _ := sim.LookupMetric(f.Metric)
	if decimals, ok := map[string]int{"pause_total_ns": 1, "pause_max_ns": 3}[f.Metric]; ok && !v.IsNull() {
		return strconv.FormatFloat(v.Float()/float64(object.Millisecond), 'f', decimals, 64) + " ms"
	} else if m.Unit == sim.Count && !v.IsNull() {
		return v.String()
	}
	return m.Unit.Format(v)
}

// String gives the comparison as a table, for people.
func (c Comparison) String() string {
	titles := []string{"", ">logged", ">predicted", ">scaled", ">off by"}
	shown := func(cells []string) []string {
		if c.Scale == 1 {
			return slices.Delete(cells, 3, 4)
		}
		return cells
	}
	table := texttable.New(shown(titles)...)
	for _, f := range c.Figures {
		off, scaled := "", ""
		if !f.Error.IsNull() {
			off = fmt.Sprintf("%+d%%", int64(math.Round(100*f.Error.Float())))
		}
		if f.scaled {
			scaled = f.format(sim.Whole(int64(math.Round(c.judged(f)))))
		}
		if f.Logged.Int() != 0 || f.Predicted.Int() != 0 {
			table.Add(shown([]string{f.label, f.format(f.Logged), f.format(f.Predicted), scaled, off})...)
		}
	}
	text := texttable.Wrap(c.title(), "  ") + table.String()
	for _, note := range c.Notes {
		text += texttable.Wrap("- "+note, "  ")
	}
	return text
}

func (c Comparison) title() string {
	return fmt.Sprintf("Against %s: %s, %s in %s", c.log.Name(), c.Trace, c.Collector, c.Heap)
}

// Plot draws the heap and the pauses of both against the bytes allocated, which is a clock that they share.
func (c Comparison) Plot(path string, options report.Options) error {
	var logged, predicted report.Course
	if c.log.Whole {
		logged.Heap = []report.Reading{{}}
	}
	for _, each := range c.log.Collections {
		logged.Heap = append(logged.Heap, report.Reading{Allocated: each.Allocated, Value: float64(each.Before)}, report.Reading{Allocated: each.Allocated, Value: float64(each.After)})
	}
	for _, p := range c.log.Stops() {
		logged.Pauses = append(logged.Pauses, report.Reading{Allocated: p.Allocated, Value: float64(p.Duration)})
	}
	series := cmp.Or(c.run.Series, &experiment.Series{})
	clock := func(s sim.Sample) object.Bytes { return object.Bytes(float64(s.Used+s.Freed) * c.Scale) }
	var reached object.Bytes // rounding makes the sum fall a little at a collection
	for _, s := range series.Samples {
		reached = max(reached, clock(s))
		predicted.Heap = append(predicted.Heap, report.Reading{Allocated: reached, Value: float64(s.Used)})
	}
	for _, p := range series.Pauses {
		if i, _ := slices.BinarySearchFunc(series.Samples, p.Start, func(s sim.Sample, t object.Nanos) int { return cmp.Compare(s.Time, t) }); i < len(series.Samples) {
			predicted.Pauses = append(predicted.Pauses, report.Reading{Allocated: predicted.Heap[i].Allocated, Value: float64(p.Duration)})
		}
	}
	subtitle := fmt.Sprintf("%s, %s in %s", c.Trace, c.Collector, c.Heap)
	if c.Scale != 1 {
		subtitle += fmt.Sprintf("; its allocation is scaled by %s", shareText(c.Scale))
	}
	return report.Against(path, "Predicted against "+c.log.Name(), subtitle, logged, predicted, options)
}
