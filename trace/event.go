// Package trace holds what a program did to its heap, and the exact event at
// which each object became unreachable.
//
// A Builder makes a Trace; any number of Readers then stream it, at once. A
// trace never depends on the collector.
package trace

import "github.com/gcsim-project/gcsim/object"

// An ID names an object from its birth to its death record, and is reused
// afterwards. IDs are dense, and 0 is null.
type ID uint32

// A Place holds a reference: slot Slot of Holder or, if Holder is 0, root number Slot.
type Place struct {
	Holder ID
	Slot   uint32
}

// An Op says what an Event is, and which of its fields have a meaning.
type Op uint8

// The program's events, numbered from 1.
const (
	// OpNew allocates Object, of Amount bytes with Slots slots, at site Index,
	// and then stores it into Place. Hints are the object's in full, resolved.
	OpNew Op = iota
	// OpSet stores Object, which may be null, into Place.
	OpSet
	// OpGet reads Place.
	OpGet
	// OpHint adds Hints to Object.
	OpHint
	// OpEnter enters the scope Tables.Names[Index], with Pragmas.
	OpEnter
	// OpLeave leaves the innermost scope.
	OpLeave
	// OpWork computes for Amount nanoseconds.
	OpWork
	// OpCollect asks for a collection of depth Amount.
	OpCollect
	// OpCollectGeneration asks for a collection of generations 0 to Amount.
	OpCollectGeneration
	// OpFinalize finalizes Object now; with Amount 1, all that it reaches too.
	OpFinalize
	// OpRequest makes Tables.Requests[Index].
	OpRequest
	// OpLabel marks the point Tables.Names[Index].
	OpLabel

	// The rest are records, not events: truths that the Builder worked out.
	// They have no number. Around one event, their order is
	// its thread, withdrawals, the event, severs, dooms, deaths.

	// OpDeath says that Object became unreachable at the event before it.
	OpDeath
	// OpSever says that the OpFinalize before it sets Place to null. There is
	// one for each reference to a doomed object from a root or a live object
	// that is not itself doomed.
	OpSever
	// OpDoom says that the OpFinalize before it finalizes Object. Its death record follows.
	OpDoom
	// OpWithdraw says that the event after it makes Object's keystone claim
	// false, or is an OpHint that makes a claim that is false already. From
	// here on Object is no keystone, whatever hints it gets. At most one per object.
	OpWithdraw
)

// The events and records that need version 2 of the formats. An Op is also its
// code in a binary file, where two of its bits are flags: so these start at 0x40.
const (
	// OpArrive is OpEnter for a scope that arrives at Amount nanoseconds after the start, or after the last OpSync or OpEpoch.
	OpArrive Op = 0x40 + iota
	// OpSync makes each thread wait until all have done their events before it.
	OpSync
	// OpSpin is OpWork without a safepoint, so that a pause must wait for its end.
	OpSpin
	// OpTouch reads or writes Object's plain data.
	OpTouch
	// OpLoads stands for Amount loads of references that the trace leaves out.
	OpLoads
	// OpPin keeps Object from moving, until as many OpUnpin have come.
	OpPin
	// OpUnpin undoes one OpPin of Object.
	OpUnpin
	// OpCollectGently is OpCollect that leaves soft references alone.
	OpCollectGently
	// OpEpoch makes later times of arrival count from now. No thread waits.
	OpEpoch

	// OpThread is a record. It says that the next events are those of Tables.Threads[Index].
	OpThread Op = 0x40 + OpDeath
)

// IsEvent tells the program's events from the Builder's records.
func (op Op) IsEvent() bool { return op&OpDeath != OpDeath }

// An Event is one event or record of a trace. Fields that its Op does not name hold anything.
type Event struct {
	Op    Op
	Hints object.Hints
	// idle is how many events that work for no time follow. Imports have many, so
	// the Builder holds them without records of their own. A Reader gives none.
	idle   uint8
	Object ID
	Place  Place
	Index  uint32
	Slots  uint32
	Amount int64
}

// Pragmas returns those of an OpEnter or OpArrive.
func (e *Event) Pragmas() object.Pragmas {
	return object.Pragmas{On: object.Pragma(e.Slots), Off: object.Pragma(e.Slots >> 8)}
}

// IdleAfter is for an OpWork that a Reader gave. At least so many of the batch's next records are OpWork of no time, as half of an import's may be.
func (e *Event) IdleAfter() int { return int(e.Slots) }

func (e *Event) setWork(amount int64, idleAfter uint32) {
	e.Op, e.Amount, e.Slots = OpWork, amount, idleAfter
}

func (e *Event) setPragmas(p object.Pragmas) { e.Slots = uint32(p.On) | uint32(p.Off)<<8 }
