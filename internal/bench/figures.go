//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

const quiet = " --no-report --format json -j 1"

// events counts those of a process's first run. All its runs must have finished.
func (u usage) events() float64 {
	var results experiment.Results
	if err := json.Unmarshal([]byte(u.outputs[0]), &results); err != nil {
		log.Panicf("%v in %s", err, u.outputs[0])
	}
	for _, r := range results.Runs {
		if r.Status != sim.OK {
			log.Panicf("%s under %s is %s: %s", r.Workload, r.Collector, r.Status, r.Detail)
		}
	}
	return results.Runs[0].Metrics["events"].Float()
}

// The last three have heavy barriers.
var collectors = strings.Fields("marksweep copying generational markcompact immix refcount concurrent regional")

var bareRate = regexp.MustCompile(`(build|replay) +(\d+) M events/s`)

// againstBareloop uses trees of the depth, and a heap of the size, that the bare loop does.
func (b *bench) againstBareloop() {
	b.run(b.ours("trace bintrees --set depth=16 -o trees.gct"))
	commands := []command{b.ours("trace bintrees --set depth=16 -o built.gct")}
	for _, name := range collectors {
		commands = append(commands, b.ours("run trees.gct --heap 24MiB -c %s"+quiet, name))
	}
	took := b.typical(append(commands, command{b.bareloop})...)
	rates := map[string][]float64{}
	for _, m := range bareRate.FindAllStringSubmatch(strings.Join(took[len(commands)].outputs, ""), -1) {
		rates[m[1]] = append(rates[m[1]], 1e6*must(strconv.ParseFloat(m[2], 64)))
	}
	bare := map[string]float64{"build": median(rates["build"]), "replay": median(rates["replay"])}
	events := took[1].events()
	row("bareloop: build, replay", "", "%.0f, %.0f M events/s", bare["build"]/1e6, bare["replay"]/1e6)
	row("scenario to trace", "0.4", "%.2f of bareloop's build (%.0f M events/s)", events/took[0].cpu/bare["build"], events/took[0].cpu/1e6)
	for i, name := range collectors {
		rate, target := events/took[i+1].cpu, "0.5"
		if i >= 5 {
			target = "0.35"
		}
		row("replay, `"+name+"`", target, "%.2f of bareloop's replay (%.0f M events/s)", rate/bare["replay"], rate/1e6)
	}
}

func (b *bench) againstGarCoSim() {
	peer := append(command{b.garcosim, b.trace}, strings.Fields("-c markSweep -a nextFit -h 350000 -fGC enabled")...)
	took := b.typical(peer,
		append(b.ours("run -c marksweep --heap 350000"+quiet), b.trace),
		append(b.ours("run --heap 350000..700000/5"+quiet), b.trace))
	took[1].events()
	took[2].events()
	row("a GarCoSim file, one run", "20", "%.1f times GarCoSim (%.3f s against %.2f s)", took[0].cpu/took[1].cpu, took[1].cpu, took[0].cpu)
	row("the same file, twenty runs", "50", "%.0f times twenty of GarCoSim's (%.2f s)", 20*took[0].cpu/took[2].cpu, took[2].cpu)
}

func (b *bench) cores() {
	const sweep = "run gcbench queue server --set gcbench.depth=14 --set items=500000 --heap 3x..6x/4 --no-report -j %d"
	took := b.typical(b.ours(sweep, 1), b.ours(sweep, 2))
	row("48 runs on two cores, wall time", "1.8", "%.2f times one core", took[0].wall/took[1].wall)
}

func (b *bench) write(name, scenario string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(scenario), 0o666); err != nil {
		log.Panic(err)
	}
}

const list = `params: {length: 1}
classes: {Node: {size: 24, slots: 2}}
program: [{new: {class: Node, shape: list, length: length, into: a}}, {collect: 2}, {drop: a}, {collect: 2}]
`

func (b *bench) growth() {
	const objects = 4_000_000
	b.write("list.yaml", list)
	b.run(b.ours("trace list.yaml --set length=%d -o list.gct", objects))
	empty := b.run(b.ours("run list.yaml -c copying" + quiet)).memory
	var most float64
	for _, name := range collectors {
		most = max(most, b.run(b.ours("run list.gct -c %s"+quiet, name)).memory)
	}
	row("host memory per unfreed object of two slots, at worst", "80", "%.0f bytes", (most-empty)/objects)

	took := b.typical(b.ours("run queue --set items=1e6 -c generational"+quiet), b.ours("run queue --set items=1e7 -c generational"+quiet))
	row("ten times the events, built and replayed", "11, 1.2", "%.1f times the time, %.2f times the memory", took[1].cpu/took[0].cpu, took[1].memory/took[0].memory)
}

func (b *bench) traceSizes() {
	var sizes []string
	for _, name := range strings.Fields("bintrees gcbench table queue") {
		b.run(b.ours("trace %s -o size.gct", name))
		size := must(os.Stat(filepath.Join(b.dir, "size.gct"))).Size()
		sizes = append(sizes, fmt.Sprintf("%s %.2f", name, float64(size)/b.run(b.ours("run size.gct -c ideal"+quiet)).events()))
	}
	row("bytes per event in a binary trace", "2", "%s", strings.Join(sizes, ", "))
}

const arrays = `classes: {Array: {size: 1MiB, slots: 1}}
collections: {kept: {capacity: 20_000, replace: random}}
program: [{new: {class: Array, into: kept, count: 1_000_000}}]
`

func (b *bench) scale() {
	b.write("arrays.yaml", arrays)
	for _, c := range [][2]string{
		{"a billion events", "run queue --set items=112e6 -c generational"},
		{"30 million live objects", "run list.yaml --set length=30e6 -c marksweep"},
		{"a heap of 64 GiB, of 1 MiB objects", "run arrays.yaml --heap 64GiB"},
	} {
		u := b.run(b.ours("%s", c[1]+quiet))
		row(c[0]+", built and replayed", "", "%.1f s, %.0f MiB, %.0f M events", u.cpu, u.memory/(1<<20), u.events()/1e6)
	}
}

// scenarios shows how far other programs, at their default heaps, are from the trees.
func (b *bench) scenarios() {
	library := filepath.Join(b.dir, "library")
	build(library, "-pgo=off")
	rates := func(program, file, flags string) string {
		var each []float64
		for _, name := range collectors {
			c := b.ours("run %s -c %s%s"+quiet, file, name, flags)
			u := b.once(program, c[1:]...)
			each = append(each, u.events()/u.cpu/1e6)
		}
		return fmt.Sprintf("%.0f to %.0f M events/s", slices.Min(each), slices.Max(each))
	}
	for _, name := range strings.Fields("gcbench queue cycles server table document timely decay") {
		u := b.run(b.ours("trace %s -o wide.gct", name))
		row("`"+name+"`", "", "built at %.0f M events/s, replayed at %s", b.run(b.ours("run wide.gct -c ideal"+quiet)).events()/u.cpu/1e6, rates(b.gcsim, "wide.gct", ""))
	}
	row("the trees, without the compiler's profile", "", "replayed at %s", rates(library, "trees.gct", " --heap 24MiB"))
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
	b.run(b.ours("run server -c generational --heap 40MiB --pauses server.csv --no-report"))
	b.run(b.ours("run cycles -c generational --heap 8MiB --pauses cycles.csv --no-report"))
	for _, line := range []string{
		"run", "trace server", "trace server -o server.txt", "run server.txt --no-report", "inspect server -c generational --at 3000000 heap-stats",
		"minheap server", "advise server", "tune server --runs 100 --no-report", "calibrate measured.yaml -o fitted.yaml",
		"sweep classic -o classic",
		"sweep thousand.yaml -o thousand", "report thousand -o again", "check thousand.yaml --baseline pinned.json --update --no-report",
	} {
		u := b.run(b.ours("%s", line))
		row("`gcsim "+line+"`", "", "%.2f s of wall time, %.0f MiB", u.wall, u.memory/(1<<20))
	}
}
