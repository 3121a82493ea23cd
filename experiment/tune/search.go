package tune

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// roundSize is fixed, not the number of cores, so that the answer is the same anywhere.
	roundSize = 4
	// attempts bounds the draws for one new point near the good ones.
	attempts = 200
	// decline is the share by which a smaller heap must do worse to show a trend.
	decline = 0.005
	// progress is the least share of the goal that makes a search worth going on with.
	progress = 0.001
)

// A search chooses what to try next. It knows nothing of replays.
type search struct {
	*space
	goal   Goal
	budget int // of trials
	// patience, if not 0, ends the search once the best is near the ideal, and so many trials in a row have made no progress.
	patience int
	random   *rand.Rand
	// admit returns a trial for a point, or nil if it was seen before or its options are refused.
	admit func(point) *Trial

	trials  []*Trial // best first
	tried   map[[3]int]int
	settled bool // it ended for want of progress
}

// run calls measure with each round of trials, which it must score.
func (s *search) run(measure func([]*Trial) error) error {
	s.tried = map[[3]int]int{}
	var mark *Trial // the best at the latest progress
	for round, stale := s.opening(), 0; len(round) > 0; round = s.next() {
		if err := measure(round); err != nil {
			return err
		}
		s.trials = append(s.trials, round...)
		slices.SortStableFunc(s.trials, s.goal.compare)
		if stale += len(round); mark == nil || !s.goal.nearsIdeal(mark) || s.goal.gains(mark, s.trials[0], progress) {
			mark, stale = s.trials[0], 0
		}
		if s.settled = s.patience > 0 && stale >= s.patience && len(s.trials) < s.budget; s.settled {
			break
		}
	}
	return nil
}

func (s *search) add(round []*Trial, p point) []*Trial {
	if len(s.trials)+len(round) == s.budget {
		return round
	}
	t := s.admit(p)
	if t == nil {
		return round
	}
	t.point = p
	for k, v := range p.values {
		s.tried[[3]int{p.family, k, v}]++
	}
	return append(round, t)
}

// opening tries each collector as it comes, in a large heap and a middling one.
// Far above the heap that the program turns over, runs would only be too short.
func (s *search) opening() (round []*Trial) {
	large, middling := len(s.heaps)-1, len(s.heaps)/2
	if s.steady > 0 {
		large, middling = min(large, s.largestWithin(2*s.steady)), min(middling, s.largestWithin(s.steady))
	}
	for _, h := range []int{large, middling} {
		for i, f := range s.families {
			round = s.add(round, point{i, h, make([]int, len(f.knobs))})
		}
	}
	if round == nil {
		return s.next()
	}
	return round
}

// next returns a round near the best trials. If nothing will finish within the
// limit on the heap, it starts again beyond that, to find the nearest miss.
func (s *search) next() []*Trial {
	stuck := len(s.beyond) > 0 && (len(s.trials) == 0 || s.trials[0].Problem != "" && !s.trials[0].TooShort)
	if !stuck || 2*len(s.trials) < s.budget {
		if round := s.explore(); round != nil || !stuck {
			return round
		}
	}
	s.heaps, s.beyond = append(s.heaps, s.beyond...), nil
	return s.opening()
}

func (s *search) explore() (round []*Trial) {
	for try := 0; try < attempts*roundSize && len(round) < roundSize && len(s.trials) > 0; try++ {
		if p := s.propose(try / (attempts / 4)); !s.pastDecline(p) {
			round = s.add(round, p)
		}
	}
	if round != nil {
		return round
	}
	// Nothing new lies near, so the space is small: finish it.
	for p := range s.points {
		if round = s.add(round, p); len(round) == roundSize || len(round)+len(s.trials) == s.budget {
			break
		}
	}
	return round
}

// pastDecline reports that a point's options have done clearly worse as the heap shrank towards its own.
// It is likely to be worse again, and a run in a tight heap can take ten times as long as another.
func (s *search) pastDecline(p point) bool {
	var best *Trial
	for _, t := range s.trials {
		switch q := t.point; {
		case q.family != p.family || q.heap <= p.heap || !slices.Equal(q.values, p.values):
		case best == nil:
			best = t
		case q.heap < best.point.heap && s.goal.gains(t, best, decline):
			return true
		}
	}
	return false
}

// propose changes one of the better trials of one of the better families. The
// field narrows as the budget is spent. Reach widens it, when all that is near is known.
func (s *search) propose(reach int) point {
	byFamily := make([][]*Trial, len(s.families))
	var ranking []int
	for _, t := range s.trials {
		f := t.point.family
		if byFamily[f] == nil {
			ranking = append(ranking, f)
		}
		byFamily[f] = append(byFamily[f], t)
	}
	left := 1 - float64(len(s.trials))/float64(s.budget)
	width := min(len(ranking), 1+reach+int(math.Round(float64(len(ranking))*left*left+left)))
	kin := byFamily[s.pickFamily(ranking[:width])]
	parent := kin[s.random.IntN(min(len(kin), 1+reach))]
	// A smaller heap is won by the options that come nearest to the limits there.
	ceiling := len(s.heaps)
	if best := s.trials[0]; s.goal.seeksSmallHeap() && best.Meets() && best.point.heap > 0 {
		ceiling = best.point.heap
		if i := slices.IndexFunc(kin, func(t *Trial) bool { return t.point.heap < ceiling && t.Problem == "" }); i >= 0 && s.random.IntN(2) == 0 {
			parent = kin[i]
		}
	}
	p := s.change(parent.point, kin, reach)
	if parent.TooShort && s.random.IntN(2) == 0 {
		p.heap = max(0, parent.point.heap-s.stride(parent.point.heap/2))
	}
	if p.heap >= ceiling || ceiling < len(s.heaps) && p.heap != parent.point.heap {
		p.heap = max(0, ceiling-s.stride(ceiling/2))
	}
	return p
}

// pickFamily favours the leaders, and those with more values still untried.
func (s *search) pickFamily(ranking []int) int {
	chosen, total := 0, 0.0
	for rank, f := range ranking {
		weight := 2.0
		for k, knob := range s.families[f].knobs {
			for v := range knob.values {
				if s.tried[[3]int{f, k, v}] == 0 {
					weight++
				}
			}
		}
		weight /= math.Sqrt(float64(1 + rank))
		if total += weight; s.random.Float64()*total < weight {
			chosen = f
		}
	}
	return chosen
}

// stride is a distance along the heaps, as likely to be short as long.
func (s *search) stride(most int) int { return 1 << s.random.IntN(bits.Len(uint(max(most, 1)))) }

func (s *search) change(p point, kin []*Trial, reach int) point {
	knobs := s.families[p.family].knobs
	switch move := s.random.IntN(8); {
	case move < 2 || len(knobs) == 0:
		p.heap = min(max(p.heap+s.stride(len(s.heaps)/2)*(2*s.random.IntN(2)-1), 0), len(s.heaps)-1)
	case move < 3: // gains that were found side by side may add up
		other := kin[s.random.IntN(min(len(kin), 4))].point
		for k, v := range other.values {
			if v != 0 && (p.values[k] == 0 || s.random.IntN(2) == 0) {
				p = p.withValue(k, v)
			}
		}
	default:
		for range 1 + reach/2 {
			k := s.random.IntN(len(knobs))
			order := s.random.Perm(len(knobs[k].values))
			if s.random.IntN(3) > 0 {
				slices.SortStableFunc(order, func(a, b int) int {
					return cmp.Compare(s.tried[[3]int{p.family, k, a}], s.tried[[3]int{p.family, k, b}])
				})
			}
			p = p.withValue(k, order[0])
		}
	}
	return p
}
