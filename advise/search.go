package advise

import (
	"cmp"
	"context"
	"slices"
)

const (
	// Worthwhile is the gain that advice must bring under some collector.
	Worthwhile = 0.05
	// noticeable is what one proposal must add to that.
	noticeable = 0.01
)

// An outcome is the result of one search.
type outcome struct {
	ranked        []*candidate // all, best first
	chosen        []*candidate
	before, after *trial
}

// search makes at most two trials for each candidate, and one more for each kind.
func search(ctx context.Context, l *lab, s *survey, before *trial) (*outcome, error) {
	o := &outcome{ranked: s.candidates(), before: before, after: before}
	err := l.runner.Each(ctx, len(o.ranked), func(ctx context.Context, i int) (err error) {
		o.ranked[i].alone, err = l.try(ctx, before, s.rules(o.ranked[i:i+1]))
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(o.ranked, func(a, b *candidate) int { return cmp.Compare(cost(a.alone.figures), cost(b.alone.figures)) })
	var kinds []kind
	for _, c := range o.ranked {
		if !slices.Contains(kinds, c.kind) {
			kinds = append(kinds, c.kind)
		}
		if c.verdict = o.judge(before, c.alone); c.verdict != "" {
			continue
		}
		if err := o.extend(ctx, l, s, c); err != nil {
			return nil, err
		}
	}
	// Some hints pay only together: on a holder and what it holds, or on two resources.
	for _, k := range kinds {
		rest := slices.DeleteFunc(slices.Clone(o.ranked), func(c *candidate) bool { return c.kind != k || slices.Contains(o.chosen, c) })
		if len(rest) == 0 || len(rest) == 1 && !slices.ContainsFunc(o.chosen, func(c *candidate) bool { return c.kind == k }) {
			continue
		}
		if err := o.extend(ctx, l, s, rest...); err != nil {
			return nil, err
		}
	}
	if o.mostGain(before, o.after) < Worthwhile {
		o.abandon("gains under 5%")
	}
	return o, nil
}

// extend chooses more candidates, if they pay beside those that are chosen already.
func (o *outcome) extend(ctx context.Context, l *lab, s *survey, more ...*candidate) error {
	together := slices.Concat(o.chosen, more)
	t, err := l.try(ctx, o.before, s.rules(together))
	if err != nil {
		return err
	}
	verdict := "is false beside the other hints"
	if s.falsehoods(merge(together), t.audit) == nil {
		if o.judge(o.after, t) == "" {
			o.chosen, o.after = together, t
			return nil
		}
		verdict = "adds nothing to the better ones"
	}
	for _, c := range more {
		c.verdict = cmp.Or(c.verdict, verdict)
	}
	return nil
}

// judge says why a step from one trial to another does not pay, or nothing if it does.
func (o *outcome) judge(from, to *trial) string {
	switch loss := cost(to.figures) - cost(from.figures); {
	case loss > unsoundCost/2:
		return "makes a run fail"
	case loss > noticeable:
		return "costs more than it saves"
	case loss >= 0 || o.mostGain(from, to) < noticeable:
		return "gains next to nothing"
	}
	return ""
}

func (o *outcome) mostGain(from, to *trial) (most float64) {
	for i, f := range to.figures {
		most = max(most, f.gain(from.figures[i], o.before.figures[i]))
	}
	return most
}

func (o *outcome) abandon(verdict string) {
	for _, c := range o.chosen {
		c.verdict = verdict
	}
	o.chosen, o.after = nil, o.before
}
