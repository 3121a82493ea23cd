// Package advise proposes hints for a workload, and measures what they are worth.
//
//  1. Survey one trace, for the sites at which each hint would be true.
//  2. Group those into a few proposals, however many sites there are.
//  3. Replay each proposal alone, and then combine those that pay, best first.
//  4. Check the combination on seeds that had no part in choosing it. A hint
//     that is false there is struck out, and the search runs again.
//
// Every figure comes from a replay with the very rules that the advice ends in.
package advise

import (
	"context"
	"errors"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/sim"
)

// DefaultSeeds is one seed to learn from, and two to confirm on.
const DefaultSeeds = 3

// Advice is the hints to write, and the evidence. Each list of Figures has one
// entry for each collector, in the grid's order.
type Advice struct {
	experiment.Subject
	// Proposals are those that pay, best first, and Dropped the others.
	Proposals []Proposal `json:"proposals"`
	Dropped   []Proposal `json:"dropped"`
	// Before is the workload as it is, and After with all the Proposals.
	Before []Figures `json:"before"`
	After  []Figures `json:"after"`
	// Confirmations is empty if there is no other seed, or a seed changes nothing.
	Confirmations []Confirmation `json:"confirmations"`
	// Refuted lists hints that were true of the first seed, and false of another.
	Refuted []Refutation `json:"refuted,omitempty"`
	Leaks   []Leak       `json:"leaks"`
	Replays int          `json:"replays"`
	// Notes say what the workload cannot show.
	Notes []string `json:"notes,omitempty"`

	// Hints turns the bare workload into the one that After measures.
	Hints *hintfile.File `json:"-"`
	// Failed holds the runs in which a collector broke the rules.
	Failed []experiment.Run `json:"-"`
}

// A Proposal adds one hint at some sites, or removes it.
type Proposal struct {
	Hint   string    `json:"hint"`
	Remove bool      `json:"remove"`
	Sites  []Site    `json:"sites"` // weightiest first
	Why    string    `json:"why"`
	Alone  []Figures `json:"alone"`
	// False says that the hint to remove is false of some objects.
	False bool `json:"false,omitempty"`
	// Verdict says why it was dropped.
	Verdict string `json:"dropped_because,omitempty"`
}

// A Site is where objects of one class are allocated.
type Site struct {
	Class string `json:"class"`
	Name  string `json:"site,omitempty"`
	// File and Line are known for a scenario.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// A Confirmation measures the advice on a seed that it was not learnt from.
type Confirmation struct {
	Seed   int64     `json:"seed"`
	Before []Figures `json:"before"`
	After  []Figures `json:"after"`
}

// A Refutation is a hint that one seed showed to be false.
type Refutation struct {
	Seed int64 `json:"seed"`
	experiment.Audit
}

// Workload advises on the grid's one workload, under all of its collectors, in
// its one heap. The first seed is learnt from, and the others confirm. The
// grid's Hints are laid over the workload first, and its ignored ones stripped.
//
// The runner's Progress hears how many replays are done, of a total that grows as more are called for.
func Workload(ctx context.Context, r *experiment.Runner, g experiment.Grid) (*Advice, error) {
	l, err := newLab(r, g)
	if err != nil {
		return nil, err
	}
	var before *trial
	var s *survey
	err = l.runner.Each(ctx, 2, func(ctx context.Context, job int) (err error) {
		if job == 0 {
			before, err = l.baseline(ctx, l.recipe.Seed)
		} else {
			s, err = newSurvey(ctx, l.runner, l.recipe)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.starved = slices.ContainsFunc(before.figures, func(f Figures) bool { return f.Stalls > 0 || f.Status == sim.Deadlock })
	a := &Advice{Subject: l.subject, Before: before.figures, Leaks: s.leaks, Notes: s.notes}
	for round, settled := 0, false; !settled; round++ {
		found := &search{lab: l, survey: s, before: before}
		if err := found.run(ctx); err != nil {
			return nil, err
		}
		refuted, err := a.confirm(ctx, l, s, found)
		if err != nil {
			return nil, err
		}
		s.strike(refuted, round)
		a.Refuted, settled = append(a.Refuted, refuted...), refuted == nil
		a.adopt(l, s, found)
	}
	a.Replays, a.Failed = l.replays, l.failures()
	return a, nil
}

// confirm tries a search's choice on fresh seeds. It returns the hints that were false
// there; if there were none, but it does not pay there, it abandons the choice.
func (a *Advice) confirm(ctx context.Context, l *lab, s *survey, o *search) (refuted []Refutation, err error) {
	a.Confirmations = []Confirmation{}
	if len(o.chosen) == 0 {
		return nil, nil
	}
	seeds, wanted := l.freshSeeds(), merge(o.chosen)
	l.expect(2 * len(seeds))
	pairs := make([][2]*trial, len(seeds))
	err = l.runner.Each(ctx, len(seeds), func(ctx context.Context, i int) (err error) {
		if pairs[i][0], err = l.baseline(ctx, seeds[i]); err == nil {
			pairs[i][1], err = l.try(ctx, pairs[i][0], s.rules(o.chosen))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	saved := 0.0
	for i, pair := range pairs {
		for _, row := range s.falsehoods(wanted, pair[1].audit) {
			refuted = append(refuted, Refutation{seeds[i], row})
		}
		a.Confirmations = append(a.Confirmations, Confirmation{seeds[i], pair[0].figures, pair[1].figures})
		saved += cost(pair[0].figures) - cost(pair[1].figures)
	}
	if refuted == nil && len(seeds) > 0 && saved <= 0 && slices.ContainsFunc(o.chosen, func(c *candidate) bool { return !c.untrue }) {
		o.abandon("it pays on this seed, but not on others")
	}
	return refuted, nil
}

func (a *Advice) adopt(l *lab, s *survey, o *search) {
	a.Proposals, a.Dropped, a.After = []Proposal{}, []Proposal{}, o.after.figures
	for _, c := range o.ranked {
		p := Proposal{Hint: c.hint.String(), Remove: c.remove, False: c.untrue, Why: c.why, Alone: c.alone.figures}
		for _, at := range c.sites {
			p.Sites = append(p.Sites, at.Site)
		}
		if slices.Contains(o.chosen, c) {
			a.Proposals = append(a.Proposals, p)
		} else {
			p.Verdict = c.verdict
			a.Dropped = append(a.Dropped, p)
		}
	}
	a.Hints = l.over(s.rules(o.chosen))
}

func checkGrid(g *experiment.Grid) error {
	if err := g.Check(); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(g.Flips, func(share float64) bool { return share != 0 }):
		return errors.New("advice cannot be true of hints that are flipped at random; give --flip-hints to run, with --hints")
	case g.Runs() != float64(max(g.Seeds, 1)*len(g.Collectors)):
		return errors.New("advice is for one workload in one heap: give --heap, --set and --ignore-hints one value each")
	}
	return nil
}
