//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/validate"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

const quiet = " --no-report --format json -j 1"

// events counts those of a process's first run. All its runs must have finished.
func (u usage) events() float64 {
	var results experiment.Results
	if err := json.Unmarshal(u.output, &results); err != nil {
		log.Panicf("%v in %s", err, u.output)
	}
	for _, r := range results.Runs {
		if r.Status != sim.OK {
			log.Panicf("%s under %s is %s: %s", r.Workload, r.Collector, r.Status, r.Detail)
		}
	}
	return results.Runs[0].Metrics["events"].Float()
}

// workloads are the twins, and the first release's server.
var workloads = strings.Fields("trees requests lists table queue rewire buffers server")

// speedUps gives the first release's CPU time over ours, for each workload, and their geometric mean.
func speedUps(measure func(workload string) (theirs, ours usage)) string {
	var ratios []float64
	var each []string
	for _, name := range workloads {
		theirs, ours := measure(name)
		ratios, each = append(ratios, theirs.cpu/ours.cpu), append(each, fmt.Sprintf("%s %.2f", name, theirs.cpu/ours.cpu))
	}
	return fmt.Sprintf("%.2f times as fast: %s", stat.GeometricMean(ratios, nil), strings.Join(each, ", "))
}

func (b *bench) build(name string) (theirs, ours usage) {
	took := b.typical(b.theirs("trace %s.yaml -o %[1]s-1.gct", name), b.ours("trace %s.yaml -o %[1]s.gct", name))
	return took[0], took[1]
}

func (b *bench) builds() { row("scenario to trace", "2 on each", "%s", speedUps(b.build)) }

// sweeps also sets a replay against the time that the twin really takes in C.
func (b *bench) sweeps() {
	const sweep, runs = "run %s.gct -c marksweep,copying,generational,refcount,markcompact,immix,concurrent,regional --heap 3x,5x -o sweep", 16
	measured := map[string][]float64{}
	for _, r := range validate.Rows() {
		if r.Runtime == "c" && r.Scored() {
			measured[r.Workload] = append(measured[r.Workload], float64(r.Elapsed)/1e9)
		}
	}
	var slower []string
	row("a sweep of 16 runs on one trace", "1", "%s", speedUps(func(name string) (theirs, ours usage) {
		if _, err := os.Stat(filepath.Join(b.dir, name+".gct")); err != nil {
			b.build(name)
		}
		took := b.typical(b.theirs(sweep+"-1", name+"-1"), b.ours(sweep, name))
		if times := measured["twins/"+name]; times != nil {
			slower = append(slower, fmt.Sprintf("%s %.0f", name, took[1].cpu/runs/median(times)))
		}
		return took[0], took[1]
	}))
	row("one of those runs, over the twin's real time in C", "", "%s", strings.Join(slower, ", "))
}

func (b *bench) minheap() {
	took := b.typical(b.theirs("minheap server.yaml"), b.ours("minheap server.yaml"))
	row("`minheap` of that server", "10", "%.1f times as fast (%.0f s against %.0f s)", took[0].cpu/took[1].cpu, took[1].cpu, took[0].cpu)
}

func (b *bench) againstGarCoSim() {
	peer := append(command{b.garcosim, b.trace}, strings.Fields("-c markSweep -a nextFit -h 350000 -fGC enabled")...)
	took := b.typical(peer,
		append(b.ours("run -c marksweep --heap 350000"+quiet), b.trace),
		append(b.ours("run --heap 350000..700000/5"+quiet), b.trace))
	took[1].events()
	took[2].events()
	row("a GarCoSim file, one run", "20", "%.1f times GarCoSim (%.3f s against %.2f s)", took[0].cpu/took[1].cpu, took[1].cpu, took[0].cpu)
	row("the same file, twenty runs", "60", "%.0f times twenty of GarCoSim's (%.2f s)", 20*took[0].cpu/took[2].cpu, took[2].cpu)
}

func (b *bench) write(name, scenario string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(scenario), 0o666); err != nil {
		log.Panic(err)
	}
}

// list returns a scenario that makes a list and collects it, under some pragmas.
func list(pragmas string) string {
	return `params: {length: 1}
classes: {Node: {size: 24, slots: 2}}
program:
  - scope: all
    pragmas: [` + pragmas + `]
    do: [{new: {class: Node, shape: list, length: length, into: a}}, {collect: 2}, {drop: a}, {collect: 2}]
`
}

// memory gives the least and the most that an object takes of the host's memory, under any collector.
func (b *bench) memory() {
	const objects = 2_000_000
	variants := append(all.Collectors().Names(), "refcount:counting=deferred", "generational:generations=4")
	for _, c := range []struct{ pragma, flag string }{{}, {flag: "--objects objects.csv"}, {flag: "--verify"}, {pragma: "local"}, {pragma: "timely"}} {
		b.write("list.yaml", list(c.pragma))
		b.run(b.ours("trace list.yaml --set length=%d -o list.gct", objects))
		empty := b.run(b.ours("run list.yaml -c copying" + quiet)).memory
		var each []float64
		for _, name := range variants {
			each = append(each, (b.run(b.ours("run list.gct -c %s %s"+quiet, name, c.flag)).memory-empty)/objects)
		}
		row("bytes of host memory for an unfreed object of two slots, with "+cmp.Or(c.pragma, c.flag, "the defaults"), "80",
			"%.0f to %.0f, under `%s`", slices.Min(each), slices.Max(each), variants[floats.MaxIdx(each)])
	}
}

func (b *bench) growth() {
	took := b.typical(b.ours("run queue --set items=1e6 -c generational"+quiet), b.ours("run queue --set items=1e7 -c generational"+quiet))
	row("ten times the events, built and replayed", "11, 1.2", "%.1f times the time, %.2f times the memory", took[1].cpu/took[0].cpu, took[1].memory/took[0].memory)
}

const arrays = `classes: {Array: {size: 1MiB, slots: 1}}
collections: {kept: {capacity: 20_000, replace: random}}
program: [{new: {class: Array, into: kept, count: 1_000_000}}]
`

func (b *bench) scale() {
	b.write("arrays.yaml", arrays)
	b.write("list.yaml", list(""))
	for _, c := range [][2]string{
		{"a billion events", "run queue --set items=112e6 -c generational"},
		{"30 million live objects", "run list.yaml --set length=30e6 -c marksweep"},
		{"a heap of 64 GiB, of 1 MiB objects", "run arrays.yaml --heap 64GiB"},
	} {
		u := b.run(b.ours("%s", c[1]+quiet))
		row(c[0]+", built and replayed", "", "%.1f s, %.0f MiB, %.0f M events", u.cpu, u.memory/(1<<20), u.events()/1e6)
	}
}

const measuredRuns = `runs:
  - {workload: server, collector: generational, heap: 40MiB, pauses: server.csv}
  - {workload: cycles, collector: generational, heap: 8MiB, pauses: cycles.csv}
`

const thousandRuns = `workloads: [cycles]
set: {rounds: 400}
heap: [2.5x..6x/10]
seeds: 25
`

// commands times what users wait for, on all cores.
func (b *bench) commands() {
	b.write("thousand.yaml", thousandRuns)
	b.write("measured.yaml", measuredRuns)
	b.run(b.ours("run server -c generational --heap 40MiB --from start --pauses server.csv --no-report"))
	b.run(b.ours("run cycles -c generational --heap 8MiB --from start --pauses cycles.csv --no-report"))
	for _, line := range []string{
		"run", "trace server", "trace server -o server.txt", "run server.txt --no-report", "inspect server heap-stats retained",
		"minheap server", "advise server", "tune server --runs 100 --no-report", "calibrate measured.yaml -o fitted.yaml",
		"sweep thousand.yaml -o thousand", "report thousand -o again", "check thousand.yaml --baseline pinned.json --update --no-report",
	} {
		u := b.run(b.ours("%s", line))
		row("`gcsim "+line+"`", "", "%.2f s of wall time, %.0f MiB", u.wall, u.memory/(1<<20))
	}
}
