package sim

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A stride is a run of records during which the collector is sure not to be
// called: stores, reads, deaths, and the births that its lane takes. So the
// objects are all made first, and the events need no checks between them. The
// result is the same as that of one event at a time.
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
}

type halt struct{ at, birthsBefore int }

// shortestStride is the fewest records that pay for setting one up.
const shortestStride = 8

func (s *Replay) openStrides() {
	// No event of a stride may make a pause, and none does as much as this.
	const most = 8
	var dearest heap.Picos
	for w := range heap.Pauses {
		dearest += most * s.heap.Price(w)
	}
	for _, site := range s.sites {
		s.plainSites = append(s.plainSites, site.flags == 0)
	}
	_, hasLane := s.runtime.Collector().(collectors.Laner)
	s.striding, s.strideAt = hasLane && s.heap.Calm() && !s.detailed && dearest <= s.threshold, math.MaxInt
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
	if s.strideAt = end + 1; end-from < shortestStride || !h.Calm() {
		return false
	}
	lane := s.runtime.Lane()
	if most := min(s.breakAt-s.event, int64(lane.Stores)); most < int64(end-from) {
		end = from + int(max(most, 0))
		s.strideAt = max(end, from+shortestStride)
		last, _ = slices.BinarySearch(s.birthAt[:last], end)
	}
	for s.birthAt[s.nextBirth] < from {
		s.nextBirth++
	}
	births, refs := s.births[s.nextBirth:last], s.refs[s.nextBirth:last]
	n := h.CreateAhead(lane, births, refs)
	if s.nextBirth += n; n < len(births) {
		end = s.birthAt[s.nextBirth]
		s.strideAt = end + 1
	}
	if n > 0 {
		s.usedMax = max(s.usedMax, h.Used())
		s.fitTruths()
	} else if len(births) > 0 {
		s.strideAt += 2 * shortestStride // the lane may stay shut
	}
	s.follow(s.batch[from:end], births[:n], refs[:n])
	s.next = end
	return end > from
}

// follow replays the records of a stride, whose objects are made.
func (s *Replay) follow(records []trace.Event, births []heap.Birth, refs []heap.Ref) {
	for len(records) > 0 {
		events, born, stores := s.glide(records, refs)
		s.heap.CatchUp(births[:born], stores)
		if s.event += int64(events); events > 0 {
			s.op = records[events-1].Op
		}
		records, births, refs = records[events:], births[born:], refs[born:]
		switch {
		case len(records) == 0:
		case records[0].Op == trace.OpDeath:
			records = records[s.die(records):]
		default: // glide has done all but the store
			s.begin(records[0].Op)
			s.store(records[0].Place, s.byID[records[0].Object])
			records = records[1:]
		}
	}
	s.start = s.heap.Spent()
}

// glide replays events until a death, or a store that a barrier must hear of,
// and counts what it did. It makes no call, so its variables stay in registers.
func (s *Replay) glide(records []trace.Event, refs []heap.Ref) (events, born, stores int) {
	h, byID := s.heap, s.byID
	for i := range records {
		e := &records[i]
		var value heap.Ref
		switch {
		case e.Op == trace.OpSet:
			value = byID[e.Object]
		case e.Op == trace.OpNew:
			value = refs[born]
			born++
			s.allocatedObjects++
			s.allocatedBytes += object.Bytes(e.Amount)
			s.truths[value] = newTruth(s.allocatedObjects, e.Index, object.Bytes(e.Amount))
			byID[e.Object] = value
		case e.Op == trace.OpDeath:
			return i, born, stores
		case e.Op == trace.OpWork:
			s.work += object.Nanos(e.Amount)
			continue
		default:
			continue
		}
		if e.Place.Holder == 0 {
			h.Roots()[e.Place.Slot] = value
		} else if h.StoreQuietly(heap.Slot{Holder: byID[e.Place.Holder], Index: e.Place.Slot}, value) {
			stores++
		} else {
			return i, born, stores
		}
	}
	return len(records), born, stores
}
