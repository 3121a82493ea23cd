package logfit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/object"
)

// unknown says what the logs could not tell, and what would.
func (f *fitter) unknown(points []point) (all []string) {
	l, peak := f.main.Log, f.peak()
	say := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	live := fmt.Sprintf("Its peak is taken as %s, and may be from %s to %s.", object.Bytes(peak.likely), object.Bytes(peak.least), object.Bytes(peak.most))
	measured := len(slices.DeleteFunc(slices.Clone(points[1:]), func(p point) bool { return !p.measured || p.allocated < f.interval }))
	switch {
	case !f.generational:
		say("The live size: what a cycle leaves includes garbage. %s", live)
		say("How long objects live, which only a generational collector's log shows. Predictions for such a collector are guesses.")
	case measured == 0:
		say("The live size, as no collection examined the old generation. %s Add a log from a smaller heap.", live)
	case peak.most > 1.05*peak.least:
		say("The live size, except at the %s that examined the old generation. %s", english.Plural(measured, "collection", ""), live)
	}
	if _, detailed := l.Promoted(); f.generational && !detailed {
		say("How much survives in the young generation, and how much is promoted. Log with -Xlog:gc* for that.")
	}
	if !l.Timed {
		say("The program's speed, as the lines have no times. It is taken to allocate 1 GB a second.")
	}
	if !l.Whole {
		say("How the program starts. The scenario builds its live data at once, and is measured from there.")
	}
	if slices.ContainsFunc(l.Collections, func(c gclog.Collection) bool { return strings.Contains(c.Cause, "Humongous") }) {
		say("The sizes of the humongous objects, which caused some collections. The scenario has none.")
	}
	if logged, _ := l.Promoted(); float64(logged) > 2*f.promoted+f.interval {
		say("Why %s is promoted, where the scenario reaches %s. The live size may peak between measurements, or dead old objects may keep young ones, as in a linked queue. "+
			"Expect more full collections and longer pauses than predicted, even beyond the ranges.", logged, object.Bytes(f.promoted))
	} else if f.shortPauses {
		say("Why the pauses are longer than the scenario's. The program may have more, smaller objects (lower the parameter node), or a slower machine (see gcsim calibrate).")
	}
	say("Loads, stores, threads and weak references. The scenario has next to none, so barriers and locality cost less than they really do.")
	return all
}
