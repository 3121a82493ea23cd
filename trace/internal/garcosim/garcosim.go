// Package garcosim reads the traces of the GarCoSim simulator and its generator.
//
// Each operation becomes one event, so in a trace without comments an event's
// number is its line. Only a reference that the importer supplies itself adds one.
package garcosim

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/internal/lines"
)

// A Source is a trace file.
type Source struct {
	Name       string
	ClassNames map[uint64]string
	// Open starts at the first line. It is called again only if there are zombies.
	Open func() (io.Reader, error)
}

// Read builds the trace.
func Read(ctx context.Context, src Source, opts trace.Options) (*trace.Trace, error) {
	t, err := pass(ctx, src, opts, nil)
	if !errors.Is(err, trace.ErrUnreachable) {
		return t, err
	}
	z := newZombies()
	if t, err = pass(ctx, src, trace.Options{}, z); err != nil {
		return nil, err
	}
	t.Close()
	z.stopSearching()
	return pass(ctx, src, opts, z)
}

type reader struct {
	line
	b          *trace.Builder
	directory  *trace.Directory
	classNames map[uint64]string
	sites      numbered[trace.SiteID]
	statics    map[[2]uint64]trace.Place
	spare      []trace.Place
	objects    []rooting // by ID
	threads    numbered[thread]
	first      *thread
	zombies    *zombies // nil until one is met
	span       int      // open x spans
	unmatched  int
}

// A thread keeps its latest object in a root until the program does.
type thread struct {
	fresh trace.ID
	root  trace.Place
}

// rooting lists the roots that hold an object.
type rooting struct {
	freshIn *thread
	entries []entry
}

type entry struct {
	thread *thread
	root   trace.Place
	count  int
}

func pass(ctx context.Context, src Source, opts trace.Options, z *zombies) (*trace.Trace, error) {
	text, err := src.Open()
	if err != nil {
		return nil, err
	}
	opts.Context = ctx
	b := trace.NewBuilder(opts)
	defer b.Close()
	b.Pos.File = src.Name
	r := &reader{
		b: b, directory: trace.NewDirectory(b), classNames: src.ClassNames, zombies: z,
		statics: map[[2]uint64]trace.Place{},
	}
	if err := lines.Chunks(ctx, text, &b.Pos, r.read); err != nil {
		return nil, err
	}
	if z != nil && z.count > 0 {
		b.Note(fmt.Sprintf("%d zombies (objects that the trace mentions after they became unreachable) are kept alive until their last mention.", z.count))
	}
	if r.unmatched > 0 {
		b.Note(fmt.Sprintf("%d removals of a root that was never added are left out.", r.unmatched))
	}
	return b.Finish()
}

func (r *reader) read(text []byte) error {
	for at := uint(0); at < uint(len(text)); r.b.Pos.Line++ {
		next, err := r.parse(text, at)
		if err != nil {
			return err
		}
		if !r.complete() {
			return r.missing()
		}
		switch r.op {
		case 0:
		case 'r', 's':
			err = r.access()
		case 'a':
			err = r.allocate()
		case '+', '-':
			err = r.changeRoot()
		case 'w':
			err = r.write()
		case 'c':
			err = r.writeStatic()
		case 'x':
			r.changeSpan()
		default:
			err = fmt.Errorf("%.80q is no operation of a GarCoSim trace (a, +, -, w, c, r, s, x)", bytes.TrimRight(text[at:next], "\r\n"))
		}
		if err != nil {
			return err
		}
		if r.zombies != nil {
			r.endLine()
		}
		if at = next; r.b.Err() != nil {
			return r.b.Err()
		}
	}
	return nil
}

func (r *reader) changeSpan() {
	if r.get('L') != 0 {
		r.span++
	} else {
		r.span = max(0, r.span-1)
	}
	r.b.Work(0)
}

func (r *reader) takeRoot() trace.Place {
	n := len(r.spare)
	if n == 0 {
		return r.b.Root("")
	}
	root := r.spare[n-1]
	r.spare = r.spare[:n-1]
	return root
}

func (r *reader) dropRoot(root trace.Place) {
	r.b.Set(root, 0)
	r.spare = append(r.spare, root)
}

// numbered is a map that is quick for the small numbers that threads and classes mostly have.
type numbered[T any] struct {
	low   [1024]*T
	high  map[uint64]*T
	count int
}

func (m *numbered[T]) get(number uint64) *T {
	if number < uint64(len(m.low)) {
		return m.low[number]
	}
	return m.high[number]
}

func (m *numbered[T]) add(number uint64, value T) *T {
	if m.count++; number < uint64(len(m.low)) {
		m.low[number] = &value
	} else if m.high == nil {
		m.high = map[uint64]*T{number: &value}
	} else {
		m.high[number] = &value
	}
	return &value
}

func (r *reader) thread() *thread {
	number := r.get('T')
	if !r.has('T') {
		if number = 1; r.threads.count == 1 {
			return r.first
		}
	}
	t := r.threads.get(number)
	if t == nil {
		t = r.threads.add(number, thread{})
		r.first = cmp.Or(r.first, t)
	}
	return t
}

// object returns the object that has a number, or null for 0.
func (r *reader) object(number uint64) (trace.ID, error) {
	if number == 0 {
		return 0, nil
	}
	if r.zombies == nil {
		if id := r.directory.Live(number); id != 0 {
			return id, nil
		}
	}
	id, err := r.directory.Find(number)
	if err == nil && !r.b.Reachable(id) {
		err = fmt.Errorf("object %d %w", number, trace.ErrUnreachable)
	}
	if r.zombies != nil && r.zombies.searching() {
		return r.mention(number, id, err)
	}
	return id, err
}

func (r *reader) site() trace.SiteID {
	number := r.get('C')
	if site := r.sites.get(number); site != nil {
		return *site
	}
	name := cmp.Or(r.classNames[number], fmt.Sprint("C", number))
	class, ok := r.b.FindClass(name)
	if !ok {
		class = r.b.Class(object.Class{Name: name})
	}
	return *r.sites.add(number, r.b.Site(class, ""))
}

func (r *reader) allocate() error {
	switch {
	case r.get('O') == 0:
		return errors.New("object 0 is null, and cannot be allocated")
	case r.get('S') > uint64(object.MaxSize) || r.get('N') > object.MaxSlots:
		return fmt.Errorf("the object is larger than the limit of %v and %d slots", object.MaxSize, object.MaxSlots)
	}
	t := r.thread()
	if t.fresh == 0 {
		t.root = r.takeRoot()
	} else {
		r.objects[t.fresh].freshIn = nil
	}
	o := trace.Object{Site: r.site(), Size: object.Bytes(r.get('S')), Slots: uint32(r.get('N'))}
	t.fresh = r.alloc(r.get('O'), o, t.root)
	if r.objects[t.fresh].freshIn = t; r.zombies != nil {
		r.born(t.fresh, o)
	}
	return nil
}

func (r *reader) alloc(number uint64, o trace.Object, into trace.Place) trace.ID {
	id := r.directory.Alloc(number, o, into)
	for int(id) >= len(r.objects) {
		r.objects = append(r.objects, rooting{})
	}
	return id
}

// adopt takes over the root that keeps a new object safe, if it still has one.
func (r *reader) adopt(id trace.ID) (root trace.Place, ok bool) {
	if id == 0 || r.objects[id].freshIn == nil {
		return root, false
	}
	t := r.objects[id].freshIn
	t.fresh, r.objects[id].freshIn = 0, nil
	return t.root, true
}

func (r *reader) changeRoot() error {
	id, err := r.object(r.get('O'))
	if id == 0 || err != nil {
		r.b.Work(0)
		return err
	}
	t, o := r.thread(), &r.objects[id]
	i := slices.IndexFunc(o.entries, func(e entry) bool { return e.thread == t })
	switch {
	case r.op == '+' && i < 0:
		root, ok := r.adopt(id)
		if !ok {
			root = r.takeRoot()
		}
		o.entries = append(o.entries, entry{t, root, 1})
		r.b.Set(root, id)
	case r.op == '+':
		o.entries[i].count++
		r.b.Work(0)
	case i < 0:
		r.unmatched++
		r.b.Work(0)
	case o.entries[i].count > 1:
		o.entries[i].count--
		r.b.Work(0)
	default:
		r.dropRoot(o.entries[i].root)
		last := len(o.entries) - 1
		o.entries[i], o.entries = o.entries[last], o.entries[:last]
	}
	return nil
}

func (r *reader) write() error {
	holder, err := r.object(r.get('P'))
	if err != nil {
		return err
	}
	if slots := r.b.Slots(holder); holder != 0 && r.get('#') >= uint64(slots) {
		return fmt.Errorf("slot %d is out of range: object %d has %d slots, numbered from 0", r.get('#'), r.get('P'), slots)
	}
	return r.store(holder.Slot(uint32(r.get('#'))))
}

func (r *reader) writeStatic() error {
	key := [2]uint64{r.get('C'), r.get('F')}
	root, ok := r.statics[key]
	if !ok {
		root = r.b.Root(fmt.Sprintf("C%d.F%d", key[0], key[1]))
		r.statics[key] = root
	}
	return r.store(root)
}

func (r *reader) store(into trace.Place) error {
	id, err := r.object(r.get('O'))
	if err != nil {
		return err
	}
	r.b.Set(into, id)
	if root, ok := r.adopt(id); ok {
		r.dropRoot(root)
	}
	return nil
}

// access is a read, or a store of plain data. The trace does not say that a
// reference is involved, so it is an event that touches none.
func (r *reader) access() error {
	_, err := r.object(r.get('O'))
	if err == nil && r.op == 's' {
		_, err = r.object(r.get('P'))
	}
	r.b.Work(0)
	return err
}
