// Package convert turns what the agent wrote into a trace.
//
// The dump has every object that the program ever allocated, in order of birth
// and as it was at the end, and a log of the stores, each with the value that it
// overwrote. There are three passes:
//
//  1. The log is undone, from its end. That leaves each slot with its first value,
//     whatever put it there: a constructor, clone, reflection or the JVM. It also
//     counts how often each object is mentioned.
//  2. The recorder's own objects are dropped, unless the program reaches them.
//  3. The log is replayed into a trace.Builder. An object is born when the log
//     first mentions it or a later one, and has a root until its last mention.
//     So no object is used after its death, and the Builder finds that death.
package convert

import (
	"context"
	"fmt"
	"io"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record/internal/instrument"
	"github.com/gcsim-project/gcsim/trace"
)

// Prices are what a simulation charges the program under any collector, in nanoseconds.
type Prices struct{ Store, Byte float64 }

// Options say how to read a dump.
type Options struct {
	// Sites and Fields say what the log's numbers stand for.
	Sites  []string
	Fields []instrument.Field
	// Prices are taken off the measured time, which would otherwise be paid twice.
	Prices Prices
	// Archive is what the JVM has in its old generation from the start, when it is not recorded.
	Archive object.Bytes
	// NoExplicitGCs leaves System.gc() out.
	NoExplicitGCs bool
	Notes         []string
	// Progress, if not nil, hears how much is done, from 0 to 1.
	Progress func(share float64)
}

// Convert reads a dump. The caller closes the trace.
func Convert(ctx context.Context, file io.ReaderAt, o Options) (*trace.Trace, error) {
	d, err := readDump(file)
	if err != nil {
		return nil, fmt.Errorf("the JVM's dump: %w", err)
	}
	progress := func(from, to float64) func(float64) error {
		return func(share float64) error {
			if o.Progress != nil {
				o.Progress(from + share*(to-from))
			}
			return ctx.Err()
		}
	}
	const undoShare = 0.2
	slots := newResolver(d.heap, o.Fields)
	past, err := undo(d, slots, progress(0, undoShare))
	if err != nil {
		return nil, err
	}
	d.heap.keepProgram(past.muted, d.started)

	b := trace.NewBuilder(trace.Options{Context: ctx})
	defer b.Close()
	b.SetRuntime(trace.JVM)
	b.MadeUpRoots()
	b.Request("g1", "warm=false") // the JVM is new
	for _, note := range o.Notes {
		b.Note(note)
	}
	r := &replayer{
		b: b, unborn: firstRef, heap: d.heap, resolver: slots, repairs: past.repairs, explicitGCs: !o.NoExplicitGCs,
		weakMaps: newWeakMaps(d.heap), sites: newSites(b, o.Sites), schedule: newSchedule(b, d, past.threads, o.Prices),
	}
	r.startJVM(d.started, o.Archive)
	if err := r.replay(d.log, progress(undoShare, 1)); err != nil {
		return nil, err
	}
	return b.Finish()
}
