package sim

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A stride is a run of records during which nothing can fall due: stores, reads,
// deaths, and the births that the collector's lane takes. So its objects are all
// made first, and its events need no checks between them. The result is the same
// as that of one event at a time.
type strides struct {
	striding   bool
	plainSites []bool // their objects have no finalizer
	// strideAt is the record of the batch from which a stride is next worth trying.
	strideAt int
	// births holds the batch's plain allocations, birthAt where they are in it, and refs what became of them.
	births  [trace.BatchLength]heap.Birth
	birthAt [trace.BatchLength + 1]int
	refs    [trace.BatchLength]heap.Ref
	// halts holds the records that no stride can pass, and then the batch's end.
	halts [trace.BatchLength + 1]halt
	// The entries before these are behind the replay.
	nextBirth, nextHalt int
	// quietStores counts those that the heap has yet to charge for.
	quietStores int
}

type halt struct{ at, birthsBefore int }

// shortestStride is the fewest records that pay for setting one up.
const shortestStride = 8

func (s *Replay) openStrides() {
	// No event of a stride may make a pause, and none does as much as this of any work.
	const most = 8
	var dearest heap.Picos
	for w := range heap.Pauses {
		dearest += most * s.heap.Price(w)
	}
	for _, site := range s.sites {
		s.plainSites = append(s.plainSites, site.flags == 0)
	}
	s.striding, s.strideAt = s.runtime.HasLane() && !s.detailed && dearest <= s.threshold, math.MaxInt
}

// plan sorts out a new batch.
func (s *Replay) plan() {
	if !s.striding {
		return
	}
	batch, sites, below := s.batch, s.plainSites, uint64(s.noteworthy)
	var b, h uint
	for _, i := range s.reader.Marks() {
		switch e := &batch[i]; {
		case e.Op == trace.OpNew && e.Hints == 0 && sites[e.Index] && uint64(e.Amount) <= below:
			birth := &s.births[b%trace.BatchLength]
			birth.Size, birth.Slots, s.birthAt[b%trace.BatchLength] = object.Bytes(e.Amount), e.Slots, int(i)
			b++
		case e.Op != trace.OpWork || s.paced:
			s.halts[h%trace.BatchLength] = halt{int(i), int(b)}
			h++
		}
	}
	s.birthAt[b], s.halts[h] = len(batch), halt{len(batch), int(b)}
	s.strideAt, s.nextBirth, s.nextHalt = 0, 0, 0
}

// stride replays as many records as it can, starting with an event, and reports whether it did any.
func (s *Replay) stride() bool {
	h, from := s.heap, s.next
	for s.halts[s.nextHalt].at < from {
		s.nextHalt++
	}
	end, last := s.halts[s.nextHalt].at, s.halts[s.nextHalt].birthsBefore
	if s.strideAt = end + 1; end-from < shortestStride {
		return false
	}
	lane, calm := s.runtime.Lane(), h.Calm()
	if !calm && !lane.Counted {
		return false
	}
	if safe := s.safeEnd(from, end, lane); safe < end {
		if end, s.strideAt = safe, safe+1; end-from < shortestStride {
			s.strideAt += 8 * shortestStride // the next try would fare no better
			return false
		}
		last, _ = slices.BinarySearch(s.birthAt[:last], end)
	}
	for s.birthAt[s.nextBirth] < from {
		s.nextBirth++
	}
	n := h.CreateAhead(lane, s.births[s.nextBirth:last], s.refs[s.nextBirth:last])
	if s.nextBirth+n < last {
		end = s.birthAt[s.nextBirth+n]
		if s.strideAt = end + 1; n == 0 {
			s.strideAt += 2 * shortestStride // the lane may stay shut
		}
	}
	if n > 0 {
		s.usedMax = max(s.usedMax, h.Used())
		s.fitTruths()
	}
	if calm {
		s.follow(s.batch[from:end])
	} else {
		s.march(s.batch[from:end])
	}
	s.next, s.start = end, h.Spent()
	s.review()
	return end > from
}

// safeEnd shortens a stride to what is sure to need neither a sample, a stop nor the collector.
func (s *Replay) safeEnd(from, end int, lane heap.Lane) int {
	end = from + int(max(min(int64(end-from), s.breakAt-s.event, int64(lane.Stores)), 0))
	if !lane.Counted {
		return end
	}
	for i, batch := from, s.batch[:min(end+1, len(s.batch))]; i < len(batch); i++ {
		if batch[i].Op == trace.OpWork {
			return min(i, end)
		}
		if !batch[i].Op.IsEvent() {
			return i - 1
		}
	}
	// The last event's deaths may be in the next batch.
	return min(end, len(s.batch)-1)
}

// follow replays a stride in a calm heap.
func (s *Replay) follow(records []trace.Event) {
	for len(records) > 0 {
		first := s.nextBirth
		n := s.glide(records)
		s.catchUp(records[:n], first)
		switch records = records[n:]; {
		case len(records) == 0:
		case records[0].Op == trace.OpDeath:
			records = records[s.die(records):]
		case records[0].Op == trace.OpWork:
			records = records[s.other(&records[0]):]
		default: // glide has done all but the store
			s.begin(records[0].Op)
			s.store(records[0].Place, s.byID[records[0].Object])
			records = records[1:]
		}
	}
}

// catchUp counts and charges for some events, whose births start at first.
func (s *Replay) catchUp(events []trace.Event, first int) {
	s.heap.CatchUp(s.births[first:s.nextBirth], s.quietStores)
	if s.event, s.quietStores = s.event+int64(len(events)), 0; len(events) > 0 {
		s.op = events[len(events)-1].Op
	}
}

// glide replays events until a death, or a store that a barrier must hear of,
// and returns how many. It makes no call, so its variables stay in registers.
func (s *Replay) glide(records []trace.Event) int {
	byID, roots := s.byID, s.heap.Roots()
	for i := range records {
		e := &records[i]
		switch e.Op {
		case trace.OpSet:
		case trace.OpNew:
			byID[e.Object] = s.bornAhead(e)
		case trace.OpDeath:
			return i
		case trace.OpWork:
			if s.work+object.Nanos(e.Amount) >= s.observeAt {
				return i
			}
			s.work += object.Nanos(e.Amount)
			continue
		default:
			continue
		}
		if value := byID[e.Object]; e.Place.Holder == 0 {
			roots[e.Place.Slot] = value
		} else if s.heap.StoreQuietly(heap.Slot{Holder: byID[e.Place.Holder], Index: e.Place.Slot}, value) {
			s.quietStores++
		} else {
			return i
		}
	}
	return len(records)
}

// march replays a stride that has no deaths, and whose every store a barrier hears of.
// Inlined itself, it would not have its callees inlined.
//
//go:noinline
func (s *Replay) march(events []trace.Event) {
	first := s.nextBirth
	for i := range events {
		e := &events[i]
		switch e.Op {
		case trace.OpSet:
		case trace.OpNew:
			s.byID[e.Object] = s.bornAhead(e)
		case trace.OpWork:
			s.work += object.Nanos(e.Amount)
			continue
		default:
			continue
		}
		// This is store, which the compiler would not inline.
		if value := s.byID[e.Object]; e.Place.Holder == 0 {
			s.heap.StoreRoot(e.Place.Slot, value)
		} else {
			s.heap.Store(heap.Slot{Holder: s.byID[e.Place.Holder], Index: e.Place.Slot}, value)
		}
	}
	s.catchUp(events, first)
}

// bornAhead takes the next object that the stride has made.
func (s *Replay) bornAhead(e *trace.Event) heap.Ref {
	r := s.refs[uint(s.nextBirth)%trace.BatchLength]
	s.nextBirth++
	s.allocatedObjects++
	s.allocatedBytes += object.Bytes(e.Amount)
	s.truths[r] = newTruth(s.allocatedObjects, e)
	return r
}
