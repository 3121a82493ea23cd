package gclog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gcsim-project/gcsim/object"
)

// Settings replay a workload as the logged program ran.
type Settings struct {
	// Collector is as -c takes it. It is empty if the log does not say, or gcsim has no such collector.
	Collector string
	Heap      object.Bytes
	// Cores is 0 if the log does not say.
	Cores int
	// Notes say where the replay must differ from the real run.
	Notes []string
}

// Settings works out the flags that the program ran with, as far as its collections show them.
func (l *Log) Settings() Settings {
	s := Settings{Collector: l.Collector, Cores: l.Cores}
	if l.Collector == "go" {
		l.goSettings(&s)
		return s
	}
	var least, most object.Bytes = math.MaxInt64, object.MiB
	for _, c := range l.Collections {
		least, most = min(least, c.Capacity), max(most, c.Capacity, c.After)
	}
	switch l.Collector {
	case "serial", "parallel", "":
		l.divideHeap(&s, least, most)
	case "g1":
		l.regionSettings(&s, least, most)
	case "shenandoah", "zgc":
		s.Heap = cmp.Or(l.MaxHeap, l.typicalCapacity())
	default:
		s.Collector, s.Heap = "", most
	}
	if l.Generational {
		s.Notes = append(s.Notes, fmt.Sprintf("The log is of a generational %s, and gcsim's has one generation.", l.Collector))
	}
	return s
}

// typicalCapacity serves ZGC, which gives its heap only through percentages. The largest are the most exact.
func (l *Log) typicalCapacity() object.Bytes {
	fullest := slices.MaxFunc(l.Collections, func(a, b Collection) int { return cmp.Compare(a.After, b.After) })
	return roundUp(max(fullest.Capacity, fullest.Before), 2*object.MiB)
}

func roundUp(n, grain object.Bytes) object.Bytes { return max((n+grain-1)/grain, 1) * grain }

// Eden returns the mean allocation that led to a young collection, or 0 if there was none.
func (l *Log) Eden() object.Bytes {
	var sum, n, before object.Bytes
	for i, c := range l.Collections {
		if c.Kind == Concurrent {
			continue
		}
		if (c.Kind == Young || c.Kind == Mixed) && !c.Requested() && (i > 0 || l.Whole) {
			sum, n = sum+c.Allocated-before, n+1
		}
		before = c.Allocated
	}
	return sum / max(n, 1)
}

const resizedNote = "The JVM resized its heap, from %s to %s, and gcsim's is fixed: the replay has the largest size, and a young generation of the mean size."

// divideHeap serves Serial and Parallel, whose logged capacity leaves out a survivor space.
func (l *Log) divideHeap(s *Settings, least, most object.Bytes) {
	eden, ratio := l.Eden(), object.Bytes(8)
	i := slices.IndexFunc(l.Collections, func(c Collection) bool { return c.Kind == Young && c.Generations != nil && c.Generations.Survivor > 0 })
	if i >= 0 && l.Collector != "parallel" {
		// The JVM rounds a survivor space down and gives eden the rest, so several ratios may explain small ones.
		const grain = 64 * object.KiB
		if g := l.Collections[i].Generations; (g.Eden+2*g.Survivor)/(ratio+2)/grain*grain != g.Survivor {
			ratio = max(g.Eden/g.Survivor, 1)
		}
	}
	// Parallel's survivor spaces vary, up to a ninth of the heap.
	fixed := most-least <= object.MiB || l.Collector == "parallel" && least > most*5/6
	if l.InitialHeap > 0 {
		fixed = l.InitialHeap == l.MaxHeap
	}
	survivor := eden / ratio
	if l.Collector == "parallel" && fixed && l.Whole {
		survivor = most / 23 // as it starts: an eighth of a third of the heap
		most = l.Collections[0].Capacity
	}
	s.Heap = roundUp(most+survivor-object.MiB/2, 2*object.MiB)
	if l.MaxHeap > 0 && (l.InitialHeap == l.MaxHeap || s.Heap > l.MaxHeap*9/10) {
		s.Heap = l.MaxHeap
	}
	if l.Collector == "" {
		return
	}
	young, usual := eden/ratio*(ratio+2), s.Heap/3
	switch {
	case eden == 0:
	case l.Collector == "parallel" && fixed:
		// The first collection comes before any resizing, with eden at three quarters of the young generation.
		if first := l.Collections[0]; l.Whole && first.Cause == "Allocation Failure" && differs(first.Before*4/3, usual, 0.15) {
			s.Collector += ":young=" + wholeKiB(min(first.Before*4/3, s.Heap*9/10))
		}
	case l.Collector == "parallel":
		s.Collector += ":adaptive=false:survivor-ratio=8:young=" + wholeKiB(min(young, s.Heap*9/10))
	default:
		if i >= 0 && fixed {
			young = l.Collections[i].Generations.Eden + 2*l.Collections[i].Generations.Survivor
		}
		if differs(young, usual, 0.04) {
			s.Heap = max(s.Heap, roundUp(young+object.MiB, 2*object.MiB))
			s.Collector += ":young=" + wholeKiB(young)
		}
		if ratio != 8 {
			s.Collector += ":survivor-ratio=" + strconv.FormatInt(int64(ratio), 10)
		}
	}
	if l.Collector == "parallel" && l.Whole && fixed {
		s.Collector += ":warm=false"
	}
	if !fixed {
		s.Notes = append(s.Notes, fmt.Sprintf(resizedNote, least, most))
	}
}

func differs(a, b object.Bytes, share float64) bool { return math.Abs(float64(a-b)) > share*float64(b) }

func wholeKiB(n object.Bytes) string { return roundUp(n, 64*object.KiB).Exact() }

func (l *Log) regionSettings(s *Settings, least, most object.Bytes) {
	s.Heap = most
	usual := object.MiB
	for usual < 32*object.MiB && usual*2048 < s.Heap {
		usual *= 2
	}
	if l.Region > 0 && l.Region != usual && l.Region*8 <= s.Heap {
		s.Collector += ":region=" + l.Region.Exact()
	}
	if l.Whole {
		s.Collector += ":warm=false"
	}
	if least == most {
		return
	}
	// A heap that has not been given room grows only as far as G1 wants eden to be.
	if percent := int64(roundUp(l.Eden()*102, s.Heap) / s.Heap); percent < 60 {
		s.Collector += fmt.Sprintf(":min-young=%d:max-young=%d", min(percent, 5), percent)
	}
	s.Notes = append(s.Notes, fmt.Sprintf(resizedNote, least, most))
}

// goSettings finds the GOGC that explains the most goals, and a memory limit if goals stop short of what that gives.
func (l *Log) goSettings(s *Settings) {
	var highest, fullest object.Bytes
	for _, c := range l.Collections {
		highest, fullest = max(highest, c.Goal), max(fullest, c.Before)
	}
	// Round values come first, and so win ties.
	candidates := []int{100, 200, 50, 400, 300, 800, 150, 25, 75, 10, 20}
	for _, step := range []int{100, 50, 10, 5} {
		for gogc := step; gogc <= 100*step; gogc += step {
			candidates = append(candidates, gogc)
		}
	}
	best, bestScore, bestCapped := 0, math.MinInt, 0
	for _, gogc := range candidates {
		if score, capped := l.explains(gogc, highest); score > bestScore {
			best, bestScore, bestCapped = gogc, score, capped
		}
	}
	limited := bestCapped > len(l.Collections)/5
	if highest == 0 || limited && bestScore <= 1 && (best > 400 || !l.Whole) {
		s.Collector += ":gogc=off"
	} else {
		s.Collector += ":gogc=" + strconv.Itoa(best)
	}
	if limited && highest > 0 {
		s.Collector += ":limit=" + roundUp(highest*100/97, object.MiB).Exact()
		s.Notes = append(s.Notes, fmt.Sprintf("The goal stops at %s, as under GOMEMLIMIT.", highest))
	}
	s.Heap = roundUp(4*max(highest, fullest), 64*object.MiB) // Go has no hard limit
}

// explains scores a GOGC: one for each goal that it gives, within the log's rounding, and minus one
// for each that it cannot. It also counts those that are lower, but near the highest of all.
func (l *Log) explains(gogc int, highest object.Bytes) (score, capped int) {
	const mib = float64(object.MiB)
	growth := float64(gogc) / 100
	for i, c := range l.Collections {
		low, high, weight := 4*mib*growth, 4*mib*growth, 1
		if i > 0 {
			marked, roots := float64(l.Collections[i-1].After), float64(l.Collections[i-1].Roots)
			low = max(low, (marked-mib/2)*(1+growth)+roots*growth)
			high = max(high, (marked+mib/2)*(1+growth)+(roots+mib/2)*growth, marked+1.5*mib)
		} else if weight = len(l.Collections); !l.Whole { // the first goal depends on GOGC alone
			continue
		}
		switch goal := float64(c.Goal); {
		case goal+mib > low && goal <= high:
			score++
		case goal > high && c.Goal <= c.Before-c.Born: // a cycle that starts late has its goal put off
		case goal < low && c.Goal >= highest*3/4:
			capped++
		default:
			score -= weight
		}
	}
	return score, capped
}
