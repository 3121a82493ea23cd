package sim

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// The batcher is the mutator's fast twin. It replays a batch of records during which
// nothing can fall due: stores, loads, deaths, and the births that the collector's lane
// takes. So it makes all their objects first, and checks for no safepoint between them.
type batcher struct {
	m       *mutator
	records []trace.Event
	// plain says which sites' objects have no finalizer or weak slot, and largest bounds a plain birth.
	plain   []bool
	largest uint64
	// marked is 1 for each Op that a plan must look at, and marks says where those are.
	marked [256]uint8
	marks  [trace.BatchLength]uint16
	// retryAt is the record from which a batch is next worth trying.
	retryAt int

	// births holds the plain allocations among the records, birthAt where they are, and refs what became of them.
	births  [trace.BatchLength]heap.Birth
	birthAt [trace.BatchLength + 1]int
	refs    [trace.BatchLength]heap.Ref
	// halts holds the records that no batch can pass, and then their end.
	halts [trace.BatchLength + 1]halt
	// The entries before these are behind the replay.
	nextBirth, nextHalt int
	// unheard counts the stores that the heap has yet to charge for.
	unheard int
}

type halt struct{ at, birthsBefore int }

// shortestBatch is the fewest records that pay for setting one up.
const shortestBatch = 8

// unbatchedPhases have work that, like a page fault, no event of a batch does.
var unbatchedPhases = []string{"fixed", "roots", "compacting", "sweeping", "timely", "pinning"}

// open turns the batcher on, if the run allows it.
func (b *batcher) open(m *mutator) {
	// No event of a batch may make a pause, and none does as much as this of any work.
	const most = 8
	var dearest machine.Picos
	for w, c := range machine.Counters() {
		if !slices.Contains(unbatchedPhases, c.Phase) && machine.Work(w) != machine.FreshPages {
			dearest += most * m.clock.machine.Price(machine.Work(w))
		}
	}
	b.retryAt, b.largest = math.MaxInt, math.MaxInt64
	if m.config.Unbatched || !m.runtime.HasLane() || dearest > m.threshold {
		return
	}
	if b.m = m; m.stats.mapper != nil {
		b.largest = uint64(m.stats.mapper.largeSize)
	}
	for _, site := range m.finalizers.sites {
		b.plain = append(b.plain, !site.unusual)
	}
	for op := range b.marked {
		switch op := trace.Op(op); {
		case op == trace.OpSet, op == trace.OpGet, op == trace.OpTouch, op == trace.OpLoads, op == trace.OpDeath:
		case op != trace.OpWork || m.paced && !m.runtime.Lane().Counted:
			b.marked[op] = 1
		}
	}
}

// plan sorts out the next records.
func (b *batcher) plan(records []trace.Event) {
	if b.m == nil {
		return
	}
	var births, halts uint
	for _, i := range b.marks[:b.mark(records)] {
		if e := &records[i]; e.Op == trace.OpNew && e.Hints == 0 && b.plain[e.Index] && uint64(e.Amount) <= b.largest {
			birth := &b.births[births%trace.BatchLength]
			birth.Size, birth.Slots, b.birthAt[births%trace.BatchLength] = object.Bytes(e.Amount), e.Slots, int(i)
			births++
		} else {
			b.halts[halts%trace.BatchLength] = halt{int(i), int(births)}
			halts++
		}
	}
	b.birthAt[births], b.halts[halts] = len(records), halt{len(records), int(births)}
	b.records, b.retryAt, b.nextBirth, b.nextHalt = records, 0, 0, 0
}

// mark lists the records that a plan must look at. It has no branch, as the host could not predict one.
func (b *batcher) mark(records []trace.Event) (n uint64) {
	marks, marked := &b.marks, &b.marked
	for i := range records {
		marks[n%trace.BatchLength] = uint16(i)
		n += uint64(marked[records[i].Op])
	}
	return n
}

// run replays as many records as it can, from an event on and with at most so many events, and returns how many.
func (b *batcher) run(from int, events int64) int {
	m := b.m
	for b.halts[b.nextHalt].at < from {
		b.nextHalt++
	}
	end, last := b.halts[b.nextHalt].at, b.halts[b.nextHalt].birthsBefore
	if b.retryAt = end + 1; end-from < shortestBatch || len(m.oracle.exposed) > 0 {
		return 0
	}
	lane, idle := m.runtime.Lane(), m.driver.BarriersIdle()
	if !idle && !lane.Counted {
		return 0
	}
	if safe := b.safeEnd(from, from+int(max(min(int64(end-from), events, int64(lane.Stores)), 0)), lane.Counted); safe < end {
		if end, b.retryAt = safe, safe+1; end-from < shortestBatch {
			b.retryAt += 2 * shortestBatch // the next try would fare no better
			return 0
		}
		last, _ = slices.BinarySearch(b.birthAt[:last], end)
	}
	for b.birthAt[b.nextBirth] < from {
		b.nextBirth++
	}
	n := m.driver.CreateAll(lane, b.births[b.nextBirth:last], b.refs[b.nextBirth:last])
	if b.nextBirth+n < last {
		end = b.birthAt[b.nextBirth+n]
		if b.retryAt = end + 1; n == 0 {
			b.retryAt += 2 * shortestBatch // the lane may stay shut
		}
	}
	m.stats.placed(0, 0)
	m.oracle.fit()
	for records := b.records[from:end]; len(records) > 0; {
		first := b.nextBirth
		n := b.replay(records, idle && !m.driver.TracksReferences())
		m.driver.BornAll(b.births[first:b.nextBirth], b.refs[first:])
		m.driver.ChargeUnheard(b.unheard)
		m.clock.event, b.unheard = m.clock.event+int64(n), 0
		if n > 0 {
			m.op, m.worked = records[n-1].Op, object.Nanos(records[n-1].Amount)
		}
		if records = records[n:]; len(records) > 0 {
			records = records[m.apply(records):]
		}
	}
	m.start = m.clock.machine.Spent()
	return end - from
}

// safeEnd shortens a batch under reference counting, where an event at which an object dies needs a safepoint.
func (b *batcher) safeEnd(from, end int, counted bool) int {
	if !counted {
		return end
	}
	for i, records := from, b.records[:min(end+1, len(b.records))]; i < len(records); i++ {
		if !records[i].Op.IsEvent() {
			return i - 1
		}
	}
	// The last event's deaths may be among the next records.
	return min(end, len(b.records)-1)
}

// replay replays events up to a record that needs the time, and returns how many.
func (b *batcher) replay(records []trace.Event, idle bool) int {
	m := b.m
	byID, roots := m.byID, m.driver.Roots()
	for i := 0; i < len(records); i++ {
		e := &records[i]
		switch e.Op {
		case trace.OpSet:
		case trace.OpNew:
			byID[e.Object] = b.refs[uint(b.nextBirth)%trace.BatchLength]
			m.driver.Initialize(&b.births[uint(b.nextBirth)%trace.BatchLength])
			b.nextBirth++
			m.oracle.expect(byID[e.Object], e)
			m.oracle.count(e)
			if m.oracle.detailed {
				m.oracle.noteBirth(byID[e.Object], m.clock.event+int64(i)+1)
			}
		case trace.OpGet:
			if e.Place.Holder != 0 || !idle { // no one hears of a load from a root
				m.load(e.Place)
			}
			continue
		case trace.OpTouch:
			m.touch(e.Object)
			continue
		case trace.OpLoads:
			m.driver.LoadUnseen(e.Amount)
			continue
		default:
			if e.Op == trace.OpDeath || m.clock.coreless || m.clock.work+object.Nanos(e.Amount) >= m.stats.observeAt {
				return i
			}
			m.clock.work += object.Nanos(e.Amount)
			i += e.IdleAfter()
			continue
		}
		if value := byID[e.Object]; idle && e.Place.Holder == 0 {
			roots[e.Place.Slot] = value
		} else if idle && m.driver.StoreUnheard(heap.Slot{Holder: byID[e.Place.Holder], Index: e.Place.Slot}, value) {
			b.unheard++
			m.clock.accesses++
		} else {
			m.store(e.Place, value)
		}
	}
	return len(records)
}
