package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

const maxRuns = 1000

// A Plan lists measured runs. Close it afterwards.
type Plan struct {
	At input.Position
	// Source names the runtime and machine, for the profile to cite.
	Source string
	Runs   []*Run
	// Keep lists costs that are not to be fitted.
	Keep []machine.Work
	// Within, if it is above 1, is the factor within which each cost is believed to lie of the starting one.
	Within float64
	// Inputs lists every file that the plan reads.
	Inputs []string

	workloads map[string]*experiment.Workload
}

// A Run is one run of a real collector, and how to simulate it.
type Run struct {
	At   input.Position
	Name string
	experiment.Recipe
	Collector collectors.Spec
	Heap      experiment.Heap
	Cores     int
	// Elapsed is the real run's wall time, and PauseTotal the sum of its pauses. Each is 0 if it is not given.
	Elapsed, PauseTotal object.Nanos
	// Pauses are the real ones, in order, if they are given.
	Pauses []Pause
	// Logged says that they are from a GC log. Its kinds of pause are told apart only if the replay has about as many of each.
	Logged bool
	// Final, if there is one, is a complete collection after the trace's end. It is fitted, but is in no total.
	Final *Pause
	// Overhead is what each real pause of a kind spends on things that the trace does not have.
	Overhead map[string]object.Nanos
}

// A Pause is one real pause.
type Pause struct {
	Kind string // in lower case, or empty if it is not known
	Time object.Nanos
	// Event is the trace's event that an inline pause was in, or 0.
	Event int64
}

func format() *yamlfile.Format {
	rows := yamlfile.Map(yamlfile.List(yamlfile.Text))
	heapSize := yamlfile.Written(yamlfile.Form{
		Pattern: `\+?(?:` + yamlfile.SizePattern + `|` + yamlfile.DecimalPattern + `\s*x(?:min)?)`, Numbers: &yamlfile.Range{Min: 1, Max: float64(heap.MaxLimit), Whole: true},
	})
	// These may stand at the top, for all runs, or in one run.
	shared := []yamlfile.Key{
		{Name: "collector", Type: yamlfile.Text, Help: "The collector, with the options that make it act as the real one."},
		{Name: "heap", Type: heapSize, Help: "The heap: a size, or a multiple of the peak live bytes."},
		{Name: "cores", Type: yamlfile.Count, Help: "The cores that the real run had (default 2)."},
		{Name: "pauses", Type: yamlfile.List(yamlfile.Text), Help: "A GC log, or its rotated files; or a CSV file with a header, and a row for each real pause, in order."},
		{Name: "duration", Type: yamlfile.Text, Help: "The column of pause times (default: the one with duration in its name)."},
		{Name: "unit", Type: yamlfile.Enum("unit", timeUnits...), Help: "The unit of those times (default: the one in the column's name)."},
		{Name: "kind", Type: yamlfile.Text, Help: "The column that says young, full and so on (default: kind, if there is one)."},
		{Name: "where", Type: rows, Help: "Read only the rows in which each of these columns has one of these values."},
		{Name: "skip", Type: rows, Help: "Leave out the rows in which any of these columns has one of these values."},
		{Name: "join", Type: rows, Help: "Such rows are the first part of the pause in the next row."},
		{Name: "final", Type: rows, Help: "Such a row, the run's last, is a complete collection made after the trace's end."},
		{Name: "overhead", Type: yamlfile.Map(yamlfile.Time), Help: "For a kind of pause, the time that each spends on what the trace does not have."},
	}
	run := yamlfile.Record(append([]yamlfile.Key{
		{Name: "workload", Type: yamlfile.Text, Required: true, Help: "A stock scenario, a scenario file or a trace."},
		{Name: "name", Type: yamlfile.Text, Help: "What to call the run."},
		{Name: "elapsed", Type: yamlfile.Time, Help: "The real run's wall time."},
		{Name: "pause_total", Type: yamlfile.Time, Help: "The sum of the real run's pauses, where there is no file of them."},
		{Name: "set", Type: yamlfile.Map(yamlfile.Text), Help: "The scenario's parameters."},
		{Name: "seed", Type: yamlfile.Count, Help: "The scenario's seed."},
	}, shared...)...)
	return &yamlfile.Format{Kind: "calibration", Version: 1, Keys: append([]yamlfile.Key{
		{Name: "runs", Type: yamlfile.Several(run), Required: true, Help: "The measured runs."},
		{Name: "source", Type: yamlfile.Text, Help: "The runtime and machine, for the profile to cite."},
		{Name: "within", Type: yamlfile.Number, Help: "Believe each cost to lie within this factor of the starting profile's, once that is scaled to the machine."},
		{Name: "keep", Type: yamlfile.List(yamlfile.Enum("cost", namesOf(kinds())...)), Help: "Costs that are not to be fitted."},
	}, shared...)}
}

// Schema returns the JSON Schema of a calibration file.
func Schema() []byte { return format().Schema() }

// Read reads a calibration file, and the pauses that it names. It builds no trace.
func Read(ctx context.Context, path string, registry collectors.Registry) (*Plan, error) {
	root, err := format().Read(path)
	if err != nil {
		return nil, err
	}
	runs := root.Get("runs")
	if n := len(runs.Items()); n == 0 || n > maxRuns {
		return nil, runs.Errorf("runs: there are %d, and there must be from 1 to %d", n, maxRuns)
	}
	p := &Plan{
		At: runs.Position, Source: cmp.Or(strings.TrimSpace(root.Get("source").Text()), "the pauses of "+filepath.Base(path)),
		Inputs: []string{path}, workloads: map[string]*experiment.Workload{},
	}
	for _, name := range root.Get("keep").Texts() {
		p.Keep = append(p.Keep, kinds()[slices.Index(namesOf(kinds()), name)])
	}
	if n := root.Get("within"); n != nil {
		if p.Within = n.Float(); p.Within <= 1 || p.Within > 100 {
			return nil, n.Errorf("within: the factor is above 1, and at most 100")
		}
	}
	r := reader{Plan: p, ctx: ctx, registry: registry, dir: filepath.Dir(path)}
	for _, n := range runs.Items() {
		if err := r.addRun(settings{n, root}); err != nil {
			p.Close()
			return nil, err
		}
	}
	if err := p.checkOverheads(root); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close releases the workloads.
func (p *Plan) Close() {
	for _, w := range p.workloads {
		w.Close()
	}
}

// settings are a run's keys, over those at the top of the file.
type settings struct{ run, top *yamlfile.Node }

func (s settings) get(key string) *yamlfile.Node { return cmp.Or(s.run.Get(key), s.top.Get(key)) }

type reader struct {
	*Plan
	ctx      context.Context
	registry collectors.Registry
	dir      string
	// log is the CSV file read last. Runs that share one mostly stand together.
	log *pauseLog
}

func (r *reader) addRun(s settings) (err error) {
	log, err := r.gcLog(s)
	if err != nil {
		return err
	}
	for _, key := range []string{"collector", "heap"} {
		if s.get(key) == nil && log == nil {
			return s.run.Errorf("the key %q is missing, in this run and at the top of the file", key)
		}
	}
	run := &Run{At: s.run.Position, Overhead: map[string]object.Nanos{}}
	run.Elapsed, run.PauseTotal, run.Cores = s.run.Get("elapsed").Nanos(), s.run.Get("pause_total").Nanos(), int(s.get("cores").Int())
	for _, key := range []string{"elapsed", "pause_total"} {
		if n := s.run.Get(key); n != nil && n.Nanos() == 0 {
			return n.Errorf("%s: a time of 0 says nothing of any cost; leave the key out", key)
		}
	}
	switch logged := s.get("pauses") != nil; {
	case !logged && run.Elapsed == 0 && run.PauseTotal == 0:
		return s.run.Errorf("the key \"pauses\" is missing, in this run and at the top of the file, and the run has no elapsed or pause_total")
	case s.run.Get("pauses") != nil && run.PauseTotal > 0:
		return s.run.Errorf("give pauses or pause_total, not both")
	case run.Elapsed > 0 && run.PauseTotal > run.Elapsed:
		return s.run.Errorf("pause_total is longer than elapsed")
	case s.get("cores") != nil && (run.Cores < 1 || run.Cores > 4096):
		return s.get("cores").Errorf("cores: there are from 1 to 4096")
	}
	if run.Recipe, err = r.recipe(s.run); err != nil {
		return err
	}
	if n := s.get("collector"); n != nil {
		if run.Collector, err = r.registry.Parse(n.Text()); err != nil {
			return n.Wrap(err)
		}
	}
	if n := s.get("heap"); n != nil {
		heaps, err := experiment.ParseHeaps(n.Text())
		if err == nil && (len(heaps) != 1 || heaps[0].IsDefault()) {
			err = errors.New("give the one size that the real run had")
		}
		if err != nil {
			return n.Wrap(err)
		}
		run.Heap = heaps[0]
	}
	run.Name = cmp.Or(s.run.Get("name").Text(), fmt.Sprintf("%s, line %d", run.Workload.Name, run.At.Line))
	for _, n := range s.get("overhead").Items() {
		if run.Overhead[fold(n.Key)] = n.Nanos(); n.Nanos() > maxPause {
			return n.Errorf("overhead: the most is %s", maxPause)
		}
	}
	r.Runs = append(r.Runs, run)
	if log != nil {
		return r.takeLog(run, log)
	}
	if s.get("pauses") == nil || run.PauseTotal > 0 {
		return nil
	}
	if path := r.locate(s.get("pauses").Texts()[0]); r.log == nil || r.log.path != path {
		if r.log, err = readLog(path); err != nil {
			return blame(s.get("pauses"), err)
		}
		r.Inputs = append(r.Inputs, path)
	}
	return r.log.fill(run, s)
}

func (r *reader) locate(path string) string {
	return experiment.Locate(r.dir, filepath.FromSlash(path))
}

func (r *reader) recipe(run *yamlfile.Node) (recipe experiment.Recipe, err error) {
	name := run.Get("workload")
	w := r.workloads[name.Text()]
	if name.Text() == experiment.Stdin {
		return recipe, name.Errorf("workload: save the trace in a file, and name that")
	}
	if w == nil {
		if w, err = experiment.OpenWorkload(r.ctx, name.Text(), r.dir, nil); err != nil {
			return recipe, blame(name, err)
		}
		r.workloads[w.Name], r.Inputs = w, append(r.Inputs, w.Files()...)
	}
	recipe.Workload = w
	set, seed := run.Get("set"), run.Get("seed")
	if w.Scenario == nil {
		if n := cmp.Or(set, seed); n != nil {
			return recipe, n.Errorf("%s: %s is a trace, and only a scenario takes this", n.Key, w.Name)
		}
		return recipe, nil
	}
	recipe.Seed, recipe.Params = int64(w.Scenario.Seed), map[string]string{}
	if seed != nil {
		recipe.Seed = seed.Int()
	}
	for _, n := range set.Items() {
		recipe.Params[n.Key] = n.Text()
	}
	if set != nil {
		if err := w.Scenario.Check(recipe.Params); err != nil {
			return recipe, set.Errorf("set: %s", err.Error())
		}
	}
	return recipe, nil
}

// blame puts an error at the key that names a file, unless it is at a line of that file.
func blame(n *yamlfile.Node, err error) error {
	if inFile, ok := errors.AsType[*input.Error](err); ok && inFile.Line > 0 {
		return err
	}
	return n.Errorf("%s: %s", n.Key, err.Error())
}

// checkOverheads refuses an overhead for a kind of pause that no run has.
func (p *Plan) checkOverheads(root *yamlfile.Node) error {
	kinds := map[string]bool{}
	for _, run := range p.Runs {
		for _, pause := range run.Pauses {
			kinds[pause.Kind] = true
		}
		if run.Final != nil {
			kinds[run.Final.Kind] = true
		}
	}
	delete(kinds, "")
	for _, holder := range append([]*yamlfile.Node{root}, root.Get("runs").Items()...) {
		for _, n := range holder.Get("overhead").Items() {
			if !kinds[fold(n.Key)] {
				return n.Errorf("overhead: %w", input.Unknown("kind of pause", n.Key, slices.Sorted(maps.Keys(kinds))))
			}
		}
	}
	return nil
}
