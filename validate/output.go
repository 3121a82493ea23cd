package validate

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/safecsv"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
)

// worstShown is the length of each list of worst cases.
const worstShown = 5

// String lays the result out for a terminal.
func (r *Result) String() string {
	prices := "each workload under prices fitted without it"
	if r.Costs != "" {
		prices = "under the cost profile " + r.Costs
	}
	runtimes := texttable.New("runtime", ">pairs in order", ">regret", ">worst regret", ">elapsed off by", ">pauses off by")
	for _, g := range r.Runtimes {
		pairs := share(g.PairsInOrder)
		if g.Pairs > 0 {
			pairs += fmt.Sprint(" of ", g.Pairs)
		}
		runtimes.Add(g.Name, pairs, times(g.Regret), times(g.WorstRegret), times(g.ElapsedOffBy), times(g.PausesOffBy))
	}
	collectors := texttable.New("collector", "in gcsim", ">runs", ">elapsed off by", ">pauses off by", ">collections off by")
	for _, g := range r.Collectors {
		collectors.Add(g.Name, standIns[g.Name], strconv.Itoa(g.Runs), times(g.ElapsedOffBy), times(g.PausesOffBy), share(g.CollectionsError))
	}
	blocks := []string{
		texttable.Wrap(fmt.Sprintf("gcsim against %d real runs, %s", len(r.Cases), prices), "  ") + runtimes.String(),
		collectors.String(),
		worstTimes("Worst elapsed times", r.Cases, Case.elapsedOffBy, elapsedTimes),
		worstTimes("Worst total pauses", filter(r.Cases, Case.hasPauses), Case.pausesOffBy, pauseTimes),
		worstPicks(settings(r.Cases)),
		r.notes(),
	}
	return strings.Join(filter(blocks, func(text string) bool { return text != "" }), "\n")
}

func (r *Result) notes() (text string) {
	notes := []string{
		"A pair is two collectors of one runtime, on one workload and heap, whose real times differ by more than a quarter. " +
			"Regret is the real time of gcsim's pick over the real best. Each \"off by\" is a median.",
	}
	if r.All.ElapsedRatioOffBy.known() {
		notes = append(notes, fmt.Sprintf("The ratio between two collectors is off by %s for elapsed time, and %s for pauses.", times(r.All.ElapsedRatioOffBy), times(r.All.PauseRatioOffBy)))
	}
	if r.All.Unfinished > 0 {
		notes = append(notes, fmt.Sprintf("%d of the replays did not finish, and count as wrong in every score.", r.All.Unfinished))
	}
	for _, note := range append(notes, r.Notes...) {
		text += texttable.Wrap("- "+note, "  ")
	}
	return text
}

func elapsedTimes(c Case) (measured, predicted object.Nanos) {
	return c.Real.Elapsed, c.Predicted.Elapsed
}

func pauseTimes(c Case) (measured, predicted object.Nanos) {
	return c.Real.PauseTotal, c.Predicted.PauseTotal
}

func worst[T any](all []T, badness func(T) float64) []T {
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(badness(b), badness(a)) })
	return sorted[:min(len(sorted), worstShown)]
}

func worstTimes(title string, cases []Case, offBy func(Case) float64, read func(Case) (measured, predicted object.Nanos)) string {
	if len(cases) == 0 {
		return ""
	}
	t := texttable.New("workload", "collector", ">heap", ">real", ">predicted", ">off by")
	for _, c := range worst(cases, offBy) {
		measured, predicted := read(c)
		if c.unfinished() {
			t.Add(c.Real.Workload, c.Real.Collector, c.Real.heapLabel(), measured.String(), string(c.Predicted.Status), "-")
		} else {
			t.Add(c.Real.Workload, c.Real.Collector, c.Real.heapLabel(), measured.String(), predicted.String(), times(Figure(offBy(c))))
		}
	}
	return title + "\n" + t.String()
}

func worstPicks(all []setting) string {
	wrong := filter(all, func(at setting) bool { return at.regret() > 1 })
	if len(wrong) == 0 {
		return ""
	}
	t := texttable.New("workload", ">heap", "gcsim picks", "real best", ">regret")
	for _, at := range worst(wrong, setting.regret) {
		t.Add(at[0].Real.Workload, at[0].Real.heapLabel(), at.pick().Real.Collector, at.best().Real.Collector, times(Figure(at.regret())))
	}
	return "Worst picks\n" + t.String()
}

func (r Row) heapLabel() string {
	if r.GOGC != 0 {
		return fmt.Sprint("GOGC=", r.GOGC)
	}
	return r.Heap.String()
}

func times(f Figure) string { return f.format("%.2f×", 1) }
func share(f Figure) string { return f.format("%.1f%%", 100) }

func (f Figure) format(verb string, scale float64) string {
	switch {
	case !f.known():
		return "-"
	case !f.finite():
		return "∞"
	}
	return fmt.Sprintf(verb, scale*float64(f))
}

// WriteCSV writes a row for each case. A replay that did not finish has empty cells.
func (r *Result) WriteCSV(w io.Writer) error {
	out := safecsv.NewWriter(w)
	out.Row("workload", "runtime", "collector", "stand_in", "heap_bytes", "status",
		"real_elapsed_ns", "predicted_elapsed_ns", "real_pause_total_ns", "predicted_pause_total_ns", "real_collections", "predicted_collections")
	for _, c := range r.Cases {
		row := []string{c.Real.Workload, c.Real.Runtime, c.Real.Collector, c.Real.StandIn, strconv.FormatInt(int64(c.Real.Heap), 10), string(c.Predicted.Status)}
		add := func(measured, predicted int64) {
			if row = append(row, strconv.FormatInt(measured, 10), strconv.FormatInt(predicted, 10)); c.unfinished() {
				row[len(row)-1] = ""
			}
		}
		add(int64(c.Real.Elapsed), int64(c.Predicted.Elapsed))
		add(int64(c.Real.PauseTotal), int64(c.Predicted.PauseTotal))
		add(c.Real.Collections(), c.Predicted.Collections)
		out.Row(row...)
	}
	return out.Flush()
}

// Plot draws predicted against real times in the folder dir, as elapsed and pauses, in each format of options.
func (r *Result) Plot(dir string, options report.Options) error {
	formats := options.Formats
	if len(formats) == 0 {
		formats = report.Formats()[:1]
	}
	for _, plot := range []struct {
		name, title string
		cases       []Case
		read        func(Case) (measured, predicted object.Nanos)
	}{
		{"elapsed", "Elapsed time, predicted against real", r.Cases, elapsedTimes},
		{"pauses", "Total pause, predicted against real", filter(r.Cases, Case.hasPauses), pauseTimes},
	} {
		var points []report.Prediction
		for _, c := range plot.cases {
			measured, predicted := plot.read(c)
			points = append(points, report.Prediction{Series: c.Real.Collector, Measured: measured, Predicted: predicted})
		}
		for _, format := range formats {
			if err := report.Calibration(filepath.Join(dir, plot.name+"."+format), plot.title, points, options); err != nil {
				return err
			}
		}
	}
	return nil
}
