package logfit

import (
	"math"

	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

// An outcome is what a replay did, scaled to the whole of the logged run.
type outcome struct {
	ok                    bool
	collections, promoted float64
	survivors             float64 // after a young collection, in the mean
	paused, elapsed, work float64
}

func (f *fitter) replay(sources ...Source) ([]outcome, error) {
	s, err := workload.Parse("the fitted scenario", f.text())
	if err != nil {
		return nil, err
	}
	t, err := s.Build(f.ctx, s.Seed, nil, trace.Options{Context: f.ctx})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	var all []outcome
	for _, source := range sources {
		r, err := sim.Run(f.ctx, t, source.Config)
		if err != nil {
			return nil, input.Position{File: source.Log.Name()}.Errorf("its settings cannot be replayed: %w", err)
		}
		scaled := func(metric string) float64 { return r.Metrics[metric].Float() / f.Length }
		var kept []float64
		for _, p := range r.Pauses {
			if p.Kind == heap.Young {
				kept = append(kept, float64(p.Copied-p.Promoted))
			}
		}
		all = append(all, outcome{
			ok: r.Status == sim.OK, collections: scaled("young_collections") + scaled("full_collections") + scaled("concurrent_cycles"),
			promoted: scaled("promoted_bytes"), survivors: mean(kept),
			paused: scaled("pause_total_ns"), elapsed: scaled("total_ns") - scaled("paced_ns"), work: float64(t.Work) / f.Length,
		})
	}
	return all, nil
}

// loggedCollections leaves out the first of a log that lacks its start, as the scenario begins after that.
func loggedCollections(l *gclog.Log) float64 {
	if l.Whole {
		return float64(len(l.Collections))
	}
	return float64(len(l.Collections) - 1)
}

// misfit sums the squares of the relative errors in what the model's settings steer.
func misfit(l *gclog.Log, o outcome) float64 {
	if !o.ok {
		return math.Inf(1)
	}
	sum := math.Pow(math.Log((o.collections+1)/(loggedCollections(l)+1)), 2)
	if promoted, known := l.Promoted(); known {
		const slight = float64(4 * object.MiB)
		sum += math.Pow(math.Log((o.promoted+slight)/(float64(promoted)+slight)), 2) / 4
	}
	return sum
}

// correct replays the model a few times, moves each setting against the error that it steers, and keeps the best.
// The first replay has few, large objects. It is quick, and shows what pauses cost apart from the number of objects.
func (f *fitter) correct(o Options) error {
	const enough = 0.001
	rounds := 4
	if f.Length < 1 {
		rounds = 2
	}
	outcomes, err := f.replay(f.main)
	if err != nil {
		return err
	}
	coarse, coarseNode := outcomes[0], f.Node
	f.steer(coarse)
	f.Node = max(f.smallestNode(), usualNode)
	best, least := f.model, math.Inf(1)
	for range rounds {
		if outcomes, err = f.replay(f.main); err != nil {
			return err
		}
		e := misfit(f.main.Log, outcomes[0])
		if f.generational && !o.UsualObjects && coarse.ok && outcomes[0].ok {
			f.sizeNodes(outcomes[0], coarse.paused, coarseNode)
		}
		if f.settleTime(outcomes[0]); e <= least {
			best, least, f.promoted = f.model, e, outcomes[0].promoted
		}
		before := [...]float64{f.lean, f.survival}
		if f.steer(outcomes[0]); least < enough || before == [...]float64{f.lean, f.survival} {
			break
		}
	}
	f.model = best
	return nil
}

func clamp(x, least, most float64) float64 { return min(max(x, least), most) }

func (f *fitter) steer(o outcome) {
	l := f.main.Log
	if !o.ok {
		f.lean = max(f.lean-0.5, -1)
		return
	}
	f.settleTime(o)
	excess := o.collections/loggedCollections(l) - 1
	switch peak := f.peak(); l.Collector {
	case "go": // more live bytes put off the next cycle
		f.lean = clamp(f.lean+excess*peak.likely/max((peak.most-peak.least)/2, 1), -1, 1)
	case "g1": // they leave eden less room
		const telling = 10 // fewer collections go by the JVM's start
		if collections(l) >= telling {
			f.lean = clamp(f.lean-2*excess, -0.8, 0.8)
		}
	}
	if promoted, known := l.Promoted(); known {
		f.survival = clamp(f.survival*clamp(float64(promoted+1)/(o.promoted+1), 0.5, 2), 0.25, 4)
		f.Recent = clamp(f.Recent+loggedSurvivors(l, nil)-o.survivors, 0, min(f.peak().likely/2, f.interval/4))
	}
}

// settleTime takes from the program's work what gcsim charges for its allocation and its memory.
func (f *fitter) settleTime(o outcome) {
	var takes float64
	for _, p := range f.phases {
		takes += p.takes
	}
	if o.ok && takes > 0 {
		f.Computing = clamp(1-(o.elapsed-o.paused-o.work)/takes, 0.01, 1)
	}
}

func (f *fitter) smallestNode() float64 {
	// Each object is made once, which takes as long as marking it this many times.
	const marksPerBirth = 8
	l := f.main.Log
	marked := f.Length * float64(l.Count(gclog.Full, gclog.Degenerated, gclog.Concurrent)) * f.peak().likely
	return clamp(math.Ceil(max(f.survivors(), marked/marksPerBirth)/f.nodes/8)*8, leastNode, f.Unit()/2)
}

// sizeNodes gives the survivors the size at which the pauses take as long as logged. A pause has a part
// that goes with the number of objects, and two replays show how large that is.
func (f *fitter) sizeNodes(o outcome, coarsePaused, coarseNode float64) {
	total, _ := f.main.Log.PauseTotal()
	if perObject := (o.paused - coarsePaused) / (1/f.Node - 1/coarseNode); perObject > 0 && f.Node < coarseNode {
		wanted := 1 / max(1/f.Node+(float64(total)-o.paused)/perObject, 2/coarseNode)
		f.Node = max(math.Round(wanted/8)*8, f.smallestNode())
	}
	f.shortPauses = f.Node == f.smallestNode() && o.paused < 0.7*float64(total)
}

// chooseTurnover decides how much of the long-lived data is replaced. One log cannot tell: the less it is, the sooner
// what was promoted dies, and the less a larger eden promotes.
func (f *fitter) chooseTurnover() error {
	if len(f.others) == 0 || !f.generational {
		return nil
	}
	sources := append([]Source{f.main}, f.others...)
	best, least := f.model, math.Inf(1)
	for _, f.Turnover = range []float64{1, 0.3, 0.1} {
		outcomes, err := f.replay(sources...)
		if err != nil {
			return err
		}
		sum := 0.0
		for i, o := range outcomes {
			// A run of another length is judged by the byte.
			share := float64(sources[i].Log.Allocated) / float64(f.main.Log.Allocated)
			o.collections, o.promoted = o.collections*share, o.promoted*share
			sum += min(misfit(sources[i].Log, o), 1)
		}
		if sum < 0.9*least {
			best, least = f.model, sum
		}
	}
	f.model = best
	return nil
}
