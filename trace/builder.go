package trace

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gcsim-project/gcsim/input"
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
	output
	phases
	threads
	ctx    context.Context
	err    error
	events int64
	bytes  object.Bytes
	work   object.Nanos
	// nameOf gives an object the name that the user knows it by.
	nameOf func(ID) string
}

// NewBuilder starts an empty trace. End it with Finish, or with Close.
func NewBuilder(opts Options) *Builder {
	b := &Builder{declarations: newDeclarations(), graph: newGraph(), ctx: opts.Context}
	if b.ctx == nil {
		b.ctx = context.Background()
	}
	b.nameOf = func(ID) string { return "an object" }
	b.room, b.short = shortestWindow, shortSearch
	b.hinter, b.err = newHinter(opts)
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
func (b *Builder) Events() int64 { return b.events }

func (b *Builder) fail(format string, args ...any) {
	b.failAt(b.Pos, b.events+1, fmt.Errorf(format, args...))
}

func (b *Builder) failAt(pos input.Position, event int64, err error) {
	switch {
	case b.err != nil:
	case pos == input.Position{}:
		b.err = fmt.Errorf("event %d: %w", event, err)
	default:
		b.err = &input.Error{Position: pos, Err: err}
	}
}

// New allocates an object with its class's size and slots, and stores it into a place.
func (b *Builder) New(site SiteID, into Place) ID {
	if int(site) >= len(b.sites) {
		return b.Alloc(Object{Site: site}, into)
	}
	s := &b.sites[site]
	return b.alloc(site, s.size, s.slots, s.hints|b.pragma.Hints(), into)
}

// Alloc allocates an object, and then stores it into a place.
func (b *Builder) Alloc(o Object, into Place) ID {
	switch {
	case int(o.Site) >= len(b.sites):
		b.fail("site %d is not declared", o.Site)
	case o.Size < 0 || o.Size > object.MaxSize || o.Slots > object.MaxSlots:
		b.fail("%w", checkShape(o.Size, int64(o.Slots)))
	default:
		return b.alloc(o.Site, o.Size, o.Slots, (b.sites[o.Site].hints|b.pragma.Hints()|o.Hints)&^o.Without, into)
	}
	return 0
}

func (b *Builder) alloc(site SiteID, size object.Bytes, slots uint32, hints object.Hints, into Place) ID {
	if b.bytes += size; b.bytes > MaxTotalBytes {
		b.fail("the trace allocates more than the limit of %v in all", MaxTotalBytes)
	}
	if !b.begin() || !b.isRoot(into) && !b.useSlot(into) {
		return 0
	}
	if hints != 0 || b.rewrites {
		hints = b.birthHints(site, hints&object.AllHints)
	}
	b.room -= int(slots / smallSlots) // dead cycles must not pile up slots either
	id, err := b.allocate(site, slots)
	if err != nil {
		b.fail("%w", err)
		return 0
	}
	e := b.event(OpNew)
	e.Object, e.Place, e.Hints = id, into, hints
	e.Index, e.Slots, e.Amount = uint32(site), slots, int64(size)
	b.nodes[id].known = b.epoch
	if b.sites[site].weakSlots > 0 {
		b.addWeakSlots(id)
	}
	if hints != 0 {
		b.addHints(id, hints)
	}
	b.store(into, id)
	return id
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

// Set stores an object, or null if id is 0, into a place.
func (b *Builder) Set(into Place, id ID) {
	if b.begin() && (b.isRoot(into) || b.useSlot(into)) && (id == 0 || b.rooted(id) || b.use(id)) {
		e := b.event(OpSet)
		e.Object, e.Place = id, into
		b.store(into, id)
	}
}

// Get reads a place, as an event of the program.
func (b *Builder) Get(from Place) ID {
	if !b.begin() {
		return 0
	}
	id := b.Peek(from)
	if b.err == nil {
		b.event(OpGet).Place = from
	}
	return id
}

// Peek returns what a place holds, without an event.
func (b *Builder) Peek(from Place) ID {
	if b.isRoot(from) {
		return b.roots[from.Slot]
	}
	return b.peekSlot(from)
}

func (b *Builder) peekSlot(from Place) ID {
	if b.err != nil || !b.useSlot(from) {
		return 0
	}
	if b.nodes[from.Holder].flags&holdsWeakly != 0 {
		if s := b.layoutOf(from.Holder).Slot(from.Slot); s.Strength != object.Strong {
			return b.peekWeak(from.Holder, s)
		}
	}
	id := *b.cell(from)
	if b.surelyLive(from.Holder) && id != 0 {
		b.nodes[id].known = b.epoch
	}
	return id
}

// Slots returns how many slots an object has; 0 for null.
func (b *Builder) Slots(id ID) uint32 {
	if !b.exists(id) {
		return 0
	}
	return b.nodes[id].slots
}

// ClassOf returns the class of a live object.
func (b *Builder) ClassOf(id ID) ClassID {
	if !b.exists(id) {
		return 0
	}
	return ClassID(b.tables.Sites[b.nodes[id].site].Class)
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
	hints = b.lateHints(b.nodes[id].site, hints&object.AllHints)
	e := b.event(OpHint)
	e.Object, e.Hints = id, hints
	b.addHints(id, hints)
}

// Finish ends the trace. The caller closes the result.
func (b *Builder) Finish() (*Trace, error) {
	defer b.Close()
	if b.closeWindow(); b.err != nil {
		return nil, b.err
	}
	if err := b.checkFrom(); err != nil {
		return nil, err
	}
	if err := b.encoder.flush(&b.spool); err != nil {
		return nil, err
	}
	b.ledger.auditImmortals(&b.graph)
	t := &Trace{Tables: b.tables, Summary: b.ledger.Summary, Audit: b.ledger.audit(&b.tables), spool: b.spool, records: b.encoder.sums}
	t.IDs, t.Summary.Roots = uint32(len(b.nodes)), uint32(len(b.roots))
	b.spool = spool{}
	if len(b.demotions) > 0 {
		defer t.Close()
		return demote(b.ctx, t, b.demotions)
	}
	return t, nil
}

// Close abandons the trace. After Finish it does nothing.
func (b *Builder) Close() error {
	if b.err == nil {
		b.err = errFinished
	}
	return b.spool.close()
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
	if n > cap(s) {
		// Append's own growth copies a large slice five times over.
		s = append(make([]T, 0, max(n, 2*len(s))), s...)
	}
	return s[:n]
}
