package convert

import (
	"cmp"
	"fmt"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

const (
	// A thread that does less than both of these, such as a shutdown hook, has its events in another's.
	// Otherwise it would count as a core's worth of the program.
	fewRecords, littleTime = 2000, 5 * object.Millisecond
	// shortestTurn is the fewest records between two changes of thread, each of which slows a replay.
	// Where threads ran side by side, some events so go to a neighbour, but no time does.
	shortestTurn = 32
	// shortestWait is the least that is worth an event.
	shortestWait = 50 * object.Microsecond
)

// A schedule gives the trace its threads, their own time, and their waits.
type schedule struct {
	b        *trace.Builder
	names    map[ref]string
	overhead overhead
	prices   Prices

	threads   map[uint32]*thread
	current   *thread // whose record is being replayed
	currentID uint32
	turn      int // records since the trace changed its thread

	lane    *lane // that the trace is in
	vacant  []*lane
	taken   map[string]bool
	running int // lanes that are neither blocked nor vacant

	// These are in the program's own time: the latest lane's clock, and the last Sync.
	latest, synced object.Nanos
	wall           uint32 // at the last tick of any thread, in microseconds
}

// A lane is a thread of the trace. When its Java thread ends, the next to start takes it.
type lane struct {
	id      trace.ThreadID
	clock   object.Nanos
	blocked bool
}

type thread struct {
	minor  bool
	lane   *lane // nil if it is minor, or has ended
	object ref
	// These count from its last tick.
	records, allocations int64
	bytes                object.Bytes
	// owed is overhead that was more than the time measured, in nanoseconds.
	owed float64
}

func newSchedule(b *trace.Builder, d *dump, activities map[uint32]*activity, prices Prices) *schedule {
	main := &lane{blocked: true}
	s := &schedule{
		b: b, names: d.threadNames, overhead: d.overhead, prices: prices, threads: map[uint32]*thread{},
		current: &thread{}, lane: main, vacant: []*lane{main}, taken: map[string]bool{trace.MainThread: true},
	}
	for id, a := range activities {
		s.threads[id] = &thread{minor: a.records < fewRecords && object.Nanos(a.cpu) < littleTime}
	}
	return s
}

// enter starts a record of a thread.
func (s *schedule) enter(id uint32) *thread {
	if id != s.currentID {
		s.current, s.currentID = s.threads[id], id
	}
	if s.turn++; s.turn > shortestTurn && s.current.lane != s.lane {
		s.settle()
	}
	s.current.records++
	return s.current
}

// settle makes the next event the current thread's own.
func (s *schedule) settle() {
	if l := s.current.lane; l != nil && l != s.lane {
		s.b.Thread(l.id)
		s.lane, s.turn = l, 0
	}
}

func (s *schedule) start(e *record) {
	t, first := s.current, s.wall == 0
	if s.wall = e.number | 1; t.minor && !first || t.lane != nil {
		return
	}
	if n := len(s.vacant); n > 0 {
		t.lane, s.vacant = s.vacant[n-1], s.vacant[:n-1]
	} else if len(s.taken) < trace.MaxThreads {
		t.lane = &lane{id: s.b.DeclareThread(s.unique(cmp.Or(s.names[t.object], "thread"))), blocked: true}
	} else {
		return
	}
	s.settle()
	s.sync()
	s.setBlocked(t.lane, false)
}

func (s *schedule) unique(name string) string {
	if s.taken[name] {
		name = fmt.Sprintf("%s#%d", name, s.currentID)
	}
	s.taken[name] = true
	return name
}

func (s *schedule) end() {
	t := s.current
	if t.object = 0; t.lane != nil {
		s.setBlocked(t.lane, true)
		s.vacant, t.lane = append(s.vacant, t.lane), nil
	}
}

func (s *schedule) setBlocked(l *lane, blocked bool) {
	if l.blocked && !blocked {
		s.running++
	} else if blocked && !l.blocked {
		s.running--
	}
	l.blocked = blocked
}

func (s *schedule) tick(e *record) {
	t, cpu, loads, counts := s.current, object.Nanos(e.holder), e.old, e.value
	s.settle()
	if t.lane != nil && t.lane.blocked {
		// Clocks are read before their records are reserved, so they can be a little out of order.
		s.wake(object.Nanos(int32(e.number-s.wall))*object.Microsecond - cpu)
	}
	if s.wall = e.number | 1; t.lane != nil {
		s.setBlocked(t.lane, e.kind() == block)
	}
	if loads > 0 {
		s.b.Loads(int64(loads))
	}
	own := float64(cpu) - t.owed -
		float64(t.records)*s.overhead.record - float64(counts)*s.overhead.count - float64(t.allocations)*s.overhead.allocation -
		float64(t.records-t.allocations)*s.prices.Store - float64(t.bytes)*s.prices.Byte
	t.records, t.allocations, t.bytes, t.owed = 0, 0, 0, max(0, -own)
	if work := object.Nanos(own); work > 0 {
		s.b.Work(work)
		s.advance(max(s.lane.clock, s.synced) + work)
	}
}

func (s *schedule) advance(to object.Nanos) { s.lane.clock, s.latest = to, max(s.latest, to) }

// wake ends a wait. The thread goes on from where the others have got to, and later by as long as none of them was heard of.
func (s *schedule) wake(quiet object.Nanos) {
	if quiet < shortestWait {
		quiet = 0
	}
	at, clock := s.latest+quiet, max(s.lane.clock, s.synced)
	if at-clock < shortestWait {
		return
	}
	// A Sync counts the collector's pauses too, but would hold up the lanes that are running.
	if s.running == 0 {
		if s.sync(); quiet == 0 {
			return
		}
	}
	s.b.Arrive(trace.Unnamed, object.Pragmas{}, at-s.synced)
	s.b.Leave()
	s.advance(at)
}

func (s *schedule) sync() {
	if s.latest > s.synced {
		s.b.Sync()
		s.synced = s.latest
	}
}
