package trace

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// These are the events that change no reference.

// call is event for an op that version 1 of the formats may lack.
func (b *Builder) call(op Op) *Event {
	b.ledger.Extended = b.ledger.Extended || op >= OpArrive
	return b.event(op)
}

// Work says that the program computes for a time.
func (b *Builder) Work(time object.Nanos) {
	if n := len(b.records); time == 0 && n > 0 && b.records[n-1].idle < mostIdle && b.room > 0 && b.err == nil {
		b.records[n-1].idle++
		b.events++
		b.room--
		return
	}
	b.compute(OpWork, time)
}

// Spin is Work in a stretch of code that has no safepoint.
func (b *Builder) Spin(time object.Nanos) { b.compute(OpSpin, time) }

func (b *Builder) compute(op Op, time object.Nanos) {
	if time > MaxWork-b.work {
		b.fail("the trace works for more than the limit of %v in all", MaxWork)
	}
	b.amount(op, "time", int64(time))
	b.work += time
}

// Collect asks for a collection: 0 if the collector likes, 1 its usual one, 2 a complete one, 3 compacting too.
func (b *Builder) Collect(depth int64) { b.amount(OpCollect, "depth", min(depth, math.MaxInt32)) }

// CollectGently is Collect that clears no soft reference, as System.gc() is.
func (b *Builder) CollectGently(depth int64) {
	b.amount(OpCollectGently, "depth", min(depth, math.MaxInt32))
}

// MaxLoads is the most loads that one event may stand for.
const MaxLoads = 1 << 40

// Loads stands for n loads of references that the trace leaves out. Only a load barrier costs anything for them.
func (b *Builder) Loads(n int64) {
	if n > MaxLoads {
		b.fail("%d loads are more than the limit of %d for one event", n, int64(MaxLoads))
	}
	b.amount(OpLoads, "number of loads", n)
}

// Touch reads or writes a live object's plain data.
func (b *Builder) Touch(id ID) { b.act(OpTouch, id) }

// act makes an event that names only an object, and reports whether it could.
func (b *Builder) act(op Op, id ID) bool {
	if !b.begin() || !b.use(id) {
		return false
	}
	b.call(op).Object = id
	return true
}

// Pin keeps a live object from moving, until Unpin has been called as often. It does not keep the object alive.
func (b *Builder) Pin(id ID) {
	if b.act(OpPin, id) {
		b.pins[id]++
	}
}

// Unpin undoes one Pin.
func (b *Builder) Unpin(id ID) {
	if b.Reachable(id) && b.pins[id] == 0 {
		b.fail("%s is not pinned", b.nameOf(id))
	}
	if b.act(OpUnpin, id) {
		if b.pins[id]--; b.pins[id] == 0 {
			delete(b.pins, id)
		}
	}
}

// CollectGeneration asks for a collection of generations 0 to n.
func (b *Builder) CollectGeneration(n int64) {
	b.amount(OpCollectGeneration, "generation", min(n, math.MaxInt32))
}

func (b *Builder) amount(op Op, what string, n int64) {
	if n < 0 {
		b.fail("the %s is negative (%d)", what, n)
	}
	if b.begin() {
		b.call(op).Amount = n
	}
}

// Request sets options, each "key=value", of the named collector.
func (b *Builder) Request(collector string, settings ...string) {
	if index := b.request(collector, settings); b.begin() {
		b.event(OpRequest).Index = index
	}
}
