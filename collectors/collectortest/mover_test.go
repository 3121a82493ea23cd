package collectortest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// lazyMover copies between two zones, and leaves the references stale until its next trace. Its options can leave out what that needs.
var lazyMover = &collectors.Definition{
	Name: "mover",
	Options: []collectors.Option{
		{Name: "barrier", Type: collectors.Choice, Default: "heal", Choices: []string{"heal", "follow", "idle", "none"}},
		{Name: "forward", Type: collectors.Switch, Default: "true", Help: "keep a forwarding table"},
		{Name: "update", Type: collectors.Choice, Default: "nothing", Choices: []string{"nothing", "all", "slots", "most"}, Help: "what to update at once"},
	},
	New: func(env *collectors.Env) (collectors.Collector, error) {
		h := env.Heap
		c := &mover{Env: env, references: heap.TrackReferences(h), births: heap.NewZone(h, "births", h.Limit()/2)}
		c.births.Claim()
		for i := range c.halves {
			c.halves[i] = heap.NewZone(h, "survivors", h.Limit()/4)
			c.halves[i].Claim()
		}
		switch env.Options.Choice("barrier") {
		case "heal":
			c.references.OnLoad(func(s heap.Slot, _ heap.Ref) { c.references.Update(s) })
		case "follow":
			c.references.OnLoad(func(s heap.Slot, _ heap.Ref) { c.references.Follow(s) })
		case "idle":
			c.references.OnLoad(func(heap.Slot, heap.Ref) {})
		}
		return c, nil
	},
}

type mover struct {
	*collectors.Env
	references *heap.References
	births     *heap.Bump
	halves     [2]*heap.Bump
}

func (c *mover) Room(bool) object.Bytes           { return c.births.Room() }
func (c *mover) Allocate(r heap.Ref, _ bool) bool { return c.births.Place(r) }

func (c *mover) Collect(collectors.Depth) {
	h := c.Heap
	h.Begin(heap.Full, true)
	t := heap.NewTracer(h, heap.Marked)
	t.CondemnAll()
	t.AllRoots()
	t.Drain()
	c.references.DropForwarding()
	c.halves[0], c.halves[1] = c.halves[1], c.halves[0]
	for _, from := range []*heap.Bump{c.halves[1], c.births} {
		from.Evacuated(t)
		from.Each(func(r heap.Ref) {
			if c.Options.Switch("forward") {
				c.references.Forward(r, h.Object(r).Address)
			}
			from.Remove(r)
			c.halves[0].Place(r)
		})
		from.Evacuated(t)
	}
	update := c.Options.Choice("update")
	if update == "nothing" {
		return
	}
	h.Each(func(r heap.Ref) {
		for i := range h.Slots(r) {
			if update != "most" || i != 7 {
				c.references.Update(heap.Slot{Holder: r, Index: uint32(i)})
			}
		}
	})
	for i := range h.ScanRoots() {
		if update != "slots" {
			c.references.Update(heap.Slot{Index: uint32(i)})
		}
	}
}

func TestMovingCasesFailACollectorThatLeavesAReferenceStale(t *testing.T) {
	const loads, reuse = "safety/never_loads", "safety/old_memory"
	for _, c := range []struct{ options, cases, failure string }{
		{"barrier=heal", loads, ""},
		{"barrier=follow", loads, ""},
		{"barrier=none", reuse, ""},
		{"barrier=none:forward=false:update=all", loads, ""},
		{"barrier=none", loads, "the program loaded a stale reference from slot"},
		{"barrier=idle", loads, "the program loaded a stale reference from slot"},
		{"forward=false", reuse, "has a stale reference with no forwarding entry"},
		{"forward=false:update=most", reuse, "slot 7 of object 1 (class Node) has a stale reference"},
		{"forward=false:update=slots", reuse, "a root has a stale reference"},
	} {
		out, passed := suite(t, "mover:"+c.options, c.cases)
		if passed != (c.failure == "") || !strings.Contains(out, c.failure) {
			t.Fatalf("%s: want the failure %q, but the suite says:\n%s", c.options, c.failure, out)
		}
		if passed {
			continue
		}
		command := regexp.MustCompile(`(?m)^ +gcsim (run .*)`).FindStringSubmatch(out)
		var replay strings.Builder
		if status := cli.Run(t.Context(), strings.Fields(command[1]), nil, &replay, &replay, subjects...); status != 3 || !strings.Contains(replay.String(), "stale reference") {
			t.Errorf("gcsim %s exits with %d, want 3:\n%s", command[1], status, &replay)
		}
	}
}
