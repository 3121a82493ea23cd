// Package object holds the words that every part of gcsim shares: classes,
// hints, pragmas, bytes and simulated time, and how people write them.
package object

// MaxSlots is the most reference slots that one object may have.
const MaxSlots = 1 << 26

// A Class gives its instances a default size, slot count and hints, and says
// what finalizing one does.
type Class struct {
	Name  string
	Size  Bytes // the whole object, header included
	Slots uint32
	Hints Hints
	// HasFinalizer tells a finalizer that costs nothing from none at all.
	HasFinalizer bool
	Finalizer    Nanos
	// Queued says that a dead instance, and all that it reaches, survive the collection that finds it, for the finalizer's sake.
	Queued bool `json:",omitempty"`
	Holds  []Hold
	Layout Layout `json:",omitempty"`
}

// Finalizable reports whether finalizing an instance does more than release
// its memory.
func (c *Class) Finalizable() bool { return c.HasFinalizer || c.Queued || len(c.Holds) > 0 }

// A Hold is a number of units of a resource, kept from allocation to finalization.
type Hold struct {
	Resource string
	Units    int64
}

// A Resource is a named, bounded supply, such as file handles.
type Resource struct {
	Name  string
	Units int64
	// Deadlocks makes an empty supply fatal at once, as a lock is.
	Deadlocks bool
}
