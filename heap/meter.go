package heap

import "github.com/gcsim-project/gcsim/object"

// A Meter counts a collector's work, and prices it as it goes.
type Meter struct {
	counts Counts
	prices Prices
	// spent is on the program's thread, and leaves out zeroing, which is never a pause.
	spent      Picos
	background Picos

	// Alert asks for the collector's Step, and for accounting, at the end of the current event.
	Alert bool
	// Threads is how many threads share a pause.
	Threads int
	// items and rounds measure how parallel the current pause's tracing is.
	items, rounds int64
	round         []Ref
	stop          string

	Collections, FullCollections int64
	TracedBytes, PromotedBytes   object.Bytes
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
func (m *Meter) Delay() Picos { return m.spent + Picos(m.counts[ZeroedBytes])*m.prices[ZeroedBytes] }

// Total returns the time of all GC work, on any thread.
func (m *Meter) Total() Picos { return m.Delay() + m.background }

// Background does work on a thread of the collector's own, and returns how long it took there.
func (m *Meter) Background(work func()) Picos {
	before, items, rounds := m.spent, m.items, m.rounds
	work()
	took := m.spent - before
	m.spent, m.background = before, m.background+took
	m.items, m.rounds = items, rounds
	return took
}

// Stop stops the program until the end of the current event. The kind names the pause.
func (m *Meter) Stop(kind string) { m.stop, m.Alert = kind, true }

// ready records that n objects could all be scanned at once.
func (m *Meter) ready(n int) {
	m.items += int64(n)
	m.rounds += int64((n + m.Threads - 1) / m.Threads)
}

// Share empties a stack of work, which visit may add to, in rounds of one object per thread.
func (m *Meter) Share(stack *[]Ref, visit func(Ref)) {
	for n := len(*stack); n > 0; n = len(*stack) {
		n -= min(n, m.Threads)
		m.round, *stack = append(m.round[:0], (*stack)[n:]...), (*stack)[:n]
		for _, r := range m.round {
			visit(r)
		}
		m.ready(len(m.round))
	}
}

// Elapsed returns how long work of the current pause takes on its threads. The
// whole pause gains what its tracing does, so one long list gains nothing.
func (m *Meter) Elapsed(work Picos) Picos {
	if m.stop == "" || m.items == m.rounds {
		return work
	}
	return Picos(float64(work) * (float64(m.rounds) / float64(m.items)))
}

// EndEvent closes the books of an event that began when Spent was start. It
// returns the kind of pause that the event was, or "" for none.
func (m *Meter) EndEvent(start, threshold Picos) string {
	kind, work := m.stop, m.spent-start
	if kind == "" && work > threshold {
		kind = "inline"
	}
	if kind != "" {
		shared := work - m.Elapsed(work)
		m.spent, m.background = m.spent-shared, m.background+shared
		m.Count(Pauses, 1)
	}
	m.stop, m.items, m.rounds = "", 0, 0
	return kind
}

// Begin starts a collection that stops the program. A full one examines the whole heap.
func (h *Heap) Begin(kind string, full bool) {
	if h.stop == "" {
		h.UsedBefore, h.TablesBefore = h.used, h.TableBytes()
	}
	h.FinishSweeping()
	h.Stop(kind)
	h.Collections++
	if full {
		h.FullCollections++
	}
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
