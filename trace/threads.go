package trace

import (
	"github.com/gcsim-project/gcsim/object"
)

// MaxThreads is the most threads that a trace may have.
const MaxThreads = 1 << 16

// A ThreadID indexes Tables.Threads. The zero ThreadID is MainThread.
type ThreadID uint32

// threads follows which thread is running, and the scopes that each has open.
type threads struct {
	nesting
	running   ThreadID
	others    []nesting // by ThreadID
	threadIDs map[string]ThreadID
	open      int // scopes, in all threads
}

type nesting struct {
	scopes []object.Pragma // what was in force outside each open scope
	pragma object.Pragma
}

// DeclareThread returns the thread of this name.
func (b *Builder) DeclareThread(name string) ThreadID {
	if id, ok := b.threadIDs[name]; ok || name == MainThread {
		return id
	}
	if b.threadIDs == nil {
		b.threadIDs, b.tables.Threads, b.ledger.Extended = map[string]ThreadID{}, []string{MainThread}, true
	}
	if len(b.tables.Threads) == MaxThreads {
		b.fail("there are more threads than the limit of %d", MaxThreads)
		return 0
	}
	b.threadIDs[name], b.tables.Threads = ThreadID(len(b.tables.Threads)), append(b.tables.Threads, name)
	return b.threadIDs[name]
}

// Thread says whose the next events are. It is not an event itself.
func (b *Builder) Thread(id ThreadID) {
	if id == b.running {
		return
	}
	if int(id) >= len(b.tables.Threads) {
		b.fail("thread %d is not declared", id)
		return
	}
	b.others = extend(b.others, len(b.tables.Threads))
	b.others[b.running], b.nesting, b.running = b.nesting, b.others[id], id
	if b.begin() {
		b.setRoom(b.room - 1)
		b.emit(Event{Op: OpThread, Index: uint32(id)})
	}
}

// Sync makes each thread wait until all have done their events so far. Later times of arrival count from then.
func (b *Builder) Sync() {
	b.ledger.Arrivals = true
	b.amount(OpSync, "", 0)
}

// Pragmas returns those in force in the running thread.
func (b *Builder) Pragmas() object.Pragma { return b.pragma }

// Epoch makes later times of arrival count from now. No thread waits.
func (b *Builder) Epoch() { b.amount(OpEpoch, "", 0) }

// Enter opens a scope of the running thread. Use Unnamed for one that only carries pragmas.
func (b *Builder) Enter(name string, pragmas object.Pragmas) { b.enter(OpEnter, name, pragmas, 0) }

// Arrive is Enter for a scope that arrives at a time since the start, or since the
// last Sync or Epoch. The thread idles until then, and the scope's latency counts from then.
func (b *Builder) Arrive(name string, pragmas object.Pragmas, at object.Nanos) {
	if at < 0 || at > MaxWork {
		b.fail("a time of arrival must be between 0 and %v", MaxWork)
	}
	b.ledger.Arrivals = true
	b.enter(OpArrive, name, pragmas, at)
}

func (b *Builder) enter(op Op, name string, pragmas object.Pragmas, at object.Nanos) {
	if b.open == MaxScopeDepth {
		b.fail("scopes are nested deeper than the limit of %d", MaxScopeDepth)
	} else if !validPragmas(pragmas) {
		b.fail("a scope's pragmas contradict each other")
	}
	if b.begin() {
		e := Event{Op: op, Index: b.name(name), Amount: int64(at)}
		e.setPragmas(pragmas)
		b.emit(e)
		b.ledger.Pragmas |= pragmas.On
		b.scopes, b.open = append(b.scopes, b.pragma), b.open+1
		b.pragma = pragmas.Within(b.pragma)
	}
}

func validPragmas(p object.Pragmas) bool {
	return p.On&p.Off == 0 && p.On|p.Off < object.Local<<1 && p.On.Hints().Check() == nil
}

// Leave closes the running thread's innermost scope.
func (b *Builder) Leave() {
	if len(b.scopes) == 0 && b.open > 0 {
		b.fail("leave without an enter in the thread %s", b.tables.Threads[b.running])
	} else if len(b.scopes) == 0 {
		b.fail("leave without an enter")
	}
	if b.begin() {
		b.emit(Event{Op: OpLeave})
		b.pragma, b.open = pop(&b.scopes), b.open-1
	}
}
