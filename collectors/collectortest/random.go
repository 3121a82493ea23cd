package collectortest

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

var seeds = flag.Uint64("gcsim.seeds", keptSeeds, "how many random programs the conformance suite runs")

// keptSeeds bounds the programs whose runs are kept for the policy half. It runs any others again.
const keptSeeds = 40

// randomRuns are the runs of one random program that finished.
type randomRuns struct {
	truth    []tracetest.Object
	events   []moment
	outcomes []*outcome
	// tight says that the run in the tightest heap is among them.
	tight bool
}

func randomProgramsAreSafe(s *subject) {
	for seed := range *seeds {
		s.randomProgram(seed)
	}
}

func randomProgramsKeepPromises(s *subject) {
	tight := false
	for seed := range *seeds {
		runs := s.randomProgram(seed)
		for _, o := range runs.outcomes {
			o.subject, s.latest = s, o.trial
			o.checkPromises(runs.truth, runs.events, o.trial.config.Ignore&object.Timely == 0)
		}
		tight = tight || runs.tight
		delete(s.random, seed)
	}
	if s.latest = nil; !tight {
		s.Fatal("no program finished in a heap of twice its live bytes and a few KiB: size the spaces from Heap.Limit")
	}
}

// randomProgram replays a random cyclic graph, with random hints, pragmas and calls, in
// heaps from tight to roomy, and collecting at every allocation too. It checks safety only.
func (s *subject) randomProgram(seed uint64) *randomRuns {
	if runs, ok := s.random[seed]; ok {
		return runs
	}
	random := rand.New(rand.NewPCG(seed, 1))
	f := tracetest.Everything()
	f.Events, f.Live, f.MaxSize = 1000, 10+random.IntN(60), 64<<random.IntN(5)
	// With every feature on, pragmas and calls would leave the collector few decisions of its own.
	f.Pragmas &= object.Pragma(random.Uint32() & random.Uint32())
	f.Hints &= object.Hints(random.Uint32() | random.Uint32())
	f.Collects, f.Finalizes = random.IntN(2) == 0, random.IntN(2) == 0
	f.Weak, f.Queued, f.Pins, f.Threads = seed%4 > 0, seed%3 > 0, seed%5 > 1, f.Threads*random.IntN(2)
	p := tracetest.Generate(seed, f)
	t, runs := s.read(p.Text()+"collect 2\n"), &randomRuns{truth: p.Objects, events: moments(append(p.Events, "collect 2"))}
	tight := 2*p.LiveBytesMax + object.Bytes(4096+random.IntN(8192))
	for _, c := range []sim.Config{
		{Heap: tight}, {Heap: 2 * tight, Ignore: object.Hints(random.Uint32()) & object.AllHints}, {Stress: true},
	} {
		o := s.replay(t, c).ends(sim.OK, sim.OutOfMemory)
		if o.Status != sim.OK && !c.Stress {
			continue
		}
		o.ends(sim.OK).wantMetric("floating_bytes_end", 0)
		for i, want := range p.Objects {
			if got := o.objects[i+1]; got.Born != want.Born || got.Died != want.Died {
				s.Fatalf("object %d lived from event %d to %d, want %d to %d", i+1, got.Born, got.Died, want.Born, want.Died)
			}
		}
		runs.outcomes, runs.tight = append(runs.outcomes, o), runs.tight || c.Heap == tight
	}
	if seed < keptSeeds {
		s.random[seed] = runs
	}
	return runs
}

// A moment is one event, and what holds for its work: for enter and leave, that of the enclosing scope.
type moment struct {
	verb    string
	pragmas object.Pragma
	// held says that no-finalization holds once the event is over.
	held bool
	// local is the number of the event that entered the innermost local scope.
	local  int64
	thread string
}

// moments reads the scopes from the lines of a program. It indexes them by event number.
func moments(lines []string) []moment {
	events, threads, thread := []moment{{}}, map[string][]moment{}, "main"
	for _, line := range lines {
		words := strings.Fields(line)
		if words[0] == "thread" {
			thread, words = words[1], words[2:]
		}
		scopes := threads[thread]
		if delete(threads, thread); scopes == nil {
			scopes = []moment{{}}
		}
		now := scopes[len(scopes)-1]
		switch words[0] {
		case "enter":
			p, _ := object.ParsePragmas(slices.DeleteFunc(words[2:], isOption)...) // the trace has been read, so they are valid
			inner := moment{pragmas: p.Within(now.pragmas), local: now.local}
			if p.On&object.Local != 0 {
				inner.local = int64(len(events))
			}
			scopes = append(scopes, inner)
		case "leave":
			scopes = scopes[:len(scopes)-1]
			now = scopes[len(scopes)-1]
		}
		// These two hold for all while any thread is inside.
		var others object.Pragma
		for _, theirs := range threads {
			others |= theirs[len(theirs)-1].pragmas & (object.NoDelay | object.NoFinalization)
		}
		now.verb, now.thread, now.pragmas = words[0], thread, now.pragmas|others
		now.held = (scopes[len(scopes)-1].pragmas|others)&object.NoFinalization != 0
		events, threads[thread] = append(events, now), scopes
	}
	return events
}

func isOption(word string) bool { return strings.Contains(word, "=") }

func (m moment) inside(p object.Pragma) bool {
	return m.pragmas&p != 0 && m.verb != "enter" && m.verb != "leave"
}

// checkPromises holds a finished run to what the hints and pragmas promise.
func (o *outcome) checkPromises(truth []tracetest.Object, events []moment, exact bool) {
	s := o.subject
	s.Helper()
	freedInside, freedOuter := map[int64]bool{}, map[int64]bool{}
	for i, h := range o.objects[1:] {
		due, doomed := h.Died, truth[i].Doomed
		for !doomed && events[due].held {
			due++
		}
		timely := exact && (truth[i].Hints|events[h.Died].pragmas.Hints())&object.Timely != 0
		// Exhaustion may free a timely object that has no finalizer ahead of its turn.
		if early := h.Freed == h.Finalized && h.Freed < due; (doomed || timely) && h.Finalized != due && !early {
			s.Fatalf("object %d died at event %d and was finalized at %d, want %d", h.Object, h.Died, h.Finalized, due)
		}
		if at := events[h.Freed]; !doomed || h.Freed > h.Finalized {
			if at.inside(object.NoFinalization) {
				freedInside[h.Freed] = true
			}
			outer := h.Born < at.local || events[h.Born].thread != at.thread
			// Under the pragma timely, garbage that refers to a dying object is found with it.
			if at.inside(object.Local) && outer && !timely && (!exact || at.pragmas.Hints()&object.Timely == 0) {
				freedOuter[h.Freed] = true
			}
		}
	}
	for _, id := range o.finalizers {
		if at := o.objects[id].Finalized; !truth[id-1].Doomed && events[at].inside(object.NoFinalization) {
			s.Fatalf("the finalizer of object %d ran inside no-finalization, at event %d", id, at)
		}
	}
	if n := o.metric("finalization_violations"); int64(len(freedInside)) > n {
		s.Fatalf("%d violations are counted, but these events freed inside no-finalization: %v", n, freedInside)
	}
	if n := o.metric("local_violations"); int64(len(freedOuter)) > n {
		s.Fatalf("%d violations are counted, but these events freed outer objects inside local: %v", n, freedOuter)
	}
	o.checkPauses(events)
	if exact {
		o.wantMetric("timely_lag_max_events", 0)
	}
}

func (o *outcome) checkPauses(events []moment) {
	var violations int64
	for _, p := range o.Pauses {
		at := events[p.Event]
		if at.pragmas&object.NoDelay == 0 || p.Cause == "collect" || at.verb == "finalize" {
			continue
		}
		if violations++; p.Cause != "allocation" && p.Cause != "stall" && p.Cause != "timely" {
			o.subject.Fatalf("a pause inside no-delay, at event %d, has the cause %q", p.Event, p.Cause)
		}
	}
	o.wantMetric("delay_violations", violations)
}
