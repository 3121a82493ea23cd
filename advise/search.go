package advise

import (
	"cmp"
	"context"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

const (
	// worthwhile is the gain that advice must bring under some collector.
	worthwhile = 0.05
	// noticeable is what one proposal must add to that.
	noticeable = 0.01
)

// A search chooses among the candidates. It makes a few trials for each.
type search struct {
	lab    *lab
	survey *survey

	byWeight      []*candidate // as the survey gave them
	ranked        []*candidate // all, best first
	chosen        []*candidate
	before, after *trial
}

func (s *search) run(ctx context.Context) error {
	s.byWeight = s.survey.candidates()
	s.ranked, s.after = slices.Clone(s.byWeight), s.before
	s.lab.expect(len(s.ranked))
	err := s.lab.runner.Each(ctx, len(s.ranked), func(ctx context.Context, i int) error { return s.measure(ctx, s.ranked[i]) })
	if err != nil {
		return err
	}
	s.rank()
	for _, step := range []func(context.Context) error{s.chooseSingly, s.chooseByKind, s.shorten} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if s.mostGain(s.before, s.after) < worthwhile {
		s.abandon("gains under 5%")
	}
	s.rank()
	return s.mend(ctx)
}

func (s *search) measure(ctx context.Context, c *candidate) (err error) {
	c.alone, err = s.lab.try(ctx, s.before, s.survey.rules([]*candidate{c}))
	return err
}

func (s *search) rank() {
	slices.SortStableFunc(s.ranked, func(a, b *candidate) int { return cmp.Compare(cost(a.alone.figures), cost(b.alone.figures)) })
}

// consider makes some candidates the chosen ones, if all that they add is true and their trial passes a test.
func (s *search) consider(ctx context.Context, together []*candidate, passes func(*trial) bool) (bool, error) {
	t, err := s.lab.try(ctx, s.before, s.survey.rules(together))
	if err != nil || !passes(t) || s.survey.falsehoods(merge(together), t.audit) != nil {
		return false, err
	}
	s.chosen, s.after = together, t
	return true, nil
}

func (s *search) pays(t *trial) bool { return s.judge(s.after, t) == "" }

func (s *search) costsNothing(t *trial) bool {
	return cost(t.figures) <= cost(s.after.figures)+noticeable
}

func (s *search) with(more ...*candidate) []*candidate { return slices.Concat(s.chosen, more) }

// chooseSingly takes each candidate that pays alone, if it also pays beside the better ones.
func (s *search) chooseSingly(ctx context.Context) error {
	for _, c := range s.ranked {
		if c.verdict = s.judge(s.before, c.alone); c.verdict != "" {
			continue
		}
		if c.kind == (kind{object.Timely, true}) && s.mostGain(s.before, c.alone) < worthwhile {
			c.verdict = "gains too little to give up a guarantee"
			continue
		}
		c.verdict = "adds nothing to the better ones"
		if _, err := s.consider(ctx, s.with(c), s.pays); err != nil {
			return err
		}
	}
	return nil
}

// chooseByKind tries each hint at all of its sites, as one candidate beside the chosen ones. Some pay
// only so: light sites may gain only once the heavy ones have hints, and an immortal that refers to mortals
// must be scanned at each collection. For that reason, it may be best to make the would-be immortals tardy too.
func (s *search) chooseByKind(ctx context.Context) error {
	for _, hints := range []object.Hints{object.Immortal, object.Tardy, object.Keystone, object.Immortal | object.Tardy} {
		isPart := func(c *candidate) bool { return !c.remove && c.hint&hints != 0 }
		var whole candidate
		var found object.Hints
		missing := false
		for _, c := range s.byWeight {
			if isPart(c) {
				whole = candidate{kind: c.kind, why: c.why, sites: append(whole.sites, c.sites...), tail: c.tail}
				found, missing = found|c.hint, missing || !slices.Contains(s.chosen, c)
			}
		}
		if found != hints || len(whole.sites) < 2 || !missing {
			continue
		}
		taken, err := s.consider(ctx, append(slices.DeleteFunc(s.with(), isPart), &whole), s.pays)
		if taken {
			s.ranked, err = append(slices.DeleteFunc(s.ranked, isPart), &whole), s.measure(ctx, &whole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shorten cuts as much of each tail as the advice can do without.
func (s *search) shorten(ctx context.Context) error {
	const growth = 4
	bound := cost(s.after.figures) + noticeable
	for i, c := range s.chosen {
		// To be rid of hundreds of rules is worth a part of the gain.
		rules := len(s.survey.rules(s.chosen))
		if rules > mostUnits {
			bound = max(bound, cost(s.after.figures)+min(cost(s.before.figures)-cost(s.after.figures), 1)/4)
		}
		for n, taken := len(c.sites)-c.tail, false; n < len(c.sites) && !taken; n *= growth {
			short, together := *c, s.with()
			if short.sites, together[i] = c.sites[:n], &short; len(s.survey.rules(together)) >= rules {
				break
			}
			var err error
			if taken, err = s.consider(ctx, together, func(t *trial) bool { return cost(t.figures) <= bound }); taken {
				s.ranked[slices.Index(s.ranked, c)], err = &short, s.measure(ctx, &short)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// mend also removes each false hint whose removal gains nothing, if it costs nothing either.
func (s *search) mend(ctx context.Context) error {
	for _, c := range s.ranked {
		if c.untrue && !slices.Contains(s.chosen, c) {
			if _, err := s.consider(ctx, s.with(c), s.costsNothing); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge says why a step from one trial to another does not pay, or nothing if it does.
func (s *search) judge(from, to *trial) string {
	switch loss := cost(to.figures) - cost(from.figures); {
	case loss > unsoundCost/2:
		return "makes a run fail"
	case loss > noticeable:
		return "costs more than it saves"
	case loss >= 0 || s.mostGain(from, to) < noticeable:
		return "gains next to nothing"
	}
	return ""
}

func (s *search) mostGain(from, to *trial) (most float64) {
	for i, f := range to.figures {
		most = max(most, f.gain(from.figures[i], s.before.figures[i]))
	}
	return most
}

func (s *search) abandon(verdict string) {
	for _, c := range s.chosen {
		c.verdict = verdict
	}
	s.chosen, s.after = nil, s.before
}
