package collectortest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/concurrent"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// unbarred is the collector concurrent without its barrier on weak reads.
var unbarred = &collectors.Definition{
	Name:    "unbarred",
	Options: concurrent.Definition().Options,
	New: func(env *collectors.Env) (collectors.Collector, error) {
		defer env.Heap.Weak.OnRead(nil)
		return concurrent.Definition().New(env)
	},
}

// byHand marks and sweeps with no Tracer, so it takes weak slots as strong, unless its option gives it a fault.
var byHand = &collectors.Definition{
	Name:    "by-hand",
	Options: []collectors.Option{{Name: "fault", Type: collectors.Choice, Default: "none", Choices: []string{"none", "clears", "erases", "skips"}}},
	New: func(env *collectors.Env) (collectors.Collector, error) {
		return &handMarker{marker{Env: env, space: heap.NewFreeList(env.Heap, "only")}}, nil
	},
}

type handMarker struct{ m marker }

func (c *handMarker) Room(bool) object.Bytes           { return c.m.Heap.Uncommitted() }
func (c *handMarker) Allocate(r heap.Ref, _ bool) bool { return c.m.space.Place(r) }

func (c *handMarker) Collect(collectors.Depth) {
	h, m := c.m.Heap, &c.m
	h.Begin(heap.Full, true)
	m.shade(h.ScanRoots()...)
	h.Each(func(r heap.Ref) {
		if h.GenerationOf(r) == heap.Eternal {
			m.grey = append(m.grey, r)
		}
	})
	for ; len(m.grey) > 0; m.grey = m.grey[1:] {
		for i, target := range h.Slots(m.grey[0]) {
			s := heap.Slot{Holder: m.grey[0], Index: uint32(i)}
			switch fault := m.Options.Choice("fault"); {
			case fault == "none" || h.Weak.Describe(s).Strength != object.Weak:
				m.shade(target)
			case fault == "clears":
				h.Weak.Clear(s)
			case fault == "erases":
				h.Slots(s.Holder)[i] = 0
			}
		}
	}
	m.space.Sweep()
}

func TestWeakCasesAndTheCommandFailEachFault(t *testing.T) {
	for _, c := range []struct{ collector, cases, failure string }{
		{"by-hand", "safety/(weak_slot|ephemeron|soft|random)", ""},
		{"by-hand:fault=clears", "safety/weak_slot", "the collector cleared the weak slot 0 of object"},
		{"by-hand:fault=erases", "safety/weak_slot", "the collector overwrote the weak slot 0 of object"},
		{"by-hand:fault=skips", "safety/weak_slot", "but did not clear the weak slot 0 of object"},
		{"unbarred", "safety/read_during_marking", "during marking, and no barrier marked or queued it"},
		{"mover:update=all", "safety/pinned", "which is pinned, from"},
	} {
		out, passed := suite(t, c.collector, c.cases)
		if passed != (c.failure == "") || !strings.Contains(out, c.failure) {
			t.Fatalf("%s: want the failure %q, but the suite says:\n%s", c.collector, c.failure, out)
		}
		if passed {
			continue
		}
		command := regexp.MustCompile(`(?m)^ +gcsim (run .*)`).FindStringSubmatch(out)
		var replay strings.Builder
		if status := cli.Run(t.Context(), strings.Fields(command[1]), nil, &replay, &replay, subjects...); status != 3 || !strings.Contains(replay.String(), c.failure) {
			t.Errorf("gcsim %s exits with %d, want 3:\n%s", command[1], status, &replay)
		}
	}
}
