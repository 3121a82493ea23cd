// Package collectortest is the conformance suite: it checks that a collector
// frees only garbage, and keeps every promise of the hints, pragmas and calls.
//
//	func TestConformance(t *testing.T) { collectortest.Run(t, Definition()) }
package collectortest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// Run checks a collector, with these "key=value" options, against the whole suite.
func Run(t *testing.T, d *collectors.Definition, settings ...string) {
	t.Helper()
	for _, c := range slices.Concat(adjectiveCases, pragmaCases, callCases, hardCases, randomCases) {
		t.Run(c.name, func(t *testing.T) { c.run(&subject{t, d, settings}) })
	}
}

type testCase struct {
	name string
	run  func(*subject)
}

// A subject is the collector under test, within one case.
type subject struct {
	*testing.T
	definition *collectors.Definition
	settings   []string
}

// caseHeap is the heap of every case that does not say otherwise.
const caseHeap = object.MiB

// A program is a text trace under construction.
type program struct {
	text   strings.Builder
	events int64
	// objects counts births. An object's ID is its birth number.
	objects int64
}

func newProgram() *program {
	p := &program{}
	p.text.WriteString(`gcsim-trace 1
resource handle 3
resource lock 1 on-empty=deadlock
class Node size=32 slots=2
class Leaf size=64 slots=0
class Closer size=32 slots=2 finalizer=2us
class Handle size=32 slots=1 holds=handle
class Lock size=32 slots=1 holds=lock
`)
	return p
}

// do adds one event, and returns its number.
func (p *program) do(format string, args ...any) int64 {
	fmt.Fprintf(&p.text, format+"\n", args...)
	p.events++
	return p.events
}

// new adds "new ID " and the rest of the line, and returns the ID.
func (p *program) new(format string, args ...any) int64 {
	p.objects++
	p.do("new %d %s", p.objects, fmt.Sprintf(format, args...))
	return p.objects
}

// churn allocates so many bytes of garbage. It is in cycles, so that every collector must work to free it.
func (p *program) churn(bytes object.Bytes) {
	for range bytes / 128 {
		id := p.new("Node junk size=128")
		p.do("set %d.0 %d", id, id)
	}
	p.do("set junk null")
}

// list builds a list of n nodes under a root.
func (p *program) list(root string, n int) {
	for last, i := p.new("Node %s", root), 1; i < n; i++ {
		last = p.new("Node %d.0", last)
	}
}

// An outcome is a finished run.
type outcome struct {
	*sim.Result
	subject *subject
	objects []sim.History // by birth number
	// finalizers lists the objects whose finalizers ran, in order.
	finalizers []int64
}

func (s *subject) read(text string) *trace.Trace {
	s.Helper()
	t, err := trace.ReadText(s.Context(), strings.NewReader(text), "case", trace.Options{})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { t.Close() })
	return t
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

// replay runs a trace, with the costly checks on and with more options.
func (s *subject) replay(t *trace.Trace, c sim.Config, settings ...string) *outcome {
	s.Helper()
	if c.Collector = s.spec(settings...); c.Heap == 0 {
		c.Heap = caseHeap
	}
	o := &outcome{subject: s, objects: make([]sim.History, t.AllocatedObjects+1)}
	c.Objects = func(h sim.History) { o.objects[h.Object] = h }
	c.Finalizer = func(object, _ int64) { o.finalizers = append(o.finalizers, object) }
	var err error
	if o.Result, err = sim.Run(s.Context(), t, c); err != nil {
		s.Fatal(err)
	}
	return o
}

// run runs a program that must finish.
func (s *subject) run(p *program, settings ...string) *outcome {
	s.Helper()
	return s.replay(s.read(p.text.String()), sim.Config{Verify: true}, settings...).ends(sim.OK)
}

func (o *outcome) ends(allowed ...sim.Status) *outcome {
	o.subject.Helper()
	if !slices.Contains(allowed, o.Status) {
		o.subject.Fatalf("the run is %s (%s), want %v", o.Status, o.Detail, allowed)
	}
	return o
}

func (o *outcome) metric(name string) int64 { return o.Metrics[name].Int() }

func (o *outcome) wantMetric(name string, want int64) {
	o.subject.Helper()
	if got := o.metric(name); got != want {
		o.subject.Errorf("%s is %d, want %d", name, got, want)
	}
}

func (o *outcome) wantSome(name string) {
	o.subject.Helper()
	if o.metric(name) == 0 {
		o.subject.Errorf("%s is 0, want some", name)
	}
}

// wantFinalized checks the event at which objects were finalized, 0 for never.
func (o *outcome) wantFinalized(event int64, ids ...int64) {
	o.subject.Helper()
	for _, id := range ids {
		if got := o.objects[id].Finalized; got != event {
			o.subject.Errorf("object %d was finalized at event %d, want %d", id, got, event)
		}
	}
}

// wantFreedBy checks that objects were freed at the latest by an event.
func (o *outcome) wantFreedBy(event int64, ids ...int64) {
	o.subject.Helper()
	for _, id := range ids {
		if got := o.objects[id].Freed; got == 0 || got > event {
			o.subject.Errorf("object %d was freed at event %d, want by event %d", id, got, event)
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
