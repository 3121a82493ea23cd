package inspect

import (
	"errors"
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

var (
	errScanning    = errors.New("collection is off during a scan: end-scan first")
	errNotScanning = errors.New("no scan is under way: begin-scan first")
)

// Type returns the collector's name.
func (in *Inspector) Type() string { return in.replay.Runtime().Type() }

// Generations returns how many generations the collector has.
func (in *Inspector) Generations() int { return in.replay.Runtime().Generations() }

// GC collects generations 0 to n, or all if there are fewer, and returns the bytes freed.
func (in *Inspector) GC(n int64) (object.Bytes, error) {
	return in.collect(func(r *collectors.Runtime) { r.CollectThrough(max(n, 0)) })
}

// Collect is the call "collect DEPTH". It returns the bytes freed.
func (in *Inspector) Collect(depth int64) (object.Bytes, error) {
	return in.collect(func(r *collectors.Runtime) { r.Collect(collectors.Depth(min(depth, int64(collectors.Compact)))) })
}

func (in *Inspector) collect(call func(*collectors.Runtime)) (object.Bytes, error) {
	if in.scanning {
		return 0, errScanning
	}
	return in.replay.Do(func(r *collectors.Runtime) {
		before := r.Heap.Log.Collections
		if call(r); r.Heap.Log.Collections > before {
			r.Heap.FinishSweeping() // or a lazy sweep would seem to have freed nothing
		}
	})
}

// Request changes the options of the named collector, each "key=value". It
// reports false, and does nothing, if the run has another.
func (in *Inspector) Request(collector string, settings ...string) (bool, error) {
	if !in.config.Collector.Answers(collector) {
		return false, nil
	}
	if in.scanning {
		return false, errScanning
	}
	if _, err := in.config.Collector.Request(settings); err != nil {
		return false, err
	}
	var refusal error
	_, err := in.replay.Do(func(r *collectors.Runtime) { refusal = r.Request(collector, settings) })
	return true, errors.Join(refusal, err)
}

// BeginScan makes a complete collection, which moves the survivors to tenured
// space, and switches collection off until EndScan. It returns the bytes freed.
func (in *Inspector) BeginScan() (object.Bytes, error) {
	freed, err := in.GC(math.MaxInt64)
	if err == nil {
		in.scanning, in.unseen = true, in.byAddress(func(heap.Ref) bool { return true })
	}
	return freed, err
}

// NextObject returns the scan's next object in address order, or nil after the last.
func (in *Inspector) NextObject() (*Object, error) {
	if !in.scanning {
		return nil, errNotScanning
	}
	if len(in.unseen) == 0 {
		return nil, nil
	}
	o := in.object(in.unseen[0])
	in.unseen = in.unseen[1:]
	return &o, nil
}

// EndScan switches collection on again.
func (in *Inspector) EndScan() error {
	if !in.scanning {
		return errNotScanning
	}
	in.scanning, in.unseen = false, nil
	return nil
}

// Finalizing returns what the call "finalize" would take if the program made it
// now. It finalizes nothing, as the rest of the trace may use the object.
func (in *Inspector) Finalizing(name string, recursive bool) (Tally, error) {
	start, err := in.resolve(name)
	if err != nil || start == 0 {
		return Tally{}, err
	}
	if !in.replay.Live(start) {
		return Tally{}, errors.New("the program cannot finalize " + name + ": it is unreachable")
	}
	h, seen := in.replay.Heap(), in.immortals()
	var taken Tally
	for work := []heap.Ref{start}; len(work) > 0; work = work[1:] {
		if r := work[0]; r != 0 && !*seen.At(uint32(r)) {
			*seen.At(uint32(r)) = true
			if taken.add(h.Object(r).Size); recursive {
				work = append(work, in.kept(r, false)...)
			}
		}
	}
	return taken, nil
}
