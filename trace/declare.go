package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// A ClassID indexes Tables.Classes.
type ClassID uint32

// A SiteID indexes Tables.Sites.
type SiteID uint32

// declarations builds the Tables, and finds their entries by name.
type declarations struct {
	tables      Tables
	sites       []siteDefaults
	resourceIDs map[string]int
	classIDs    map[string]ClassID
	siteIDs     map[siteKey]SiteID
	rootIDs     map[string]uint32
	nameIDs     map[string]uint32
	requestIDs  map[string]uint32
}

type siteKey struct {
	class        ClassID
	name, layout string
}

// siteDefaults is the little of a class that each allocation reads.
type siteDefaults struct {
	size  object.Bytes
	slots uint32
	hints object.Hints
	// weakSlots is the fewest slots that its layout needs.
	weakSlots uint32
	class     ClassID
	plain     bool // its objects have neither weak slots nor hints, but from a pragma
}

func newDeclarations() declarations {
	return declarations{
		resourceIDs: map[string]int{}, classIDs: map[string]ClassID{}, siteIDs: map[siteKey]SiteID{},
		rootIDs: map[string]uint32{}, nameIDs: map[string]uint32{}, requestIDs: map[string]uint32{},
	}
}

// Resource declares a resource, before any class that holds it.
func (b *Builder) Resource(r object.Resource) {
	if _, again := b.resourceIDs[r.Name]; again {
		b.fail("resource %q is declared twice", r.Name)
	} else if r.Name == "" || strings.Contains(r.Name, ",") {
		b.fail("a resource's name must not be empty or have a comma: %q", r.Name)
	} else if r.Units < 0 || r.Units > maxUnits {
		b.fail("resource %q has %d units; the limits are 0 and %d", r.Name, r.Units, int64(maxUnits))
	}
	b.resourceIDs[r.Name] = len(b.tables.Resources)
	b.tables.Resources = append(b.tables.Resources, r)
}

// Bounds that keep sums over many objects from overflowing.
const (
	maxUnits     = 1 << 40
	maxFinalizer = 3600 * object.Second
)

// Class declares a class. No two may have the same name.
func (b *Builder) Class(c object.Class) ClassID {
	if _, again := b.classIDs[c.Name]; again {
		b.fail("class %q is declared twice", c.Name)
	} else if err := b.checkClass(&c); err != nil {
		b.fail("class %q: %w", c.Name, err)
	}
	c.Holds, c.Layout = slices.Clone(c.Holds), slices.Clone(c.Layout)
	b.ledger.Extended = b.ledger.Extended || c.Queued || len(c.Layout) > 0
	id := ClassID(len(b.tables.Classes))
	b.classIDs[c.Name] = id
	b.tables.Classes = append(b.tables.Classes, c)
	return id
}

// FindClass returns the class that was declared with a name.
func (b *Builder) FindClass(name string) (ClassID, bool) {
	id, ok := b.classIDs[name]
	return id, ok
}

func (d *declarations) checkClass(c *object.Class) error {
	if len(d.tables.Classes) == MaxSites {
		return fmt.Errorf("there are more classes than the limit of %d", MaxSites)
	}
	if c.Finalizer < 0 || c.Finalizer > maxFinalizer {
		return errors.New("a finalizer must take between 0 and 1 hour")
	}
	held := map[string]bool{}
	for _, h := range c.Holds {
		_, declared := d.resourceIDs[h.Resource]
		switch {
		case !declared:
			return input.Unknown("resource", h.Resource, namesOf(d.resourceIDs))
		case held[h.Resource]:
			return fmt.Errorf("it holds %q twice (for two units, write %s:2)", h.Resource, h.Resource)
		case h.Units < 1 || h.Units > maxUnits:
			return fmt.Errorf("it holds %d units of %q; the limits are 1 and %d", h.Units, h.Resource, int64(maxUnits))
		}
		held[h.Resource] = true
	}
	if c.Slots > 0 && c.Slots < c.Layout.Slots() { // with none, each object may give its own number
		return errLayout(c.Layout, c.Slots)
	}
	return cmp.Or(c.Layout.Check(), checkShape(c.Size, int64(c.Slots)))
}

// Site returns the allocation site of a class that has this name, which may be empty.
func (b *Builder) Site(class ClassID, name string) SiteID { return b.SiteWithLayout(class, name, nil) }

// SiteWithLayout is Site for objects whose layout, unless it is empty, replaces their class's.
func (b *Builder) SiteWithLayout(class ClassID, name string, layout object.Layout) SiteID {
	key := siteKey{class: class, name: name}
	if err := layout.Check(); err != nil {
		b.fail("%w", err)
		return 0
	}
	if layout = append(object.Layout(nil), layout...); layout != nil {
		key.layout, b.ledger.Extended = layout.String(), true
	}
	if id, ok := b.siteIDs[key]; ok {
		return id
	}
	if int(class) >= len(b.tables.Classes) {
		b.fail("class %d is not declared", class)
		return 0
	}
	if len(b.sites) == MaxSites {
		b.fail("there are more allocation sites than the limit of %d", MaxSites)
		return 0
	}
	id, c := SiteID(len(b.sites)), &b.tables.Classes[class]
	b.siteIDs[key] = id
	b.tables.Sites = append(b.tables.Sites, Site{name, uint32(class), b.Pos, layout})
	weakSlots := b.tables.LayoutOf(uint32(id)).Slots()
	b.sites = append(b.sites, siteDefaults{c.Size, c.Slots, c.Hints, weakSlots, class, c.Hints == 0 && weakSlots == 0 && !b.rewrites})
	return id
}

// Root returns the root of this name, or a new one each time if the name is
// empty. Roots are numbered in the order in which they are first asked for.
func (b *Builder) Root(name string) Place {
	if n, ok := b.rootIDs[name]; ok {
		return Place{Slot: n}
	}
	if len(b.roots) == MaxRoots {
		b.fail("there are more roots than the limit of %d", MaxRoots)
		return Place{}
	}
	n := uint32(len(b.roots))
	if name != "" {
		b.rootIDs[name] = n
	}
	b.roots = append(b.roots, 0)
	b.tables.Roots = append(b.tables.Roots, name)
	return Place{Slot: n}
}

// Note adds a sentence to Summary.Notes.
func (b *Builder) Note(sentence string) { b.ledger.Notes = append(b.ledger.Notes, sentence) }

// MadeUpRoots says that the program did not record its roots, so scanning them should cost nothing.
func (b *Builder) MadeUpRoots() { b.ledger.MadeUpRoots = true }

// SetRuntime says what the program ran on.
func (b *Builder) SetRuntime(r Runtime) {
	if r != "" && r != JVM && r != Go {
		b.fail("%w", input.Unknown("runtime", string(r), []string{string(JVM), string(Go)}))
	}
	b.ledger.Runtime, b.ledger.Extended = r, b.ledger.Extended || r != ""
}

// SetCode gives the size of the program's code, and the capacity of its code heap.
func (b *Builder) SetCode(bytes, capacity object.Bytes) {
	if bytes < 0 || capacity < 0 {
		b.fail("a code size is negative")
	}
	b.ledger.CodeBytes, b.ledger.CodeCapacity = bytes, capacity
}

func (d *declarations) name(name string) uint32 {
	if name == "" {
		name = Unnamed
	}
	n, ok := d.nameIDs[name]
	if !ok {
		n = uint32(len(d.tables.Names))
		d.nameIDs[name] = n
		d.tables.Names = append(d.tables.Names, name)
	}
	return n
}

func (b *Builder) request(collector string, settings []string) uint32 {
	key := collector + "\x00" + strings.Join(settings, "\x00")
	if n, ok := b.requestIDs[key]; ok {
		return n
	}
	seen := map[string]bool{}
	for _, s := range settings {
		name, _, ok := strings.Cut(strings.ToLower(s), "=")
		if !ok || name == "" {
			b.fail("%q is not a setting (write key=value)", s)
		} else if seen[name] {
			b.fail("%s= is given twice", name)
		}
		seen[name] = true
	}
	n := uint32(len(b.tables.Requests))
	b.requestIDs[key] = n
	b.tables.Requests = append(b.tables.Requests, Request{collector, slices.Clone(settings), b.Pos})
	return n
}

func namesOf[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// redeclare declares all that t has, under the same numbers.
func (b *Builder) redeclare(t *Trace) {
	defer func(pos input.Position) { b.Pos = pos }(b.Pos)
	for _, r := range t.Resources {
		b.Resource(r)
	}
	for _, c := range t.Classes {
		b.Class(c)
	}
	for _, name := range t.Tables.Roots {
		b.Root(name)
	}
	for _, s := range t.Sites {
		b.SiteWithLayout(ClassID(s.Class), s.Name, s.Layout)
	}
	if len(b.sites) != len(t.Sites) || len(b.roots) != len(t.Tables.Roots) {
		b.fail("a site or a root is declared twice")
	}
	copy(b.tables.Sites, t.Sites) // for their origins
	for _, r := range t.Requests {
		if r.Origin != (input.Position{}) {
			b.Pos = r.Origin
		}
		b.request(r.Collector, r.Settings)
	}
	b.ledger.Notes, b.ledger.MadeUpRoots = slices.Clone(t.Notes), t.MadeUpRoots
	b.SetCode(t.CodeBytes, t.CodeCapacity)
	b.MeasureFrom(t.From)
	b.SetRuntime(t.Runtime)
	for _, name := range t.Threads {
		b.DeclareThread(name)
	}
	if !slices.Equal(b.tables.Threads, t.Threads) {
		b.fail("a thread is declared twice")
	}
}
