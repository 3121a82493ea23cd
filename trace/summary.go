package trace

import (
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// MaxSites is the most allocation sites that a trace may have.
const MaxSites = 1 << 24

// Unnamed is the name of a scope that only carries pragmas. It has no latency figures.
const Unnamed = "-"

// Tables holds what events refer to by number.
type Tables struct {
	Resources []object.Resource
	Classes   []object.Class
	Sites     []Site
	Roots     []string // root names; a made-up root may have none
	Names     []string // scopes and labels
	Requests  []Request
	// Threads is empty if all events are MainThread's, and otherwise starts with that.
	Threads []string `json:",omitempty"`
}

// MainThread is the name of the thread that a trace starts in.
const MainThread = "main"

// LayoutOf returns which slots are not strong in the objects of a site.
func (t *Tables) LayoutOf(site uint32) object.Layout {
	s := &t.Sites[site]
	if s.Layout != nil {
		return s.Layout
	}
	return t.Classes[s.Class].Layout
}

// A Site is a place in the program that allocates objects of one class.
type Site struct {
	Name   string // empty if the program gave none
	Class  uint32
	Origin input.Position // where a scenario has it, if it came from one
	Layout object.Layout  `json:",omitempty"` // replaces the class's
}

// A Request sets options of one collector. Other collectors skip it.
type Request struct {
	Collector string
	Settings  []string // each "key=value"
	Origin    input.Position
}

// A Summary holds the totals of a whole trace.
type Summary struct {
	Events           int64
	AllocatedObjects int64
	AllocatedBytes   object.Bytes
	AllocatedSlots   int64
	// Peaks are sampled in OpNew, after the allocation and before the store.
	LiveBytesMax   object.Bytes
	LiveObjectsMax int64
	LiveBytesEnd   object.Bytes
	LiveObjectsEnd int64
	Work           object.Nanos // the sum of OpWork and OpSpin

	IDs   uint32 // every ID is below this
	Roots uint32 // every root number is below this
	// MadeUpRoots says that an importer invented the roots, so scanning them costs nothing.
	MadeUpRoots bool

	Hints     object.Hints  // the adjectives that some object has
	Pragmas   object.Pragma // the pragmas that some scope switches on
	Finalizes bool          // there is an OpFinalize
	Pins      bool          `json:",omitempty"` // there is an OpPin
	Arrivals  bool          `json:",omitempty"` // there is an OpArrive or OpSync
	// Extended says that the trace needs version 2 of the formats.
	Extended bool `json:",omitempty"`
	// Runtime is what the program ran on, if that is known.
	Runtime Runtime `json:",omitempty"`

	// From is the label at which the program has warmed up, if it says.
	From string `json:",omitempty"`
	// SnapshotEvents is how many of the first events only rebuild an imported heap. They say nothing of lifetimes.
	// A bare snapshot has one event more, its collection.
	SnapshotEvents int64 `json:",omitempty"`

	// CodeBytes is the size of the program's code, and CodeCapacity that of the code heap, if it says.
	CodeBytes, CodeCapacity object.Bytes

	// Notes say, in plain sentences, what an import had to supply or leave out.
	Notes []string
}

// A Runtime is a real system whose collectors gcsim has.
type Runtime string

// The runtimes.
const (
	JVM Runtime = "jvm"
	Go  Runtime = "go"
)

// version returns the first version of the formats that can hold the trace.
func (s *Summary) version() uint32 {
	if s.Extended {
		return 2
	}
	return 1
}
