package study

// This file reads the value of each setting.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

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
	s.Inputs, s.Report.Inputs = append(s.Inputs, path), append(s.Report.Inputs, report.Input{Name: v.text, Folder: v.dir()})
	return path
}

func (s *Study) addWorkload(v value) error {
	if !s.firstTime("workload", v.text, v) {
		return nil
	}
	w, err := experiment.OpenWorkload(s.ctx, v.text, v.dir(), s.request.Stdin)
	if err != nil {
		return err
	}
	if w.Path != "" {
		s.Report.Inputs = append(s.Report.Inputs, report.Input{Name: v.text, Folder: v.dir()})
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
				if longer = append(longer, before+":"+choice); len(longer) > maxList {
					return errLongList
				}
			}
		}
		texts = longer
	}
	if err := s.count(len(texts) - 1); err != nil {
		return err
	}
	for _, text := range texts {
		c, err := s.request.Registry.Parse(text)
		if err != nil && len(s.Collectors) > 0 && !slices.Contains(s.request.Registry.Names(), strings.ToLower(parts[0])) && strings.ContainsAny(parts[0], "=0123456789") {
			return fmt.Errorf("%w; a comma starts another collector: join options with ':', and an option's values with '|'", err)
		} else if err != nil {
			return err
		}
		if s.firstTime("collector", c.Text, v) {
			s.Collectors = append(s.Collectors, c)
		}
	}
	return nil
}

func (s *Study) addHeaps(v value) error {
	// A bare number is bytes, so the halves of 1,5x or 1,024MiB would each be a heap.
	if n := len(s.Heaps); n > 0 && s.afterBareNumber && s.Heaps[n-1].Bytes < 1000 && !bareNumber().MatchString(v.text) || leadingZero().MatchString(v.text) {
		return fmt.Errorf("the comma before %q is ambiguous: give each heap its unit (2x,3x), write a decimal with a point (1.5x), and group digits with _", v.text)
	}
	heaps, err := experiment.ParseHeaps(v.text)
	if err != nil {
		return err
	}
	for _, h := range heaps {
		if s.firstTime("heap", h.String(), v) {
			s.Heaps = append(s.Heaps, h)
		}
	}
	s.afterBareNumber = bareNumber().MatchString(v.text)
	return s.count(len(heaps) - 1)
}

var (
	bareNumber  = lazy.Regexp(`^\d+$`)
	leadingZero = lazy.Regexp(`^0\d\d(\D|$)`) // as in 1,000
)

// addParams reads key=value[,value...][,key=value...]. Flags come first, and win over the file.
func (s *Study) addParams(v value) error {
	var params []experiment.Param
	pieces := splitOutsideBrackets(v.text)
	if err := s.count(len(pieces) - 1); err != nil {
		return err
	}
	var lists []string // the values of each, as typed
	for _, piece := range pieces {
		if name, text, ok := strings.Cut(piece, "="); ok {
			p := experiment.Param{Name: strings.TrimSpace(name)}
			if dot := strings.LastIndex(p.Name, "."); dot >= 0 {
				p.Workload, p.Name = p.Name[:dot], p.Name[dot+1:]
			}
			params, lists, piece = append(params, p), append(lists, strings.TrimSpace(text)), text
		} else if params == nil {
			return fmt.Errorf("%q is not key=value", v.text)
		} else {
			lists[len(lists)-1] += "," + piece
		}
		p := &params[len(params)-1]
		p.Values = appendNew(p.Values, strings.TrimSpace(piece))
	}
	for _, list := range lists {
		if err := checkCommas(list, v.at.File != ""); err != nil {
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
	s.firstTime("set", p.Key(), v)
	return s.CheckParam(p)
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
		s.Flips = appendNew(s.Flips, math.Round(share*1e9)/1e9)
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
			return input.Unknown("hint", word, ignoreWords())
		}
		set |= h
	}
	s.Ignores = appendNew(s.Ignores, set)
	return nil
}

func (s *Study) setFrom(v value) error {
	if s.From = strings.TrimSpace(v.text); s.From == "" {
		return fmt.Errorf("name a label, or write %s for the whole run", sim.FromStart)
	}
	s.firstTime("from", s.From, v)
	return nil
}

func (s *Study) setCosts(v value) (err error) {
	if s.Costs = sim.StockProfile(v.text); s.Costs != nil {
		return nil
	}
	if s.Costs, err = sim.ReadProfile(s.path(v)); err != nil {
		names := []string{"default"}
		for _, p := range sim.StockProfiles() {
			names = append(names, p.Name)
		}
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

// addPlot refuses a misspelt metric before any run. Saved results, which
// have no workloads here, may hold metrics that this program does not know.
func (s *Study) addPlot(v value) error {
	if s.Report.Plots = append(s.Report.Plots, v.text); len(s.Workloads) == 0 {
		return nil
	}
	m, err := experiment.FindMetric(v.text)
	if _, measured := sim.LookupMetric(m.Name); err == nil && !measured {
		return fmt.Errorf("%s is given to a run, not measured by it", m.Name)
	}
	return err
}

func (s *Study) setOut(v value) error {
	if v.text == "" {
		return errors.New("the folder's name is empty")
	}
	s.Out = experiment.Locate(v.dir(), v.text)
	return nil
}

// appendNew adds a value that list lacks: one listed twice is still one run.
func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

// firstTime notes where an entry of a list is written, unless it was seen before.
func (s *Study) firstTime(kind, text string, v value) bool {
	_, seen := s.written[entry{kind, text}]
	if !seen {
		s.written[entry{kind, text}] = v.at
	}
	return !seen
}

const maxList = 10_000

var errLongList = fmt.Errorf("the list, with its ranges and choices written out, is longer than the limit of %d", maxList)

// count adds to the length of the list that is being read. Repeats count too,
// as they take as long to read.
func (s *Study) count(values int) error {
	if s.listed += values; s.listed > maxList {
		return errLongList
	}
	return nil
}
