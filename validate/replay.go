package validate

import (
	"context"
	"sync"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A Prediction is gcsim's figures for a Row. All are 0 if the replay did not finish.
type Prediction struct {
	Status     sim.Status   `json:"status"`
	Detail     string       `json:"detail,omitempty"`
	Elapsed    object.Nanos `json:"elapsed_ns"`
	PauseTotal object.Nanos `json:"pause_total_ns"`
	// Collections are counted as the real collector's log counts them.
	Collections int64 `json:"collections"`
}

// A Case is a real run beside its replay.
type Case struct {
	Real      Row        `json:"real"`
	Predicted Prediction `json:"predicted"`
}

// NewCase sets a replay against the row that it stands for.
func NewCase(row Row, run experiment.Run) Case {
	c := Case{row, Prediction{Status: run.Status, Detail: run.Detail}}
	if run.Status != sim.OK {
		return c
	}
	m := run.Metrics
	young := m["young_collections"].Int()
	if row.Collector == "serial" {
		// Its log opens every pause with a young collection, even one that it skips for a full one.
		young = m["pauses"].Int()
	}
	c.Predicted.Elapsed, c.Predicted.PauseTotal = object.Nanos(m["total_ns"].Int()), object.Nanos(m["pause_total_ns"].Int())
	c.Predicted.Collections = young + m["full_collections"].Int() + m["concurrent_cycles"].Int()
	return c
}

// Replay replays the rows that are Scored, and compares. If costs is nil, each workload has its HeldOutProfile.
func Replay(ctx context.Context, runner *experiment.Runner, registry collectors.Registry, rows []Row, costs *sim.Profile) (*Result, error) {
	scored := filter(rows, Row.Scored)
	specs := map[string]collectors.Spec{}
	for _, row := range scored {
		spec, err := registry.Parse(row.StandIn)
		if err != nil {
			return nil, err
		}
		specs[row.StandIn] = spec
	}
	var mu sync.Mutex
	done := map[Row]Case{}
	workloads := groups(scored, func(r Row) string { return r.Workload })
	err := runner.Each(ctx, len(workloads), func(ctx context.Context, i int) error {
		rows := workloads[i]
		bench, err := newBench(ctx, runner, rows[0].Workload, costs)
		if err != nil {
			return err
		}
		defer bench.Close()
		return runner.Each(ctx, len(rows), func(ctx context.Context, j int) error {
			run, err := bench.Run(ctx, specs[rows[j].StandIn], rows[j].Heap, 0)
			mu.Lock()
			defer mu.Unlock()
			if done[rows[j]] = NewCase(rows[j], run); runner.Progress != nil {
				runner.Progress(len(done), len(scored))
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, row := range scored {
		cases = append(cases, done[row])
	}
	result := Compare(cases)
	if result.Notes = leftOut(rows); costs != nil {
		result.Costs = costs.Name
	}
	return result, nil
}

func newBench(ctx context.Context, runner *experiment.Runner, name string, costs *sim.Profile) (*experiment.Bench, error) {
	w, err := experiment.OpenWorkload(ctx, name, "", nil) // a stock scenario holds nothing to close
	if err == nil && costs == nil {
		costs, err = HeldOutProfile(name)
	}
	if err != nil {
		return nil, err
	}
	grid := &experiment.Grid{Workloads: []*experiment.Workload{w}, Costs: costs}
	return runner.NewBench(grid, grid.Recipes()[0]), nil
}
