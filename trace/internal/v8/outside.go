package v8

import (
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

var externalMap = lazy.Regexp(`^system / Map \(\w*External\w*String\)$`)

// externalString is the most that V8's heap holds of a string whose characters are elsewhere.
const externalString = 32

func (s *reader) leaveOut(size object.Bytes) { s.outside = min(s.outside+size, trace.MaxTotalBytes) }

// dropOutsideMemory takes off the characters of external strings, which newer
// versions of V8 count in their size, and notes all that was left out.
func (s *reader) dropOutsideMemory() {
	class := slices.Index(s.nodes.types, "string")
	isExternal := func(to uint32) bool {
		name, ok := s.shapes[to]
		return ok && s.externalNames[name]
	}
	for n := range s.g.Objects {
		o := &s.g.Objects[n]
		if int(o.Class) == class && o.Size > externalString && slices.ContainsFunc(s.g.Targets[o.First:][:o.Slots], isExternal) {
			s.leaveOut(o.Size - externalString)
			o.Size = externalString
		}
	}
	if s.outside > 0 {
		s.g.Notes = append(s.g.Notes, fmt.Sprintf(
			"%v outside the collected heap is left out: the contents of buffers and external strings, and native objects.", s.outside))
	}
}
