// Package logfit makes a scenario of a program's GC logs, and sets a run's figures beside a log's.
//
//  1. The fullest log becomes a history: allocation, time, survival and live bytes at each collection.
//     Where no collection measured the live bytes, they are an estimate with a range. Other logs add
//     their measurements.
//  2. The history is cut into a few phases, which are the scenario's program.
//  3. The scenario is replayed with the log's settings, and corrected until it promotes, collects and pauses as logged.
//  4. With other logs, it is given the turnover of long-lived data that suits them all best.
package logfit

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A Source is a log, and how to replay a workload as its program ran.
type Source struct {
	Log    *gclog.Log
	Config sim.Config
}

// Options say how to fit.
type Options struct {
	// UsualObjects gives objects a usual size, and not the one that explains the pauses. That leaves those to explain the machine.
	UsualObjects bool

	nodes float64 // in place of mostNodes
}

// A Fitted scenario behaves as a logged program did.
type Fitted struct {
	Text []byte
	// Main is the index of the log that gave the phases.
	Main int
	// Length is the share of the logged run that the scenario plays, and Live its peak of live bytes.
	Length float64
	Live   object.Bytes
	// Unknown says, in sentences, what the logs could not tell.
	Unknown []string
}

const (
	fewestCollections = 3
	// A longer run is played in part, as a replay takes about a second for each 5 GiB.
	longestRun, leastTurns = 8 * float64(object.GiB), 20
	// mostNodes bounds the surviving objects, and so the time of a replay.
	mostNodes = 3e6
	// leastNode is a header and one reference.
	leastNode, usualNode = 24, 32
)

// Fit fits a scenario to logs of one program.
func Fit(ctx context.Context, sources []Source, o Options) (*Fitted, error) {
	main, err := choose(sources)
	if err != nil {
		return nil, err
	}
	f := &fitter{ctx: ctx, nodes: cmp.Or(o.nodes, mostNodes), main: sources[main], others: slices.Delete(slices.Clone(sources), main, main+1)}
	points := history(f.main.Log)
	for _, other := range f.others {
		if other.Log.Whole && f.main.Log.Whole {
			borrow(points, history(other.Log))
		}
	}
	estimateLive(points)
	f.start(points)
	if err := f.correct(o); err != nil {
		return nil, err
	}
	if err := f.chooseTurnover(); err != nil {
		return nil, err
	}
	f.Unknown = f.unknown(points)
	return &Fitted{Text: f.text(), Main: main, Length: f.Length, Live: object.Bytes(f.peak().likely), Unknown: f.Unknown}, nil
}

// Runtime returns what a log's program ran on.
func Runtime(l *gclog.Log) trace.Runtime {
	if l.Collector == "go" {
		return trace.Go
	}
	return trace.JVM
}

func collections(l *gclog.Log) (n int) {
	for _, c := range l.Collections {
		if !c.Requested() && (c.Kind != gclog.Concurrent || !generational(l)) {
			n++
		}
	}
	return n
}

// choose picks the log that says most: one that shows survival before one that does not, and then the one with most collections.
func choose(sources []Source) (int, error) {
	best := 0
	worth := func(l *gclog.Log) float64 {
		if generational(l) && collections(l) >= fewestCollections {
			return 1e9 + float64(collections(l))
		}
		return float64(collections(l))
	}
	for i, s := range sources {
		if Runtime(s.Log) != Runtime(sources[0].Log) {
			return 0, input.Position{File: s.Log.Name()}.Errorf("this and %s are of different runtimes, so they are not logs of one program", sources[0].Log.Name())
		}
		if worth(s.Log) > worth(sources[best].Log) {
			best = i
		}
	}
	if l := sources[best].Log; collections(l) < fewestCollections || l.Allocated < object.MiB {
		total, longest := l.PauseTotal()
		return 0, input.Position{File: l.Name()}.Errorf("this log is too short to fit: that takes %d collections which the program did not ask for, and it has %d "+
			"(its %d pauses come to %s, and the longest is %s); log a longer run, or one in a smaller heap", fewestCollections, collections(l), len(l.Pauses), total, longest)
	}
	return best, nil
}

type fitter struct {
	model
	ctx    context.Context
	main   Source
	others []Source
	nodes  float64
	// shortPauses says that no object size made the pauses as long as the log's.
	shortPauses bool
	// promoted is what the best replay promoted.
	promoted float64
}

// start sets the model to what the history says directly.
func (f *fitter) start(points []point) {
	l := f.main.Log
	var names []string
	for _, s := range append([]Source{f.main}, f.others...) {
		names = append(names, filepath.Base(s.Log.Files[0]))
	}
	f.model = model{
		About: "The program that wrote " + texttable.Clean(strings.Join(names, ", ")), Runtime: Runtime(l), phases: split(points), generational: generational(l),
		interval: max(float64(l.Allocated)/float64(collections(l)), float64(64*object.KiB)), survival: 1, Turnover: 1, Computing: 1, Length: 1,
	}
	if !l.Whole {
		f.model.start = &points[0].live
	}
	if most := max(longestRun, leastTurns*max(f.interval, f.peak().most)); f.allocated() > 1.5*most {
		unit := math.Pow(10, math.Floor(math.Log10(most/f.allocated())))
		f.Length, _ = strconv.ParseFloat(shareText(math.Ceil(most/f.allocated()/unit)*unit), 64)
	}
	if f.generational {
		f.Recent = min(loggedSurvivors(l, points)/2, f.peak().likely/2)
	}
	f.Node = f.Unit() / 2
}

// loggedSurvivors returns what a young collection leaves in the survivor space, in the mean. Without
// the details, it goes by how unevenly the heap grows, as what is there comes and goes.
func loggedSurvivors(l *gclog.Log, points []point) float64 {
	var sizes []float64
	for _, c := range l.Collections {
		if c.Generations != nil && (c.Kind == gclog.Young || c.Kind == gclog.Mixed) {
			sizes = append(sizes, survivors(l, c))
		}
	}
	if sizes != nil {
		return mean(sizes)
	}
	for i := 2; i < len(points); i++ {
		sizes = append(sizes, math.Abs(points[i].survived-2*points[i-1].survived+points[i-2].survived))
	}
	slices.Sort(sizes)
	return min(sizes[len(sizes)/2], float64(l.Eden())/8)
}
