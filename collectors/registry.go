package collectors

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
)

// A Definition is a kind of collector: its name, its options, and how to make one.
type Definition struct {
	Name    string // in lower case
	About   string // one line
	Options []Option
	// New makes a collector for one run. An error refuses the options, or
	// wraps ErrHeapTooSmall if a larger heap would do.
	New func(*Env) (Collector, error)
	// Baseline marks a yardstick that no runtime could ship. It is never
	// ranked, and ignores the pragmas.
	Baseline bool
}

// AllOptions lists the collector's own options, then those that every collector has.
func (d *Definition) AllOptions() []Option { return slices.Concat(d.Options, CommonOptions()) }

// CommonOptions lists the options that every collector has.
func CommonOptions() []Option {
	return []Option{
		{Name: "sizing", Type: Choice, Default: "fixed", Choices: []string{"fixed", "proportional", "sqrt"},
			Help: "how much of the heap to use before collecting: all, a multiple of live bytes (as GOGC), or MemBalancer's square-root rule"},
		{Name: "growth", Type: Number, Default: "1", Min: 0.01, Max: 1000, Live: true,
			Help: "headroom under sizing: its ratio to live bytes (GOGC/100), or the scale of the square-root rule"},
		{Name: "priority", Type: Number, Default: "0", Max: 1, Live: true,
			Help: "0 collects when memory is needed; higher collects earlier, by choosing sizing and growth"},
		{Name: "threads", Type: Whole, Default: "1", Min: 1, Max: 1024, Live: true,
			Help: "threads that share a pause's work, as far as the cores and the traced graph allow"},
		{Name: "header", Type: Size, Default: "0", Max: 1 << 20, Help: "extra heap per object"},
		{Name: "timely", Type: Choice, Default: "exact", Choices: []string{"exact", "scope"},
			Help: "finalize timely objects at their death, or by a trace at each scope's exit"},
		{Name: "ephemerons", Type: Choice, Default: "rounds", Choices: []string{"rounds", "table"},
			Help: "test every waiting ephemeron again until none is added, which is quadratic for a chain, or find them in a table by key"},
	}
}

// A Registry lists the collectors that a program offers.
type Registry []*Definition

// Names lists the collectors' names, in order.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, d := range r {
		names[i] = d.Name
	}
	return names
}

// Parse reads NAME[:key=value...].
func (r Registry) Parse(text string) (Spec, error) {
	text = strings.TrimSpace(text)
	parts := strings.Split(text, ":")
	i := slices.Index(r.Names(), strings.ToLower(strings.TrimSpace(parts[0])))
	if i < 0 {
		return Spec{}, input.Unknown("collector", parts[0], r.Names())
	}
	d := r[i]
	options, err := defaults(d.AllOptions())
	if err == nil {
		options, err = options.with(d.AllOptions(), parts[1:])
	}
	if err != nil {
		return Spec{}, fmt.Errorf("collector %s: %w", d.Name, err)
	}
	return Spec{text, d, options}, nil
}

// A Spec is a collector with values for its options.
type Spec struct {
	Text       string // as typed
	Definition *Definition
	Options    Options
}

// Answers reports whether a request to the named collector is for this one.
func (s Spec) Answers(name string) bool { return strings.EqualFold(name, s.Definition.Name) }

// Request returns the Spec as a running program's request changes it.
func (s Spec) Request(settings []string) (Spec, error) {
	declared := s.Definition.AllOptions()
	asked, err := Options{map[string]value{}}.with(declared, settings)
	for _, d := range declared {
		if err == nil && asked.values[d.Name].given && !d.Live {
			err = fmt.Errorf("option %s cannot change during a run", d.Name)
		}
	}
	if err == nil {
		s.Options, err = s.Options.with(declared, settings)
	}
	if err != nil {
		return s, fmt.Errorf("request to %s: %w", s.Definition.Name, err)
	}
	return s, nil
}
