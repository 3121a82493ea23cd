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
		c.verdict = "adds nothing to the better ones"
		if _, err := s.consider(ctx, s.with(c), s.pays); err != nil {
			return err
		}
	}
	return nil
}

// chooseByKind tries each hint at all of its sites, as one candidate. Some pay
// only so: an immortal that refers to mortals must be scanned at each collection.
func (s *search) chooseByKind(ctx context.Context) error {
	for _, hint := range []object.Hints{object.Immortal, object.Tardy, object.Keystone} {
		isPart := func(c *candidate) bool { return c.kind == kind{hint: hint} }
		whole, parts, missing := &candidate{kind: kind{hint: hint}}, 0, false
		for _, c := range s.byWeight {
			if isPart(c) {
				whole.sites, whole.tail, whole.why = append(whole.sites, c.sites...), c.tail, c.why
				parts, missing = parts+1, missing || !slices.Contains(s.chosen, c)
			}
		}
		if parts < 2 || !missing {
			continue
		}
		taken, err := s.consider(ctx, append(slices.DeleteFunc(s.with(), isPart), whole), s.pays)
		if taken {
			s.ranked, err = append(slices.DeleteFunc(s.ranked, isPart), whole), s.measure(ctx, whole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shorten cuts the tails that the advice can do without.
func (s *search) shorten(ctx context.Context) error {
	for i, c := range s.chosen {
		if c.tail == 0 {
			continue
		}
		short, together := *c, s.with()
		short.sites, together[i] = c.sites[:len(c.sites)-c.tail], &short
		taken, err := s.consider(ctx, together, s.costsNothing)
		if taken {
			s.ranked[slices.Index(s.ranked, c)], err = &short, s.measure(ctx, &short)
		}
		if err != nil {
			return err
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
