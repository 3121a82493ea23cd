package heap

import "github.com/gcsim-project/gcsim/object"

// A Meter counts a collector's work, and prices it as it goes.
type Meter struct {
	counts Counts
	prices Prices
	// spent is on the program's thread, and leaves out zeroing, which is never a pause.
	spent      Picos
	background Picos
	// preempted is what background threads took from the program, for want of cores of their own.
	preempted Picos

	// Alert asks for the collector's Step, and for accounting, at the end of the current event.
	Alert bool
	// Cores is how many the program and the collector share, and Threads how many threads share a pause.
	Cores, Threads int
	// shared is the current pause's work whose parallelism is known, and span how long that takes.
	shared, span Picos
	round        []Ref
	stop         string

	Collections, YoungCollections, FullCollections, ConcurrentCycles int64
	TracedBytes, PromotedBytes                                       object.Bytes
	// SweptBytes counts what lazy and concurrent sweeps have freed.
	SweptBytes object.Bytes
	// UsedBefore and TablesBefore are the bytes in use, and in side tables, when the latest pause's first collection began.
	UsedBefore, TablesBefore object.Bytes
}

// Count records n units of work.
func (m *Meter) Count(w Work, n int64) {
	m.counts[w] += n
	m.spent += Picos(n) * m.prices[w]
}

// Counts returns the work done so far.
func (m *Meter) Counts() *Counts { return &m.counts }

// Allocated returns the footprints of all objects born so far.
func (m *Meter) Allocated() object.Bytes { return object.Bytes(m.counts[ZeroedBytes]) }

// Price returns the time that one unit of work takes.
func (m *Meter) Price(w Work) Picos { return m.prices[w] }

// Spent returns the time that the program's thread has given to work that can make a pause.
func (m *Meter) Spent() Picos { return m.spent }

// Delay returns all the time that GC work has taken from the program's thread.
func (m *Meter) Delay() Picos {
	return m.spent + m.preempted + Picos(m.counts[ZeroedBytes])*m.prices[ZeroedBytes]
}

// Total returns the time of all GC work, on any thread.
func (m *Meter) Total() Picos { return m.Delay() + m.background }

// Background does work on threads of the collector's own, and returns its CPU time, and what that took from the program.
// With too few cores, all threads slow down alike.
func (m *Meter) Background(threads int, work func()) (took, preempted Picos) {
	before, shared, span := m.spent, m.shared, m.span
	work()
	took = m.spent - before
	preempted = took * Picos(max(threads+1-m.Cores, 0)) / Picos(threads*m.Cores)
	m.spent, m.background, m.preempted = before, m.background+took-preempted, m.preempted+preempted
	m.shared, m.span = shared, span
	return took, preempted
}

// Stop stops the program until the end of the current event. The kind names the pause.
func (m *Meter) Stop(kind string) { m.stop, m.Alert = kind, true }

// divide records that the work since Spent was start came in so many independent pieces.
func (m *Meter) divide(start Picos, pieces int) {
	if m.stop != "" {
		m.shared += m.spent - start
		m.span += (m.spent - start) / Picos(min(max(pieces, 1), m.Threads))
	}
}

// slotsPerPiece is how finely threads split the scan of a large array.
const slotsPerPiece = 512

// Share empties a stack of objects, which visit may add to, as the pause's threads would.
// In each round they take the top objects, and each follows its own depth first for a while.
func (h *Heap) Share(stack *[]Ref, visit func(Ref)) {
	const perThread, steps = 8, 64
	for len(*stack) > 0 {
		rest := max(len(*stack)-perThread*h.Threads, 0)
		h.round, *stack = append(h.round[:0], (*stack)[rest:]...), (*stack)[:rest]
		start, longest := h.spent, Picos(0)
		for _, r := range h.round {
			base, path := len(*stack), Picos(0)
			*stack = append(*stack, r)
			// What it finds beside its path is for other threads, so it stops at a fork.
			for n := 0; n < steps && len(*stack) == base+1; n++ {
				r, *stack = (*stack)[base], (*stack)[:base]
				before := h.spent
				visit(r)
				path += (h.spent - before) / Picos(1+h.objects[r].slots/slotsPerPiece)
			}
			longest = max(longest, path)
		}
		h.shared += h.spent - start
		h.span += max((h.spent-start)/Picos(h.Threads), longest)
	}
}

// Elapsed returns how long work of the current pause takes on its threads. Work
// that follows the trace, such as compaction, gains what the trace does.
func (m *Meter) Elapsed(work Picos) Picos {
	if m.stop == "" || m.shared == m.span {
		return work
	}
	return Picos(float64(work) * (float64(m.span) / float64(m.shared)))
}

// EndEvent closes the books of an event that began when Spent was start. It
// returns the kind of pause that the event was, or "" for none.
func (m *Meter) EndEvent(start, threshold Picos) string {
	kind, work := m.stop, m.spent-start
	if kind != "" {
		shared := work - m.Elapsed(work)
		m.spent, m.background = m.spent-shared, m.background+shared
		m.Count(Pauses, 1)
	} else if work > threshold {
		kind = "inline"
	}
	m.stop, m.shared, m.span = "", 0, 0
	return kind
}

// Begin starts a collection that stops the program. A full one examines the whole heap.
func (h *Heap) Begin(kind string, full bool) {
	h.Prepare(kind)
	h.Collections++
	if full {
		h.FullCollections++
	} else if kind != "local" && kind != "counts" {
		h.YoungCollections++
	}
}

// Prepare stops the program, and readies the heap for a trace.
func (h *Heap) Prepare(kind string) {
	if h.stop == "" {
		h.UsedBefore, h.TablesBefore = h.used, h.TableBytes()
	}
	h.Stop(kind)
	h.FinishSweeping()
	h.cache.empty()
}

// AddTable registers a side table, by a function that gives its present size.
func (h *Heap) AddTable(size func() object.Bytes) { h.tables = append(h.tables, size) }

// TableBytes returns the size of all side tables. They lie outside the heap limit.
func (h *Heap) TableBytes() object.Bytes {
	var sum object.Bytes
	for _, size := range h.tables {
		sum += size()
	}
	return sum
}
