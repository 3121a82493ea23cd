package tune

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A Goal is the best value of one metric, within limits on others. Over several
// traces, the value is their geometric mean, and each must meet the limits.
type Goal struct {
	// whole says that the traces are real programs from start to end, and no samples of a steady state.
	whole bool

	Metric   sim.Metric
	Maximize bool
	Limits   []Limit
}

const heapBytes = "heap_bytes"

// A Limit bounds a metric from above or, with AtLeast, from below.
type Limit struct {
	Metric  sim.Metric
	AtLeast bool
	Value   sim.Value
}

// ParseLimit reads METRIC<=VALUE or METRIC>=VALUE. METRIC=VALUE, which a shell
// needs no quotes for, means no worse than VALUE.
func ParseLimit(text string) (Limit, error) {
	at := strings.LastIndexAny(text, "<>=")
	if at < 0 {
		return Limit{}, fmt.Errorf("%q is not a limit (write pause_max_ns=2ms, or in quotes 'mmu_10ms>=50%%')", text)
	}
	name := strings.TrimRight(text[:at+1], "<>=")
	metric, err := experiment.FindMetric(name)
	if err != nil {
		return Limit{}, err
	}
	l := Limit{Metric: metric}
	switch sign := text[len(name) : at+1]; sign {
	case "<=", "<":
	case ">=", ">":
		l.AtLeast = true
	case "=":
		l.AtLeast = metric.Better == sim.Higher
	default:
		return Limit{}, fmt.Errorf("%q: write <= or >=, not %s", text, sign)
	}
	l.Value, err = experiment.ParseFigure(metric, text[at+1:])
	return l, err
}

// String words the limit: "pause_max_ns <= 2.00 ms".
func (l Limit) String() string {
	sign := " <= "
	if l.AtLeast {
		sign = " >= "
	}
	return l.Metric.Name + sign + l.Metric.Unit.Format(l.Value)
}

// excess is by what share v is past the limit. Within it, it is 0 or less.
func (l Limit) excess(v sim.Value) float64 {
	over := (v.Float() - l.Value.Float()) / cmp.Or(l.Value.Float(), 1)
	if l.AtLeast {
		return -over
	}
	return over
}

// A Trial is one collector, with its options and heap, on every trace.
type Trial struct {
	Collector string
	Heap      object.Bytes
	Runs      []experiment.Run
	// Value is the goal's metric, and Worst the worst figure for each limit.
	Value sim.Value
	Worst []sim.Value
	// Problem says why the trial cannot be ranked, such as out-of-memory.
	Problem string
	// TooShort says that the Problem is a run that ended before its steady state.
	TooShort bool

	point point
	// miss sums the shares by which limits are passed, and tightest is the largest excess.
	miss, tightest float64
	// shortfall orders the trials that have a Problem, by how far they are from having none.
	shortfall float64
}

// Meets reports whether every run showed its steady state, within every limit.
func (t *Trial) Meets() bool { return t.miss == 0 }

// Mean returns the geometric mean of a metric over the trial's runs. Null, the
// longest of no pauses, counts as 0; a scope counts only where it is entered.
func (t *Trial) Mean(m sim.Metric) sim.Value {
	shift := 1.0 // keeps one 0 from hiding the other runs
	if m.Unit == sim.Ratio {
		shift = 1e-9
	}
	var figures []float64
	sum := 0.0
	for i := range t.Runs {
		if v := t.Runs[i].Figure(m); !v.IsNull() || !experiment.IsScope(m.Name) {
			figures, sum = append(figures, v.Float()), sum+math.Log(v.Float()+shift)
		}
	}
	mean := 0.0
	if len(figures) == 1 {
		mean = figures[0]
	} else if len(figures) > 1 {
		mean = max(math.Exp(sum/float64(len(figures)))-shift, 0)
	}
	if m.Unit == sim.Ratio {
		return sim.Fraction(mean)
	}
	return sim.Whole(int64(math.Round(mean)))
}

func (g Goal) score(t *Trial) {
	for i := range t.Runs {
		if r := &t.Runs[i]; r.Status != sim.OK || r.Unsound {
			if t.Problem, t.miss, t.shortfall = string(r.Status), math.Inf(1), math.Inf(1); r.Status == sim.OK {
				t.Problem = "unsound: a keystone is false (try --ignore-hints keystone)"
			}
			return
		}
	}
	for i := range t.Runs {
		if by, why := g.shortfall(&t.Runs[i]); by > t.shortfall {
			t.Problem, t.TooShort, t.miss, t.shortfall = "too short to show its steady state: "+why, true, math.Inf(1), by
		}
	}
	if t.TooShort {
		return
	}
	t.Value, t.tightest = t.Mean(g.Metric), -1
	for _, l := range g.Limits {
		var worst sim.Value
		for i := range t.Runs {
			if v := t.Runs[i].Figure(l.Metric); !v.IsNull() && (worst.IsNull() || l.excess(v) > l.excess(worst)) {
				worst = v
			}
		}
		t.Worst, t.miss = append(t.Worst, worst), t.miss+max(l.excess(worst), 0)
		if l.Metric.Name != heapBytes {
			t.tightest = max(t.tightest, l.excess(worst))
		}
	}
}

// compare puts the better trial first: the nearer to the limits, then the
// better by the goal. Of equals, it prefers more room under the limits, then
// less heap, then fewer options to type.
func (g Goal) compare(a, b *Trial) int {
	byGoal := cmp.Compare(a.Value.Float(), b.Value.Float())
	if g.Maximize {
		byGoal = -byGoal
	}
	return cmp.Or(cmp.Compare(a.miss, b.miss), cmp.Compare(a.shortfall, b.shortfall), byGoal, cmp.Compare(a.tightest, b.tightest), cmp.Compare(a.Heap, b.Heap),
		cmp.Compare(strings.Count(a.Collector, ":"), strings.Count(b.Collector, ":")))
}

// gains reports whether a trial that meets the limits is clearly ahead of a worse one: by more than a share of
// the goal, or because that one fails or misses a limit. A trial that is too short shows nothing.
func (g Goal) gains(worse, better *Trial, share float64) bool {
	if !better.Meets() || !worse.Meets() {
		return better.Meets() && !worse.TooShort
	}
	return math.Abs(better.Value.Float()-worse.Value.Float()) > share*math.Abs(worse.Value.Float())
}

// nearsIdeal reports that no trial could beat this one by much. Only throughput has such a bound. With any
// other goal, a search can stall for dozens of trials and then gain a great deal.
func (g Goal) nearsIdeal(t *Trial) bool {
	const near = 0.95
	return g.Maximize && g.Metric.Name == "throughput" && t.Meets() && t.Value.Float() >= near
}

func (g Goal) seeksSmallHeap() bool { return g.Metric.Name == heapBytes && !g.Maximize }
