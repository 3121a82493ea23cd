package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// A measure is a figure that is read from each run.
type measure struct {
	sim.Metric
	title string
}

func measureOf(name, title string) measure {
	metric, ok := sim.LookupMetric(name)
	if !ok {
		panic("report: no metric is named " + name)
	}
	return measure{metric, title}
}

var (
	throughput   = measureOf("throughput", "throughput")
	longestPause = measureOf("pause_max_ns", "longest pause")
	gcTime       = measureOf("gc_total_ns", "GC time")
	elapsed      = measureOf("total_ns", "elapsed time")
	cpuTime      = measureOf("cpu_ns", "CPU time")
	stalls       = measureOf("stall_ns", "memory stalls")
	peakHeap     = measureOf("heap_used_max", "peak heap")
	freed        = measureOf("freed_bytes", "freed")
)

// An estimate is a mean over seeds.
type estimate struct {
	mean   float64
	margin float64 // half of the 95% interval, or of the difference between two seeds; 0 for one
	seeds  int     // 0 if there is no figure
}

// quantiles remembers Student's t by degrees of freedom: finding one is a search.
var quantiles sync.Map

// estimateOf gives two seeds their range: their interval is 13 times as wide, and tells a reader nothing.
func estimateOf(values []float64) estimate {
	e := withInterval(values)
	if len(values) == 2 {
		e.margin = math.Abs(values[0]-values[1]) / 2
	}
	return e
}

func withInterval(values []float64) estimate {
	switch {
	case len(values) == 0:
		return estimate{}
	case len(values) == 1 || slices.Min(values) == slices.Max(values): // a missing figure is NaN, which equals nothing
		return estimate{mean: values[0], seeds: len(values)}
	}
	freedom := len(values) - 1
	t, ok := quantiles.Load(freedom)
	if !ok {
		t = distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(0.975)
		quantiles.Store(freedom, t)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return estimate{mean, t.(float64) * stat.StdErr(deviation, float64(len(values))), len(values)}
}

// sample reads one number from each of the cell's runs.
func (c *cell) sample(read func(*experiment.Run) float64) []float64 {
	values := make([]float64, len(c.runs))
	for i, run := range c.runs {
		values[i] = read(run)
	}
	return values
}

// values gives the measure for each seed, with 0 for null: no pause is the shortest pause.
func (c *cell) values(m measure) []float64 {
	return c.sample(m.read)
}

// estimate leaves out the seeds that lack the figure, except for pauses, where they count as 0.
func (c *cell) estimate(m measure) estimate {
	var values []float64
	for _, run := range c.runs {
		if v := run.Metrics[m.Name]; !v.IsNull() {
			values = append(values, v.Float())
		}
	}
	if len(values) > 0 && m.Group == longestPause.Group {
		values = c.values(m)
	}
	return estimateOf(values)
}

// leastDifference is the share by which any figures must differ to count as different.
const leastDifference = 0.01

// differ reports whether two samples of the same seeds differ beyond the noise.
// One seed is one trace for both, so the test is on the pairs. It is made of their differences and of their
// ratios: where one figure is many times the other, the larger one's noise swamps the differences.
func differ(a, b []float64) bool {
	gaps, logRatios := make([]float64, len(a)), make([]float64, len(a))
	for i := range a {
		gaps[i], logRatios[i] = a[i]-b[i], math.Log(a[i]/b[i])
	}
	gap, ratio := withInterval(gaps), withInterval(logRatios) // a 0 makes the ratio's interval NaN, which shows nothing
	size := max(stat.Mean(a, nil), stat.Mean(b, nil))
	return math.Abs(gap.mean) > leastDifference*size && (math.Abs(gap.mean) > gap.margin || math.Abs(ratio.mean) > ratio.margin)
}

// apart reports whether two collectors differ beyond the noise, and beyond the measured error.
func apart(a, b *cell, m measure) bool {
	return differ(a.values(m), b.values(m)) && beyondError(a, b, m)
}

func beyondError(a, b *cell, m measure) bool {
	x, y := a.estimate(m).mean, b.estimate(m).mean
	return max(x, y) >= margin(m, a, b)*min(x, y)
}

// margin is the measured error within which these cells tie.
func margin(m measure, cells ...*cell) float64 {
	specs := make([]string, len(cells))
	for i, c := range cells {
		specs[i] = c.collector.spec
	}
	return Margin(m.Metric, specs...)
}

// A ranking orders a setting's ranked cells by one measure.
type ranking struct {
	by    measure
	cells []*cell // best first
	// leaders are the best cell and all that cannot be told from it.
	leaders []*cell
}

func (at *setting) rank(m measure) ranking {
	if !at.variant.shows(m) {
		return ranking{}
	}
	r := ranking{by: m, cells: at.ranked()}
	slices.SortStableFunc(r.cells, func(a, b *cell) int {
		return int(m.Better) * cmp.Compare(b.estimate(m).mean, a.estimate(m).mean)
	})
	if len(r.cells) > 0 {
		r.leaders = append([]*cell{r.cells[0]}, r.tiedWith(0)...)
	}
	return r
}

// tiedWith lists the cells behind the i-th that it does not beat. Margins and noise differ from pair to pair, so two rules
// keep a tie in order. One within the measured error takes in all that lie between. And noise does not save a cell
// that trails a beaten one on every seed.
func (r ranking) tiedWith(i int) (tied []*cell) {
	first, behind := r.cells[i], r.cells[i+1:]
	within := 0
	for j, c := range behind {
		if !beyondError(first, c, r.by) {
			within = j + 1
		}
	}
	var beaten []*cell
	for j, c := range behind {
		trails := func(other *cell) bool { return c.trails(other, r.by) }
		if j >= within && (differ(first.values(r.by), c.values(r.by)) || slices.ContainsFunc(beaten, trails)) {
			beaten = append(beaten, c)
		} else {
			tied = append(tied, c)
		}
	}
	return tied
}

// trails reports whether a cell is no better than another on any seed.
func (c *cell) trails(other *cell, m measure) bool {
	return slices.EqualFunc(c.values(m), other.values(m), func(own, others float64) bool { return int(m.Better)*cmp.Compare(own, others) <= 0 })
}

// winner returns the cell that clearly beats all the others, or nil.
func (r ranking) winner() *cell {
	if len(r.cells) > 1 && len(r.leaders) == 1 {
		return r.leaders[0]
	}
	return nil
}

func (r ranking) leaderNames() string {
	return list(each(r.leaders, func(c *cell) string { return c.collector.name }), "and")
}

// format writes the mean for people.
func (e estimate) format(unit sim.Unit) string {
	switch {
	case e.seeds == 0:
		return unit.Format(sim.Value{})
	case unit == sim.Ratio && e.mean > 0 && e.mean < 0.0005:
		return "<0.001"
	case unit == sim.Ratio:
		return unit.Format(sim.Fraction(e.mean))
	case unit == sim.Count && e.mean < 100 && e.mean != math.Round(e.mean):
		return strconv.FormatFloat(e.mean, 'f', 1, 64)
	}
	return unit.Format(sim.Whole(int64(math.Round(e.mean))))
}

// spread writes the interval as a share of the mean, or nothing if that rounds to 0.
func (e estimate) spread() string {
	if e.margin <= 0.0005*e.mean {
		return ""
	}
	if e.margin > e.mean {
		return "±>100%"
	}
	return "±" + percent(e.margin/e.mean)
}

func percent(share float64) string {
	decimals := 0
	if share = math.Abs(share); share < 0.0995 || share > 0.99 && share < 1 {
		decimals = 1
	}
	return strconv.FormatFloat(100*share, 'f', decimals, 64) + "%"
}

// relative says how a figure stands to a base: "12% more", "3.4 times as much".
func relative(figure, base float64) string {
	switch ratio := figure / base; {
	case base == 0:
		return "up from none"
	case ratio >= 10:
		return strconv.FormatFloat(ratio, 'f', 0, 64) + " times as much"
	case ratio >= 2:
		return strconv.FormatFloat(ratio, 'f', 1, 64) + " times as much"
	case ratio >= 1:
		return percent(ratio-1) + " more"
	default:
		return percent(1-ratio) + " less"
	}
}
