package study

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

// A Group is a set of flags that a command may take.
type Group uint

// The groups.
const (
	OneTrace   Group = 1 << iota // --seed, --set, --hints, --flip-hints
	ManyTraces                   // --seeds
	Replays                      // -c, --ignore-hints, --costs, --thrashing, --verify
	Heaps                        // --heap
	Machine                      // -j, --memory
	Printing                     // --format
	Folder                       // -o, --no-report, --plot-format, --plot-width
	Exports                      // --export

	All = Exports<<1 - 1
)

// Formats lists what --format takes. The first is the default.
var Formats = []string{"table", "json", "csv", "benchstat"}

// A key declares one setting.
type key struct {
	name, flag, short string
	arg               string // empty for a switch
	group             Group
	help              string
	list              bool
	// merges makes flags add to the file's values, where others replace them.
	merges bool
	// join, if set, regroups a list's entries.
	join  func([]value) []value
	apply func(*Study, value) error
}

// keys are read in this order. Workloads go first, as parameters are checked against them.
var keys = []key{
	{name: "workloads", list: true, apply: (*Study).addWorkload,
		help: "stock scenarios, scenario files and traces"},
	{name: "collectors", flag: "collector", short: "c", arg: "NAME[:key=value...]", group: Replays, list: true, apply: (*Study).addCollectors,
		help: "collectors, repeated or comma-separated; 'key=a|b' runs each value"},
	{name: "heap", flag: "heap", arg: "LIST", group: Heaps, list: true, apply: (*Study).addHeaps,
		help: "sizes (64MiB), multiples of the peak live bytes (3x), or ranges (1.5x..6x, 2x..8x/5)"},
	{name: "set", flag: "set", arg: "key=value", group: OneTrace, merges: true, apply: (*Study).addParams,
		help: "a scenario's parameter; key=a,b runs each value, and WORKLOAD.key narrows it"},
	{name: "seed", flag: "seed", arg: "N", group: OneTrace, apply: (*Study).setSeed,
		help: "the first seed (default: the scenario's, or 1)"},
	{name: "seeds", flag: "seeds", arg: "N", group: ManyTraces,
		help:  "how many seeds (default 1)",
		apply: func(s *Study, v value) error { return setCount(&s.Seeds, v, experiment.MaxRuns) }},
	{name: "hints", flag: "hints", arg: "FILE", group: OneTrace, apply: (*Study).setHints,
		help: "hints by class or site, laid over the workload"},
	{name: "flip-hints", flag: "flip-hints", arg: "LIST", group: OneTrace, list: true, apply: (*Study).addFlip,
		help: "shares of the hints to make wrong, such as 0,5%,20%"},
	{name: "ignore-hints", flag: "ignore-hints", arg: "LIST", group: Replays, list: true, join: joinIgnores, apply: (*Study).addIgnore,
		help: "adjectives to keep from the collector, or all; with none in the list, each entry is run apart"},
	{name: "costs", flag: "costs", arg: "NAME-OR-FILE", group: Replays, apply: (*Study).setCosts,
		help: "the cost profile"},
	{name: "thrashing", flag: "thrashing", arg: "N", group: Replays,
		help:  fmt.Sprintf("stop a run when GC work passes N times the trace's events and slots (default %d)", sim.DefaultThrashing),
		apply: func(s *Study, v value) error { return setCount(&s.Thrashing, v, 1e6) }},
	{name: "verify", flag: "verify", group: Replays,
		help:  "add the costly checks of the heap after each collection",
		apply: func(s *Study, v value) error { s.Verify = v.text == "true"; return nil }},
	{name: "jobs", flag: "jobs", short: "j", arg: "N", group: Machine,
		help:  "runs at once (default: all cores)",
		apply: func(s *Study, v value) error { return setCount(&s.Jobs, v, 4096) }},
	{name: "memory", flag: "memory", arg: "SIZE", group: Machine, apply: (*Study).setMemory,
		help: "host memory for the runs at once (default: half of the machine's)"},
	{name: "print", flag: "format", arg: strings.Join(Formats, "|"), group: Printing, apply: (*Study).setFormat,
		help: "what goes to standard output (default table)"},
	{name: "out", flag: "out", short: "o", arg: "DIR", group: Folder, apply: (*Study).setOut,
		help: "where results and plots go (default: under gcsim-out/)"},
	{name: "no-report", flag: "no-report", group: Folder,
		help:  "write no folder",
		apply: func(s *Study, v value) error { s.NoReport = v.text == "true"; return nil }},
	{name: "plot-format", flag: "plot-format", arg: "LIST", group: Folder, list: true,
		help: "formats of the plots: " + strings.Join(report.Formats(), ", ") + " (default svg)",
		apply: func(s *Study, v value) error {
			s.Report.Formats = append(s.Report.Formats, strings.ToLower(v.text))
			return s.Report.Check()
		}},
	{name: "plot-width", flag: "plot-width", arg: "WIDTH", group: Folder,
		help:  "the plots' width, such as 8.5cm, 3.3in or 240pt",
		apply: func(s *Study, v value) error { s.Report.Width = v.text; return s.Report.Check() }},
	{name: "export", flag: "export", arg: "LIST", group: Exports, list: true,
		help: "further files to write: " + strings.Join(report.Exports(), ", "),
		apply: func(s *Study, v value) error {
			s.Report.Exports = append(s.Report.Exports, strings.ToLower(v.text))
			return s.Report.Check()
		}},
}

func setCount[T int | int64](to *T, v value, most int64) error {
	n, err := object.ParseCount(v.text)
	if err == nil && (n < 1 || n > most) {
		err = fmt.Errorf("%s is not from 1 to the limit of %d", v.text, most)
	}
	*to = T(n)
	return err
}

// path returns where the file that v names is, and notes it as an input.
func (s *Study) path(v value) string {
	path := experiment.Locate(v.dir(), v.text)
	s.Inputs = append(s.Inputs, path)
	return path
}

func (s *Study) addWorkload(v value) error {
	if slices.ContainsFunc(s.Workloads, func(w *experiment.Workload) bool { return w.Name == v.text }) {
		return nil
	}
	if len(s.Workloads) == maxList {
		return errLongList
	}
	w, err := experiment.OpenWorkload(s.ctx, v.text, v.dir(), s.request.Stdin)
	if err != nil {
		return err
	}
	s.Workloads, s.Inputs = append(s.Workloads, w), append(s.Inputs, w.Files()...)
	return nil
}

// addCollectors reads NAME[:key=a|b...], with a collector for each combination.
func (s *Study) addCollectors(v value) error {
	parts := strings.Split(v.text, ":")
	texts := parts[:1:1]
	for _, part := range parts[1:] {
		name, _, _ := strings.Cut(part, "=")
		var longer []string
		for _, before := range texts {
			for i, choice := range strings.Split(part, "|") {
				if i > 0 {
					choice = name + "=" + choice
				}
				if longer = append(longer, before+":"+choice); len(s.Collectors)+len(longer) > maxList {
					return errLongList
				}
			}
		}
		texts = longer
	}
	for _, text := range texts {
		c, err := s.request.Registry.Parse(text)
		if err != nil && len(s.Collectors) > 0 && !slices.Contains(s.request.Registry.Names(), strings.ToLower(parts[0])) && strings.ContainsAny(parts[0], "=0123456789") {
			return fmt.Errorf("%w; a comma starts another collector: join options with ':', and an option's values with '|'", err)
		} else if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Collectors, func(have collectors.Spec) bool { return have.Text == c.Text }) {
			s.Collectors = append(s.Collectors, c)
		}
	}
	return nil
}

func (s *Study) addHeaps(v value) error {
	// A bare number is bytes, so the halves of 1,5x or 1,024MiB would each be a heap.
	if n := len(s.Heaps); n > 0 && s.afterBareNumber && s.Heaps[n-1].Bytes < 1000 && !bareNumber.MatchString(v.text) || leadingZero.MatchString(v.text) {
		return fmt.Errorf("the comma before %q is ambiguous: give each heap its unit (2x,3x), write a decimal with a point (1.5x), and group digits with _", v.text)
	}
	heaps, err := experiment.ParseHeaps(v.text)
	if err == nil {
		s.Heaps, err = appendNew(s.Heaps, heaps...)
	}
	s.afterBareNumber = bareNumber.MatchString(v.text)
	return err
}

var (
	bareNumber  = regexp.MustCompile(`^\d+$`)
	leadingZero = regexp.MustCompile(`^0\d\d(\D|$)`) // as in 1,000
)

// addParams reads key=value[,value...][,key=value...]. Flags come first, and win over the file.
func (s *Study) addParams(v value) error {
	var params []experiment.Param
	for _, piece := range splitOutsideBrackets(v.text) {
		if name, text, ok := strings.Cut(piece, "="); ok {
			p := experiment.Param{Name: strings.TrimSpace(name)}
			if dot := strings.LastIndex(p.Name, "."); dot >= 0 {
				p.Workload, p.Name = p.Name[:dot], p.Name[dot+1:]
			}
			params, piece = append(params, p), text
		} else if params == nil {
			return fmt.Errorf("%q is not key=value", v.text)
		} else if leadingZero.MatchString(strings.TrimSpace(piece)) {
			return fmt.Errorf("%q is ambiguous: a comma parts values, so write 1_000 or 1e3 for a thousand", v.text)
		}
		p := &params[len(params)-1]
		var err error
		if p.Values, err = appendNew(p.Values, strings.TrimSpace(piece)); err != nil {
			return err
		}
	}
	for _, p := range params {
		if err := s.addParam(p, v); err != nil {
			return err
		}
	}
	return nil
}

func (s *Study) addParam(p experiment.Param, v value) error {
	// A flag for all workloads overrides what the file gives any one of them.
	if v.at.File != "" && (s.flagParams[p.Key()] || s.flagParams[p.Name]) {
		return nil
	}
	if slices.ContainsFunc(s.Params, func(have experiment.Param) bool { return have.Key() == p.Key() }) {
		return fmt.Errorf("%s is given twice; to run several values, write %[1]s=a,b", p.Key())
	}
	s.Params, s.flagParams[p.Key()] = append(s.Params, p), v.at.File == ""
	return s.CheckParam(p)
}

// splitOutsideBrackets splits at commas, but not at those of max(a, b).
func splitOutsideBrackets(text string) []string {
	var pieces []string
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}

func (s *Study) setSeed(v value) error {
	seed, err := object.ParseCount(v.text)
	s.Seed = &seed
	return err
}

func (s *Study) setHints(v value) (err error) {
	if s.Hints, err = hintfile.Read(s.path(v)); err != nil {
		return err
	}
	s.Hints.Name = v.text
	var names []string
	for _, w := range s.Workloads {
		names = append(names, w.Name)
	}
	for _, r := range s.Hints.Rules {
		if r.Workload != "" && !slices.Contains(names, r.Workload) {
			return r.At.Errorf("this rule matches nothing: %w", input.Unknown("workload", r.Workload, names))
		}
	}
	return nil
}

func (s *Study) addFlip(v value) error {
	share, err := experiment.ParseShare(v.text)
	if err == nil && share > 1 {
		return fmt.Errorf("%s is more than all of the hints (write 5%% or 0.05)", v.text)
	}
	if err == nil {
		s.Flips, err = appendNew(s.Flips, math.Round(share*1e9)/1e9)
	}
	return err
}

// joinIgnores makes one set of a list, unless "none" is in it and makes it a comparison.
func joinIgnores(entries []value) []value {
	if len(entries) == 0 || slices.ContainsFunc(entries, func(v value) bool { return strings.EqualFold(v.text, "none") }) {
		return entries
	}
	var words []string
	for _, v := range entries {
		words = append(words, v.text)
	}
	return []value{{strings.Join(words, "+"), entries[0].at}}
}

func (s *Study) addIgnore(v value) error {
	var set object.Hints
	for word := range strings.SplitSeq(strings.ToLower(v.text), "+") {
		h, err := object.ParseHints(word)
		switch word = strings.TrimSpace(word); {
		case word == "all":
			h = object.AllHints
		case err != nil && word != "none":
			return input.Unknown("hint", word, append(object.HintNames(), "all", "none"))
		}
		set |= h
	}
	var err error
	s.Ignores, err = appendNew(s.Ignores, set)
	return err
}

func (s *Study) setCosts(v value) (err error) {
	var names []string
	for _, p := range sim.StockProfiles() {
		if names = append(names, p.Name); strings.EqualFold(p.Name, v.text) {
			s.Costs = p
			return nil
		}
	}
	if s.Costs, err = sim.ReadProfile(s.path(v)); err != nil {
		return experiment.SuggestStock(err, "cost profile", v.text, names)
	}
	s.Costs.Name = v.text
	return nil
}

func (s *Study) setMemory(v value) (err error) {
	if s.Memory, err = object.ParseBytes(v.text); err == nil && s.Memory == 0 {
		err = errors.New("no run fits in 0 bytes")
	}
	return err
}

func (s *Study) setFormat(v value) error {
	if s.Format = strings.ToLower(strings.TrimSpace(v.text)); !slices.Contains(Formats, s.Format) {
		return input.Unknown("format", v.text, Formats)
	}
	return nil
}

func (s *Study) setOut(v value) error {
	if v.text == "" {
		return errors.New("the folder's name is empty")
	}
	s.Out = experiment.Locate(v.dir(), v.text)
	return nil
}
