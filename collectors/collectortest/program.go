package collectortest

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

// A program is a text trace under construction.
type program struct {
	text   strings.Builder
	events int64
	// objects counts births. An object's ID is its birth number.
	objects int64
}

const classes = `resource handle 3
resource lock 1 on-empty=deadlock
class Node size=32 slots=2
class Leaf size=64 slots=0
class Closer size=32 slots=2 finalizer=2us
class Handle size=32 slots=1 holds=handle
class Lock size=32 slots=1 holds=lock
`

func newProgram() *program { return programOf("gcsim-trace 1\n" + classes) }

func programOf(header string) *program {
	p := &program{}
	p.text.WriteString(header)
	return p
}

func slot(holder int64, i int) string { return fmt.Sprintf("%d.%d", holder, i) }

// do adds one event, and returns its number.
func (p *program) do(format string, args ...any) int64 {
	fmt.Fprintf(&p.text, format+"\n", args...)
	p.events++
	return p.events
}

// new adds "new ID " and the rest of the line, and returns the ID.
func (p *program) new(format string, args ...any) int64 {
	p.objects++
	p.do("new %d %s", p.objects, fmt.Sprintf(format, args...))
	return p.objects
}

// churn allocates so many bytes of garbage. It is in cycles, so that every collector must work to free it.
func (p *program) churn(bytes object.Bytes) {
	for range bytes / 128 {
		id := p.new("Node junk size=128")
		p.do("set %d.0 %d", id, id)
	}
	p.do("set junk null")
}

// list builds a list of n nodes under a root.
func (p *program) list(root string, n int) {
	for last, i := p.new("Node %s", root), 1; i < n; i++ {
		last = p.new("Node %d.0", last)
	}
}
