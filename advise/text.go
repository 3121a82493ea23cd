package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/sim"
)

// sitesShown is how many of a proposal's sites the text names.
const sitesShown = 4

type page struct{ strings.Builder }

func (p *page) say(indent, format string, args ...any) {
	p.WriteString(texttable.Wrap(fmt.Sprintf(format, args...), indent))
}

func (p *page) heading(format string, args ...any) {
	p.WriteString("\n")
	p.say("", format, args...)
}

// String lays the advice out for a terminal.
func (a *Advice) String() string {
	var p page
	p.say("", "%s, in a heap of %v (replays: %d)", a.Label(), a.Before[0].Heap, a.Replays)
	for _, note := range a.Notes {
		p.say("  ", "Note: %s", note)
	}
	if len(a.Proposals) == 0 {
		a.writeNothing(&p)
	} else {
		a.writeProposals(&p)
		for i := range a.Before {
			a.writeCollector(&p, i)
		}
	}
	a.writeConfirmations(&p)
	if len(a.Dropped) > 0 {
		p.heading("Tried and dropped:")
	}
	for _, d := range a.Dropped {
		p.say("    ", "  %s %s: %s.", d.verb(), d.brief(), d.Verdict)
		if d.False {
			p.say("    ", "    Yet %s.", d.Why)
		}
	}
	a.writeLeaks(&p)
	return p.String()
}

func (a *Advice) writeNothing(p *page) {
	var helped []string
	t := figuresTable("collector")
	for c, f := range a.Before {
		if t.Add(f.cells(f.Collector)...); a.someHintGains(c) {
			helped = append(helped, f.Collector)
		}
	}
	switch {
	case !slices.ContainsFunc(a.Before, func(f Figures) bool { return f.Status == sim.OK }):
		p.heading("No run finishes, and no hint mends that, so nothing is proposed.")
	case len(a.Dropped) == 0 && a.Notes != nil:
		p.heading("There is no hint to try, so nothing is proposed.")
		return
	case helped == nil:
		p.heading("No hint gains 5%% under any of these collectors, so nothing is proposed.")
	default:
		p.heading("Nothing is proposed. A hint gains 5%% under %s, but not under all of these collectors together, or not on other seeds. "+
			"For one collector alone, use -c.", strings.Join(helped, ", "))
	}
	p.WriteString("\n" + t.String())
}

func (a *Advice) someHintGains(c int) bool {
	return slices.ContainsFunc(slices.Concat(a.Proposals, a.Dropped), func(p Proposal) bool { return p.Alone[c].gain(a.Before[c], a.Before[c]) >= worthwhile })
}

func (p Proposal) verb() string {
	if p.Remove {
		return "remove " + p.Hint + " from"
	}
	return "add " + p.Hint + " to"
}

func (p Proposal) brief() string {
	if more := len(p.Sites) - 1; more > 0 {
		return fmt.Sprintf("%s and %d more", p.Sites[0].label(), more)
	}
	return p.Sites[0].label()
}

// label leaves out the class where the site's name starts with it, as a scenario's own names do.
func (s Site) label() string {
	if s.Name == "" || strings.HasPrefix(s.Name, s.Class+"@") {
		return cmp.Or(s.Name, s.Class)
	}
	return s.Class + " at " + s.Name
}

// String names the site, after its FILE:LINE if that is known.
func (s Site) String() string {
	if s.File == "" {
		return s.label()
	}
	return input.Position{File: s.File, Line: s.Line}.String() + ": " + s.label()
}

func (a *Advice) writeProposals(p *page) {
	p.heading("Proposed, best first:")
	for i, proposal := range a.Proposals {
		p.say("     ", "%3d. %s: %s.", i+1, proposal.title(), proposal.Why)
		for _, at := range proposal.Sites[:min(len(proposal.Sites), sitesShown)] {
			p.say("         ", "       %v", at)
		}
		if more := len(proposal.Sites) - sitesShown; more > 0 {
			p.say("", "       and %d more", more)
		}
	}
}

func (p Proposal) title() string {
	if p.Remove {
		return "remove " + p.Hint
	}
	return p.Hint
}

func figuresTable(first string) *texttable.Table {
	return texttable.New(first, ">all pauses", ">longest", ">GC time", ">peak used", "")
}

func (a *Advice) writeCollector(p *page, c int) {
	before, after := a.Before[c], a.After[c]
	t := figuresTable(before.Collector)
	t.Add(before.cells("  as it is")...)
	order := make([]int, len(a.Proposals))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(a.Proposals[i].Alone[c].cost(), a.Proposals[j].Alone[c].cost()) })
	for _, i := range order {
		t.Add(a.Proposals[i].Alone[c].changes(fmt.Sprintf("  %d. %s", i+1, a.Proposals[i].title()), before)...)
	}
	if len(order) > 1 {
		t.Add(after.changes("  together", before)...)
	}
	t.Add(after.cells("  as advised")...)
	p.WriteString("\n" + t.String())
	if after.gain(before, before) >= worthwhile {
		return
	}
	if !a.someHintGains(c) {
		p.say("  ", "  No hint gains 5%% under %s.", before.Collector)
	}
	if len(a.Before) > 1 && (a.someHintGains(c) || after.cost() > before.cost()+noticeable) {
		p.say("  ", "  This advice suits the other collectors: for this one, use -c %s.", before.Collector)
	}
}

func (f Figures) remark() string {
	switch {
	case f.Unsound:
		return "unsound"
	case f.Stalls > 0:
		return "stalls: " + strconv.FormatInt(f.Stalls, 10)
	}
	return ""
}

func (f Figures) cells(name string) []string {
	if f.Status != sim.OK {
		return []string{name, string(f.Status)}
	}
	return []string{name, f.PauseTotal.String(), f.PauseMax.String(), f.GC.String(), f.Used.String(), f.remark()}
}

// changes gives the figures as changes from another run's, if both finished.
func (f Figures) changes(name string, from Figures) []string {
	if f.Status != sim.OK || from.Status != sim.OK {
		return f.cells(name)
	}
	return []string{name, percent(f.PauseTotal, from.PauseTotal), percent(f.PauseMax, from.PauseMax), percent(f.GC, from.GC), percent(f.Used, from.Used), f.remark()}
}

func percent[T interface {
	~int64
	fmt.Stringer
}](now, before T) string {
	switch {
	case now == before:
		return "0%"
	case before == 0:
		return "+" + now.String()
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(now-before)/float64(before))
}

func (a *Advice) writeConfirmations(p *page) {
	if len(a.Refuted) > 0 {
		p.heading("True of this seed, but not of others, so not proposed:")
	}
	var shown []string
	for _, r := range a.Refuted {
		if what := r.Hint + " on " + (Site{Class: r.Class, Name: r.Site}).label(); !slices.Contains(shown, what) && len(shown) < sitesShown {
			shown = append(shown, what)
			p.say("    ", "  %s, with seed %d: %s.", what, r.Seed, r.Detail)
		}
	}
	if len(a.Confirmations) == 0 || len(a.Proposals) == 0 {
		return
	}
	p.heading("Confirmed on seeds that it did not learn from, where no added hint is false:")
	t := figuresTable("")
	for c := range a.Before {
		for _, on := range a.Confirmations {
			t.Add(on.After[c].changes(fmt.Sprintf("  %s, seed %d", on.After[c].Collector, on.Seed), on.Before[c])...)
		}
	}
	p.WriteString(t.String())
}

func (a *Advice) writeLeaks(p *page) {
	if len(a.Leaks) > 0 {
		p.heading("Likely leaks, still growing when the trace ends:")
	}
	for _, l := range a.Leaks[:min(len(a.Leaks), mostPaths)] {
		p.say("    ", "  %v: %d objects, %v.", l.Site, l.Objects, l.Bytes)
		if l.Path != nil {
			p.say("      ", "    Path to object %d: %s", l.Example, strings.Join(l.Path, " -> "))
		}
	}
	if more := len(a.Leaks) - mostPaths; more > 0 {
		p.say("", "  and %d smaller ones", more)
	}
}
