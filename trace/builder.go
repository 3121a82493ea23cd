package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// Limits past which a Builder refuses a program.
const (
	MaxLiveObjects = 1 << 27
	MaxLiveSlots   = 1 << 29
	MaxRoots       = 1 << 27
	MaxScopeDepth  = 1 << 20
	// MaxTotalBytes and MaxWork leave room for a simulation's own sums.
	MaxTotalBytes object.Bytes = 1 << 62
	MaxWork       object.Nanos = 1 << 61
)

// ErrUnreachable is the cause of the error when a program uses a dead object.
var ErrUnreachable = errors.New("is used after it became unreachable")

var errFinished = errors.New("the builder is finished")

// A Builder turns a program's calls into a Trace, and works out the event at
// which each object dies.
//
// The first mistake sticks: later calls do nothing, and Err and Finish
// report it. An ID is good only while its object is reachable.
type Builder struct {
	// Pos is the line of the user's file that the next calls come from.
	// Errors, sites and requests carry it.
	Pos input.Position

	declarations
	graph
	hinter
	window
	phases
	threads
	ctx   context.Context
	out   io.Writer // or nil
	err   error
	bytes object.Bytes
	// nameOf gives an object the name that the user knows it by.
	nameOf func(ID) string
	output // last, so that Go's collector, which stops at the last pointer, skips the encoder's block
}

// NewBuilder starts an empty trace. End it with Finish, or with Close.
func NewBuilder(opts Options) *Builder {
	b := &Builder{declarations: newDeclarations(), graph: newGraph(), ctx: opts.Context, out: opts.Output}
	if b.out != nil && !opts.rewrites() { // a change of hints may need a second pass
		b.encoder.file = &streamedFile{w: b.out, summary: &b.ledger.Summary}
	}
	if b.ctx == nil {
		b.ctx = context.Background()
	}
	b.nameOf = func(ID) string { return "an object" }
	b.short = shortSearch
	b.setRoom(shortestWindow)
	var err error
	b.hinter, err = newHinter(opts)
	b.stop(err)
	return b
}

// Slot returns the place that is the object's slot i.
func (id ID) Slot(i uint32) Place {
	if id == 0 {
		return Place{Slot: nullHolder}
	}
	return Place{id, i}
}

// nullHolder is no root's number, so that a slot of null is an error and not a root.
const nullHolder = math.MaxUint32

// An Object is what Alloc allocates.
type Object struct {
	Site  SiteID
	Size  object.Bytes
	Slots uint32
	// Hints add to those of the class and the pragmas in force. Without takes some of those off.
	Hints, Without object.Hints
}

// Err returns the first mistake so far.
func (b *Builder) Err() error { return b.err }

// Events returns the number of events so far.
func (b *Builder) Events() int64 { return b.eventsAtClose - int64(b.room) }

func (b *Builder) fail(format string, args ...any) {
	b.failAt(b.Pos, b.Events()+1, fmt.Errorf(format, args...))
}

func (b *Builder) failAt(pos input.Position, event int64, err error) {
	if pos == (input.Position{}) {
		b.stop(fmt.Errorf("event %d: %w", event, err))
	} else {
		b.stop(&input.Error{Position: pos, Err: err})
	}
}

// stop makes an error stick, unless it is nil or one has already.
func (b *Builder) stop(err error) {
	if b.err == nil && err != nil {
		b.err = err
		b.setRoom(min(b.room, 0))
	}
}

func checkShape(size object.Bytes, slots int64) error {
	if size < 0 || size > object.MaxSize {
		return fmt.Errorf("a size of %d bytes is outside the limits of 0 and %v", size, object.MaxSize)
	}
	if slots > object.MaxSlots {
		return fmt.Errorf("%d slots are more than the limit of %d", slots, object.MaxSlots)
	}
	return nil
}

// Slots returns how many slots an object has; 0 for null.
func (b *Builder) Slots(id ID) uint32 {
	if int(id) >= len(b.nodes) {
		return 0
	}
	return b.nodes[id].slots()
}

// Shape returns the class and the slots of an object, and no slots for null.
func (b *Builder) Shape(id ID) (ClassID, uint32) {
	if n := &b.nodes[id]; int(n.site) < len(b.sites) {
		return b.sites[n.site].class, n.slots()
	}
	return 0, 0
}

// ClassOf returns the class of a live object.
func (b *Builder) ClassOf(id ID) ClassID {
	if !b.exists(id) {
		return 0
	}
	return b.sites[b.nodes[id].site].class
}

// Hints returns the adjectives that an object has been given.
func (b *Builder) Hints(id ID) object.Hints {
	if !b.exists(id) {
		return 0
	}
	return b.nodes[id].hints
}

// Hint gives a live object more adjectives.
func (b *Builder) Hint(id ID, hints object.Hints) {
	if !b.begin() || !b.use(id) {
		return
	}
	n := b.nodes[id]
	hints = b.lateHints(n.site, hints&object.AllHints)
	b.emit(Event{Op: OpHint, Object: id, Hints: hints, Index: uint32(n.site), Amount: int64(n.size)})
	b.addHints(id, hints)
}

// Finish ends the trace. The caller closes the result.
func (b *Builder) Finish() (*Trace, error) {
	defer b.Close()
	t, err := b.finish()
	if err == nil && b.out != nil {
		err = b.deliver(t)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (b *Builder) finish() (*Trace, error) {
	if b.closeWindow(); b.err != nil {
		return nil, b.err
	}
	if err := b.checkFrom(); err != nil {
		return nil, err
	}
	if b.encoder.flush(); b.encoder.err != nil {
		return nil, b.encoder.err
	}
	b.ledger.auditImmortals(&b.graph)
	t := &Trace{Tables: b.tables, Summary: b.ledger.Summary, Audit: b.ledger.audit(&b.tables), spool: b.encoder.spool, records: b.encoder.sums}
	t.Events, t.IDs, t.Summary.Roots = b.Events(), uint32(len(b.nodes)), uint32(len(b.roots))
	b.encoder.spool = spool{}
	if len(b.demotions) > 0 {
		defer t.Close()
		return demote(b.ctx, t, b.demotions)
	}
	return t, nil
}

// Close abandons the trace. After Finish it does nothing.
func (b *Builder) Close() error {
	b.stop(errFinished)
	return b.encoder.spool.close()
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// extend makes s at least n long, with zeros.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return hostmem.Reserve(s, n)[:n]
}
