// Package collectortest is the conformance suite: it checks that a collector
// frees only garbage, and keeps every promise of the hints, pragmas and calls.
//
//	func TestConformance(t *testing.T) { collectortest.Run(t, Definition()) }
//
// A failure says what to implement, and saves a trace that repeats it.
package collectortest

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// Run checks a collector, with these "key=value" options, against the whole suite: the subtests safety and policy.
func Run(t *testing.T, d *collectors.Definition, settings ...string) {
	t.Helper()
	c := newCandidate(d, settings)
	c.check(t, "safety", safetyCases)
	c.check(t, "policy", policyCases)
}

// RunSafety checks only that a collector frees no reachable object, finds all garbage
// when it must, and keeps to the heap limit. It asks nothing of when the collector works.
func RunSafety(t *testing.T, d *collectors.Definition, settings ...string) {
	t.Helper()
	newCandidate(d, settings).check(t, "safety", safetyCases)
}

var (
	safetyCases = slices.Concat(hardCases, hidingCases, movingCases, weakCases, []testCase{
		{"random programs lose no object and leave no garbage", checkStaleRefs, randomProgramsAreSafe},
		{"a lane changes no result", matchAllocate, laneChangesNothing},
	})
	policyCases = slices.Concat(adjectiveCases, pragmaCases, callCases, weakPolicyCases, []testCase{
		{"random programs get what their hints promise", keepToPragmas, randomProgramsKeepPromises},
	})
)

// A testCase is named for what it expects. It stops at its first failure, which is therefore of its latest run.
type testCase struct {
	name string
	// needs tells the author of a collector that fails what to implement.
	needs string
	run   func(*subject)
}

// A candidate is the collector under test.
type candidate struct {
	definition *collectors.Definition
	settings   []string
	// random holds the runs of random programs by seed, as both halves of the suite judge them.
	random map[uint64]*randomRuns
}

func newCandidate(d *collectors.Definition, settings []string) *candidate {
	return &candidate{d, settings, map[uint64]*randomRuns{}}
}

func (c *candidate) check(t *testing.T, group string, cases []testCase) {
	t.Run(group, func(t *testing.T) {
		for _, k := range cases {
			t.Run(k.name, func(t *testing.T) {
				s := &subject{T: t, candidate: c}
				defer s.explainFailure(k)
				k.run(s)
			})
		}
	})
}

// A subject is the candidate within one case.
type subject struct {
	*testing.T
	*candidate
	latest *trial
}

// caseHeap is the heap of every case that does not say otherwise.
const caseHeap = object.MiB

// An outcome is a finished run.
type outcome struct {
	*sim.Result
	subject *subject
	trial   *trial
	objects []sim.History // by birth number
	// finalizers lists the objects whose finalizers ran, in order.
	finalizers []int64
}

// A source is a trace with its text.
type source struct {
	*trace.Trace
	text string
}

func (s *subject) read(text string) source {
	s.Helper()
	t, err := trace.ReadText(s.Context(), strings.NewReader(text), "case", trace.Options{})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { t.Close() })
	return source{t, text}
}

// spec returns the collector, with more options.
func (s *subject) spec(settings ...string) collectors.Spec {
	s.Helper()
	spec, err := collectors.Registry{s.definition}.Parse(strings.Join(slices.Concat([]string{s.definition.Name}, s.settings, settings), ":"))
	if err != nil {
		s.Fatal(err)
	}
	return spec
}

// replay runs a trace, with more options and every check, and keeps each object's history.
func (s *subject) replay(t source, c sim.Config, settings ...string) *outcome {
	s.Helper()
	if c.Collector = s.spec(settings...); c.Heap == 0 {
		c.Heap = caseHeap
	}
	c.Verify = true
	o := &outcome{subject: s, objects: make([]sim.History, t.AllocatedObjects+1)}
	c.Objects = func(h sim.History) { o.objects[h.Object] = h }
	c.Finalizer = func(object, _ int64) { o.finalizers = append(o.finalizers, object) }
	o.Result = s.simulate(t, c)
	o.trial = s.latest
	return o
}

// simulate runs a trace just as configured, and notes that run as the latest.
func (s *subject) simulate(t source, c sim.Config) *sim.Result {
	s.Helper()
	s.latest = &trial{text: t.text, config: c}
	r, err := sim.Run(s.Context(), t.Trace, c)
	if err != nil {
		s.Fatal(err)
	}
	s.latest.result = r
	return r
}

// run runs a program that must finish.
func (s *subject) run(p *program, settings ...string) *outcome {
	s.Helper()
	return s.replay(s.read(p.text.String()), sim.Config{}, settings...).ends(sim.OK)
}

func (o *outcome) ends(allowed ...sim.Status) *outcome {
	o.subject.Helper()
	if !slices.Contains(allowed, o.Status) {
		o.subject.Fatalf("the run is %s (%s), want %s", o.Status, o.Detail, allowed[0])
	}
	return o
}

func (o *outcome) metric(name string) int64 { return o.Metrics[name].Int() }

func (o *outcome) wantMetric(name string, want int64) {
	o.subject.Helper()
	if got := o.metric(name); got != want {
		o.subject.Fatalf("%s is %d, want %d", name, got, want)
	}
}

func (o *outcome) wantSome(name string) {
	o.subject.Helper()
	if o.metric(name) == 0 {
		o.subject.Fatalf("%s is 0, want some", name)
	}
}

// wantFinalized checks the event at which objects were finalized, 0 for never.
func (o *outcome) wantFinalized(event int64, ids ...int64) {
	o.subject.Helper()
	for _, id := range ids {
		if got := o.objects[id].Finalized; got != event {
			o.subject.Fatalf("object %d was finalized at event %d, want %d", id, got, event)
		}
	}
}

// wantFreedBy checks that objects were freed at the latest by an event.
func (o *outcome) wantFreedBy(event int64, ids ...int64) {
	o.subject.Helper()
	for _, id := range ids {
		if got := o.objects[id].Freed; got == 0 || got > event {
			o.subject.Fatalf("object %d was freed at event %d, want by event %d", id, got, event)
		}
	}
}

// pausesWithin counts the pauses strictly between two events.
func (o *outcome) pausesWithin(from, to int64) (n int64) {
	for _, p := range o.Pauses {
		if from < p.Event && p.Event < to {
			n++
		}
	}
	return n
}
