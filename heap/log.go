package heap

import "github.com/gcsim-project/gcsim/object"

// A Kind names a pause by the widest thing that it did. A collector may have words of its own.
type Kind string

// The kinds of pause that the stock collectors make.
const (
	Young       Kind = "young"
	Mixed       Kind = "mixed"   // the young regions, and some old ones
	Partial     Kind = "partial" // all but the tardy objects
	Full        Kind = "full"
	Local       Kind = "local"  // the objects of a local scope
	InitialMark Kind = "roots"  // starts concurrent marking
	Remark      Kind = "remark" // ends it
	Counts      Kind = "counts" // applies deferred reference counts
	Cycles      Kind = "cycles" // searches for dead cycles
	Inline      Kind = "inline" // stops no other thread, but is much work within one event
)

// A Log holds the totals that a GC log would show. The parts keep it.
type Log struct {
	// Collections counts those of every kind. One that is local, or only applies counts, is none of the other three.
	Collections, Young, Full, Concurrent int64
	// Traced is marked or copied, and Swept is freed by lazy and concurrent sweeps.
	Traced, Promoted, Swept object.Bytes
	// UsedBefore and TablesBefore are the bytes in use, and in side tables, when the latest collection's pause began.
	UsedBefore, TablesBefore object.Bytes

	// Survived is what the latest concurrent cycle marked or took as old, without the objects born during it.
	Survived object.Bytes

	pause Kind // empty while the program runs
	// brief says that only StopBriefly has asked for that pause.
	brief bool
	// promoting says that the collection under way is one of young objects.
	promoting bool
}

// Widen is for a collection that began as the kind Counts, and then goes on to search
// the whole heap for cycles. It makes that a full collection, without counting a second one.
func (l *Log) Widen() { l.Full++ }

// Begin starts a collection that stops the program. A full one examines the whole heap; any other is young.
func (h *Heap) Begin(kind Kind, full bool) {
	prepareTrace(h, kind)
	l := &h.Log
	l.Collections++
	if l.promoting = false; full {
		l.Full++
	} else if kind != Local && kind != Counts {
		l.Young++
		l.promoting = kind != Partial
	}
}

func prepareTrace(h *Heap, kind Kind) {
	if h.Log.pause == "" {
		h.Log.UsedBefore, h.Log.TablesBefore = h.used, Driver{h}.TableBytes()
	}
	h.Stop(kind)
	h.FinishSweeping()
}

// Stop stops the program until the end of the current event, and counts no collection.
func (h *Heap) Stop(kind Kind) {
	h.Log.pause, h.Log.brief, h.safepoint = kind, false, true
	h.Machine.Stop()
}

// RequestSafepoint asks for a call of the collector's Step at the end of the current event.
func (h *Heap) RequestSafepoint() { h.safepoint = true }
