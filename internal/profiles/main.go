// Profiles fits the stock cost profiles again, after a change to the model or to
// a collector. Run it from the top of the repository, with the names of those to fit:
//
//	go run ./internal/profiles zen5 icelake
//
// zen5 is fitted to the twins, and with it the profiles that gcsim validate uses, each
// without one workload. icelake needs the measurements that calibrate/testdata/hotspot.yaml names.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/validate"
)

func main() {
	for _, name := range os.Args[1:] {
		fit, ok := map[string]func(context.Context) error{"zen5": zen5, "icelake": icelake}[name]
		if !ok {
			log.Fatalf("there is no stock profile %q", name)
		}
		if err := fit(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
}

func zen5(ctx context.Context) error {
	start, err := sim.ReadProfile("internal/profiles/start.yaml")
	if err != nil {
		return err
	}
	plan := &calibrate.Plan{Source: "the twins", Within: 2}
	for w := range machine.Counters() {
		if start.Costs[w].Measured {
			plan.Keep = append(plan.Keep, machine.Work(w))
		}
	}
	workloads := map[string]*experiment.Workload{}
	for _, row := range validate.Rows() {
		if !row.Scored() {
			continue
		}
		if workloads[row.Workload] == nil {
			if workloads[row.Workload], err = experiment.OpenWorkload(ctx, row.Workload, "", nil); err != nil {
				return err
			}
		}
		w := workloads[row.Workload]
		run := &calibrate.Run{
			Name: fmt.Sprint(w.Name, " ", row.StandIn, " ", row.Heap), Recipe: experiment.Recipe{Workload: w, Seed: int64(w.Scenario.Seed)},
			Heap: experiment.Heap{Bytes: row.Heap}, Elapsed: row.Elapsed, PauseTotal: row.PauseTotal,
		}
		if run.Collector, err = all.Collectors().Parse(row.StandIn); err != nil {
			return err
		}
		plan.Runs = append(plan.Runs, run)
	}
	r, err := fit(ctx, plan, start, "sim/profiles/zen5.yaml")
	if err != nil {
		return err
	}
	for name, p := range r.Without {
		if err := atomicfile.Write("validate/profiles/"+path.Base(name)+".yaml", p.Write); err != nil {
			return err
		}
	}
	return nil
}

func icelake(ctx context.Context) error {
	start, err := sim.ReadProfile("sim/profiles/zen5.yaml")
	if err != nil {
		return err
	}
	start.Caches = sim.StockProfile("icelake").Caches
	plan, err := calibrate.Read(ctx, "calibrate/testdata/hotspot.yaml", all.Collectors())
	if err != nil {
		return err
	}
	defer plan.Close()
	r, err := fit(ctx, plan, start, "sim/profiles/icelake.yaml")
	if err != nil {
		return err
	}
	return r.Plot("docs/hotspot.svg")
}

func fit(ctx context.Context, plan *calibrate.Plan, start *sim.Profile, file string) (*calibrate.Result, error) {
	r, err := calibrate.Calibrate(ctx, plan, calibrate.Options{Base: start})
	if err != nil {
		return nil, err
	}
	fmt.Println(r)
	return r, atomicfile.Write(file, r.Profile.Write)
}
