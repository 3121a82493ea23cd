// Package experiment makes many runs. A Grid says which; a Runner makes them,
// side by side, building each trace once; Results hold what they measured.
//
// The same Grid gives the same Results, byte for byte, whether it is run on one
// core or many, in one go or resumed from a Store, whole or as merged shards.
package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// MaxRuns is the most runs that a grid may have.
const MaxRuns = 100_000

// A Grid is every combination of its lists. Only Workloads and Collectors are
// needed, and no list may hold the same value twice.
type Grid struct {
	// About says what the study is for.
	About     string
	Workloads []*Workload
	Params    []Param
	// Seed is the first of Seeds seeds. If it is nil, each workload has its own.
	Seed  *int64
	Seeds int
	// Hints is laid over every workload.
	Hints *hintfile.File
	// Flips lists shares of the hints to make wrong.
	Flips []float64

	Collectors []collectors.Spec
	Heaps      []Heap
	// Ignores lists sets of adjectives to keep from the collector.
	Ignores []object.Hints
	// Registry, if set, lists all the collectors that a trace's requests may name.
	Registry collectors.Registry

	// These are as in sim.Config.
	Costs     *sim.Profile
	Thrashing int64
	From      string
	Cores     int
	Verify    bool
}

// Config returns what the grid's run of a collector in a heap of this size is given.
func (g *Grid) Config(c collectors.Spec, size object.Bytes, ignore object.Hints) sim.Config {
	return sim.Config{Collector: c, Heap: size, Ignore: ignore, Costs: g.Costs, Thrashing: g.Thrashing, From: g.From, Cores: g.Cores, Verify: g.Verify}
}

// conditions names what all of the grid's runs share.
func (g *Grid) conditions() string { return digest(g.costs(), g.Thrashing, g.From, g.Cores, g.Verify) }

// A Param lists values for a parameter of each scenario that has it.
type Param struct {
	// Workload, if set, narrows it to the workload of that name.
	Workload string
	Name     string
	Values   []string
}

func (p Param) appliesTo(w *Workload) bool {
	return (p.Workload == "" || p.Workload == w.Name) && slices.Contains(w.paramNames(), p.Name)
}

// Key gives NAME, or WORKLOAD.NAME.
func (p Param) Key() string {
	if p.Workload == "" {
		return p.Name
	}
	return p.Workload + "." + p.Name
}

// Thousands matches what may be one number with its digits grouped, or a list of several.
var Thousands = lazy.Regexp(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)? *\pL*$`)

// String writes the Param as --set takes it.
func (p Param) String() string {
	values := strings.Join(p.Values, ",")
	if Thousands().MatchString(values) {
		values = strings.Join(p.Values, ", ")
	}
	return p.Key() + "=" + values
}

// CheckParam refuses a Param that none of the grid's workloads has.
func (g *Grid) CheckParam(p Param) error {
	var workloads, params []string
	for _, w := range g.Workloads {
		if p.appliesTo(w) {
			return nil
		}
		if workloads = append(workloads, w.Name); p.Workload == "" || p.Workload == w.Name {
			params = append(params, w.paramNames()...)
		}
	}
	switch {
	case p.Workload != "" && !slices.Contains(workloads, p.Workload):
		return input.Unknown("workload", p.Workload, workloads)
	case len(params) == 0:
		return fmt.Errorf("cannot set %s: %s has no parameters", p.Name, cmp.Or(p.Workload, strings.Join(workloads, ", ")))
	}
	return input.Unknown("parameter", p.Name, params)
}

// axes returns the values of each parameter of w that the grid sets. One that names w wins.
func (g *Grid) axes(w *Workload) map[string][]string {
	axes := map[string][]string{}
	for _, p := range g.Params {
		if p.appliesTo(w) && (p.Workload != "" || axes[p.Name] == nil) {
			axes[p.Name] = p.Values
		}
	}
	return axes
}

// Runs counts the runs without listing them. It is a float, as a typo may ask for 1e30.
func (g *Grid) Runs() float64 {
	traces := 0.0
	for _, w := range g.Workloads {
		n := float64(max(g.Seeds, 1)) * float64(max(len(g.Flips), 1))
		for _, values := range g.axes(w) {
			n *= float64(len(values))
		}
		traces += n
	}
	return traces * float64(len(g.Collectors)) * float64(max(len(g.Heaps), 1)) * float64(max(len(g.Ignores), 1))
}

// Check refuses what can be refused before any trace is built.
func (g *Grid) Check() error {
	for _, p := range g.Params {
		if err := g.CheckParam(p); err != nil {
			return err
		}
	}
	switch runs := g.Runs(); {
	case runs == 0:
		return errors.New("there is nothing to run: name a workload and a collector")
	case runs > MaxRuns:
		return fmt.Errorf("the grid has %.0f runs, and the limit is %d", runs, MaxRuns)
	case g.Seed != nil && *g.Seed > math.MaxInt64-int64(max(g.Seeds, 1)-1):
		return fmt.Errorf("the last seed is past the largest, %d", int64(math.MaxInt64))
	}
	for _, w := range g.Workloads {
		for _, params := range combinations(g.axes(w)) {
			if err := w.check(params); err != nil {
				return g.blameParam(w, params, err)
			}
		}
	}
	return nil
}

// blameParam finds the value that a workload refused: one without which it has
// another error or none. If there is no such value, the fault is the workload's.
func (g *Grid) blameParam(w *Workload, params map[string]string, err error) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		rest := maps.Clone(params)
		delete(rest, name)
		if without := w.check(rest); without != nil && without.Error() == err.Error() {
			continue
		}
		key := Param{Workload: w.Name, Name: name}.Key()
		if !slices.ContainsFunc(g.Params, func(p Param) bool { return p.Key() == key }) {
			key = name
		}
		// The position is dropped, as the place to mend is where the value was given.
		where, given := w.Name, name+"="+params[name]+": "
		if inFile, ok := errors.AsType[*input.Error](err); ok {
			where, err = fmt.Sprintf("line %d of %s", inFile.Line, w.Name), inFile.Err
		}
		return &SettingError{"set", key, fmt.Errorf("%s%s (for %s)", given, strings.TrimPrefix(err.Error(), given), where)}
	}
	return err
}

func combinations(axes map[string][]string) []map[string]string {
	all := []map[string]string{nil}
	for _, name := range slices.Sorted(maps.Keys(axes)) {
		var longer []map[string]string
		for _, before := range all {
			for _, value := range axes[name] {
				params := map[string]string{name: value}
				maps.Copy(params, before)
				longer = append(longer, params)
			}
		}
		all = longer
	}
	return all
}

// orZero reads an empty list as one of just the zero value.
func orZero[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}

// Recipes lists the grid's traces: by workload, parameters, flipped share and seed.
func (g *Grid) Recipes() []Recipe {
	var recipes []Recipe
	for _, w := range g.Workloads {
		for _, params := range combinations(g.axes(w)) {
			for _, flip := range orZero(g.Flips) {
				for i := range int64(max(g.Seeds, 1)) {
					recipes = append(recipes, Recipe{w, params, g.firstSeed(w) + i, g.Hints, flip})
				}
			}
		}
	}
	return recipes
}

func (g *Grid) firstSeed(w *Workload) int64 {
	if g.Seed != nil {
		return *g.Seed
	}
	return w.seed()
}

// A setting is one way to replay a trace.
type setting struct {
	Collector collectors.Spec
	Heap      Heap
	Ignore    object.Hints
}

func (g *Grid) settings() []setting {
	var settings []setting
	for _, h := range orZero(g.Heaps) {
		for _, c := range g.Collectors {
			for _, ignore := range orZero(g.Ignores) {
				settings = append(settings, setting{c, h, ignore})
			}
		}
	}
	return settings
}

func (g *Grid) profile() *sim.Profile {
	if g.Costs == nil {
		return sim.DefaultProfile()
	}
	return g.Costs
}

func (g *Grid) costs() Costs {
	p := g.profile()
	c := Costs{Name: p.Name, Prices: map[string]Price{}, PauseThreshold: p.PauseThreshold}
	c.Caches = [...]object.Bytes{object.Bytes(p.Caches.L1), object.Bytes(p.Caches.L2), object.Bytes(p.Caches.L3)}
	for _, e := range p.Entries() {
		c.Prices[e.Name] = Price{Nanos: e.Nanos(), Measured: e.Measured}
	}
	// The default profile prices every stock counter, and leaves the others as they were declared.
	stock := sim.DefaultProfile()
	for w, counter := range machine.Counters() {
		price := c.Prices[counter.Name]
		price.PlugIn = !stock.Costs[w].Measured && stock.Costs[w].Time == counter.Price
		c.Prices[counter.Name] = price
	}
	return c
}

// NewResults returns results of this grid that have no runs yet.
func (g *Grid) NewResults() *Results {
	return &Results{Format: ResultsFormat, Version: Version(), Commit: Commit(), About: g.About, Command: g.Command(), Costs: []Costs{g.costs()}, Traces: []Trace{}, Runs: []Run{}}
}

func texts[T any](values []T, text func(T) string) []string {
	var all []string
	for _, v := range values {
		all = append(all, text(v))
	}
	return all
}
