// Package heaptrack reads the raw recordings of the heaptrack profiler.
package heaptrack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/internal/lines"
)

const formatVersion = 3

type reader struct {
	b         *trace.Builder
	class     trace.ClassID
	sites     map[uint64]trace.SiteID // by call stack
	roots     map[uint64]trace.Place  // by address
	spare     []trace.Place
	unmatched int
	unfreed   int
	// inCommand says that the lines may be the rest of the program's path or arguments, whose line feeds heaptrack does not escape.
	inCommand bool
}

// Read gives each allocation a root of its own, which its free clears.
func Read(ctx context.Context, b *trace.Builder, r io.Reader) error {
	h := &reader{b: b, class: b.Class(object.Class{Name: "malloc"}), sites: map[uint64]trace.SiteID{}, roots: map[uint64]trace.Place{}}
	if err := lines.Each(ctx, r, &b.Pos, h.line); err != nil {
		return err
	}
	b.MadeUpRoots()
	b.Note("heaptrack records no references: each object has a made-up root from its malloc to its free, so figures on barriers and cycles mean nothing.")
	b.Note("Sites are heaptrack's numbers for call stacks. Its clock is left out, as it includes the cost of recording.")
	if h.unmatched > 0 {
		b.Note(fmt.Sprintf("%d frees of unknown addresses are left out.", h.unmatched))
	}
	if h.unfreed > 0 {
		b.Note(fmt.Sprintf("%d objects have no recorded free, and are dropped when their address is used again.", h.unfreed))
	}
	return b.Err()
}

// afterCommand matches what can follow the command line: facts on the system, a call stack or an allocation.
var afterCommand = lazy.Regexp(`^([It]|\+ [0-9a-f]+) [0-9a-f]+ [0-9a-f]+\s*$`)

func (h *reader) line(line []byte) error {
	if h.inCommand && !afterCommand().Match(line) {
		return nil
	}
	h.inCommand = len(h.sites) == 0 && (bytes.HasPrefix(line, []byte("X ")) || bytes.HasPrefix(line, []byte("x ")))
	if len(line) == 0 || line[0] != '+' && line[0] != '-' && line[0] != 'v' {
		return nil
	}
	var numbers [3]uint64
	n := 0
	for field := range bytes.FieldsSeq(line[1:]) {
		v, err := strconv.ParseUint(string(field), 16, 64)
		if err != nil || n == len(numbers) {
			return fmt.Errorf("%.80q is not a hexadecimal number, or is one too many", field)
		}
		numbers[n] = v
		n++
	}
	switch op := line[0]; {
	case op == 'v' && numbers[1] > formatVersion:
		return fmt.Errorf("heaptrack's format version %d is newer than this gcsim reads (%d)", numbers[1], formatVersion)
	case op == '+' && n == 3:
		h.allocate(numbers[0], numbers[1], numbers[2])
	case op == '+' && n == 1:
		return errors.New("this is not a raw recording, so it does not tell objects apart: record with heaptrack --raw")
	case op == '-' && n == 1:
		if !h.free(numbers[0]) {
			h.unmatched++
		}
	case op != 'v':
		return errors.New(`the line is neither "+ SIZE STACK ADDRESS" nor "- ADDRESS"`)
	}
	return h.b.Err()
}

func (h *reader) allocate(size, stack, address uint64) {
	if h.free(address) {
		h.unfreed++
	}
	site, ok := h.sites[stack]
	if !ok {
		site = h.b.Site(h.class, fmt.Sprintf("stack-%x", stack))
		h.sites[stack] = site
	}
	var root trace.Place
	if n := len(h.spare); n > 0 {
		root, h.spare = h.spare[n-1], h.spare[:n-1]
	} else {
		root = h.b.Root("")
	}
	h.roots[address] = root
	h.b.Alloc(trace.Object{Site: site, Size: object.Bytes(size)}, root)
}

func (h *reader) free(address uint64) bool {
	root, ok := h.roots[address]
	if ok {
		delete(h.roots, address)
		h.b.Set(root, 0)
		h.spare = append(h.spare, root)
	}
	return ok
}
