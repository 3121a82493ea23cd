package calibrate

import (
	"path/filepath"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// gcLog reads the run's pauses if they are in a GC log, and otherwise returns nil.
func (r *reader) gcLog(s settings) (*gclog.Log, error) {
	n := s.get("pauses")
	if n == nil || s.run.Get("pause_total") != nil {
		return nil, nil
	}
	var paths []string
	for _, name := range n.Texts() {
		paths = append(paths, r.locate(name))
	}
	if paths == nil {
		return nil, n.Errorf("pauses: name a file")
	}
	if isLog, err := gclog.RecognizeFile(paths[0]); err != nil {
		return nil, blame(n, err)
	} else if !isLog && len(paths) == 1 {
		return nil, nil
	}
	for _, key := range []string{"duration", "unit", "kind", "where", "skip", "join", "final"} {
		if stray := s.run.Get(key); stray != nil {
			return nil, stray.Errorf("%s: this key is for a CSV file, and %s is a GC log", key, paths[0])
		}
	}
	log, err := gclog.ReadOne(r.ctx, paths...)
	if err != nil {
		return nil, blame(n, err)
	}
	r.Inputs = append(r.Inputs, paths...)
	return log, nil
}

// takeLog gives a run the pauses of a GC log, and the log's settings where it has none of its own.
func (r *reader) takeLog(run *Run, log *gclog.Log) (err error) {
	logged := log.Settings()
	if run.Collector.Definition == nil {
		if logged.Collector == "" {
			return run.At.Errorf("%s names no collector that gcsim has, so give the key collector", log.Name())
		}
		if run.Collector, err = r.registry.Parse(logged.Collector); err != nil {
			return run.At.Errorf("%s: %w", log.Name(), err)
		}
	}
	if run.Heap.IsDefault() {
		run.Heap = experiment.Heap{Bytes: logged.Heap}
	}
	if run.Cores == 0 {
		run.Cores = logged.Cores
	}
	for _, p := range log.Stops() {
		run.Pauses = append(run.Pauses, Pause{Kind: string(p.Kind), Time: p.Duration})
	}
	if !slices.ContainsFunc(run.Pauses, func(p Pause) bool { return p.Time > 0 }) {
		return run.At.Errorf("%s has no pauses; ZGC logs them only with -Xlog:gc*", log.Name())
	}
	run.Logged = true
	return nil
}

// NewPlan makes a plan of one workload's runs, from their GC logs alone. A workload that stands for only
// this share of each run, or only resembles it, is held to that share of the total pause time; 0 pairs each pause.
func NewPlan(w *experiment.Workload, logs []*gclog.Log, share float64, registry collectors.Registry) (*Plan, error) {
	const within = 2 // one workload determines few costs
	p := &Plan{At: input.Position{File: logs[0].Name()}, Source: "the pauses of " + filepath.Base(logs[0].Files[0]), Within: within}
	r := reader{Plan: p, registry: registry}
	for _, l := range logs {
		run := &Run{At: input.Position{File: l.Name()}, Name: l.Name(), Recipe: (&experiment.Grid{Workloads: []*experiment.Workload{w}}).Recipes()[0]}
		if err := r.takeLog(run, l); err != nil {
			return nil, err
		}
		if total, _ := l.PauseTotal(); share > 0 {
			run.Pauses, run.PauseTotal = nil, object.Nanos(float64(total)*share)
		}
		p.Runs = append(p.Runs, run)
	}
	return p, nil
}
