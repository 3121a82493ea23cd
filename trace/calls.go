package trace

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// These are the events that change no reference.

// Work says that the program computes for a time.
func (b *Builder) Work(time object.Nanos) {
	switch n := len(b.records); {
	case time != 0 || b.room <= 0:
		b.compute(OpWork, time)
		return
	case !b.holding:
		b.encoder.number(OpWork, 0)
	case n > 0 && b.records[n-1].idle < math.MaxUint8:
		b.records[n-1].idle++
	default:
		b.emit(Event{Op: OpWork})
		return
	}
	b.room--
}

// Spin is Work in a stretch of code that has no safepoint.
func (b *Builder) Spin(time object.Nanos) { b.compute(OpSpin, time) }

func (b *Builder) compute(op Op, time object.Nanos) {
	if time > MaxWork-b.ledger.Work {
		b.fail("the trace works for more than the limit of %v in all", MaxWork)
	}
	b.amount(op, "time", int64(time))
	b.ledger.Work += time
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
	b.emit(Event{Op: op, Object: id})
	return true
}

// Pin keeps a live object from moving, until Unpin has been called as often. It does not keep the object alive.
func (b *Builder) Pin(id ID) {
	if b.act(OpPin, id) {
		b.pins[id]++
		b.ledger.Pins, b.watched = true, true
	}
}

// Unpin undoes one Pin.
func (b *Builder) Unpin(id ID) {
	if b.pins[id] == 0 && b.Reachable(id) {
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
		b.emit(Event{Op: op, Amount: n})
	}
}

// Request sets options, each "key=value", of the named collector.
func (b *Builder) Request(collector string, settings ...string) {
	if index := b.request(collector, settings); b.begin() {
		b.emit(Event{Op: OpRequest, Index: index})
	}
}
