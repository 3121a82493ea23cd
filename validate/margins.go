package validate

import (
	"errors"
	"math"
	"strings"

	"github.com/gcsim-project/gcsim/report"
)

// Margins returns the errors within which a report should call a lead a tie: in general, and for each stand-in.
// One that has no rival in its runtime, or whose real twin logs no pauses, takes the general margin there.
func (r *Result) Margins() (report.Margins, error) {
	general := r.All
	if !general.ElapsedRatioOffBy.finite() || !general.PauseRatioOffBy.finite() {
		return report.Margins{}, errors.New("there are no margins: they take two collectors of one runtime that pause, and whose replays finish")
	}
	m := report.Margins{Elapsed: quoted(general.ElapsedRatioOffBy), Pauses: quoted(general.PauseRatioOffBy), Collectors: map[string]report.Margins{}}
	var all []pair
	for _, at := range settings(r.Cases) {
		all = append(all, at.pairs()...)
	}
	for _, name := range distinct(r.Cases, Case.family) {
		own := filter(all, func(p pair) bool { return p.fast.family() == name || p.slow.family() == name })
		// Brief pauses count here, as a report ranks those too.
		paused := filter(own, func(p pair) bool { return p.fast.Real.PauseTotal > 0 && p.slow.Real.PauseTotal > 0 })
		m.Collectors[name] = report.Margins{
			Elapsed: quoted(median(own, pair.elapsedOffBy).or(general.ElapsedRatioOffBy)),
			Pauses:  quoted(median(paused, pair.pausesOffBy).or(general.PauseRatioOffBy)),
		}
	}
	return m, nil
}

// family is the stand-in's name without its options.
func (c Case) family() string {
	name, _, _ := strings.Cut(c.Real.StandIn, ":")
	return name
}

func (f Figure) or(other Figure) Figure {
	if f.finite() {
		return f
	}
	return other
}

// quoted rounds to two decimals.
func quoted(f Figure) float64 { return math.Round(100*float64(f)) / 100 }
