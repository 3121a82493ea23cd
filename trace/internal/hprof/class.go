package hprof

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

type class struct {
	id, name uint64
	index    uint32 // in the graph
	dumped   bool
	super    *class
	fields   []field

	// The rest is known once it and all its superclasses are.
	resolved   bool
	references []reference
	inherits   *class       // the nearest superclass that has references
	length     int          // of an instance's values in the file
	size       object.Bytes // of those in the heap
}

type field struct {
	name, kind uint64
}

type reference struct {
	offset int
	weak   bool
}

// No real hierarchy comes near this, and a circular one passes it.
const deepestHierarchy = 1 << 10

func (h *reader) addClass(name string) uint32 {
	h.g.Classes = append(h.g.Classes, name)
	return uint32(len(h.g.Classes) - 1)
}

func (h *reader) classByID(id uint64) *class {
	c := h.classes[id]
	if c == nil {
		c = &class{id: id, index: h.addClass("")}
		h.classes[id] = c
	}
	return c
}

func (h *reader) classDump(id uint64) {
	c, first := h.classByID(id), len(h.targets)
	if c.dumped {
		h.fail("class %#x is in it twice", id)
	}
	h.skip(4)
	super := h.id()
	if super != 0 {
		c.super = h.classByID(super)
	}
	// Then its loader, signers and protection domain.
	h.targets = append(h.targets, super, h.id(), h.id(), h.id())
	h.skip(int64(2*h.idSize + 4))
	for _, key := range []int{2, h.idSize} { // constants, then statics
		for range h.number(2) {
			h.skip(int64(key))
			kind := h.number(1)
			if value := h.number(h.width(kind)); kind == typeReference {
				h.targets = append(h.targets, value)
			}
		}
	}
	for range h.number(2) {
		c.fields = append(c.fields, field{h.id(), h.number(1)})
	}
	c.dumped = true
	h.add(id, h.class, 0, first)
}

// resolve works out where an instance has its references, and reports whether the dump has told enough yet.
func (h *reader) resolve(c *class) bool {
	var chain []*class
	for next := c; next != nil && !next.resolved; next = next.super {
		if !next.dumped || len(chain) == deepestHierarchy {
			return false
		}
		chain = append(chain, next)
	}
	for i := len(chain) - 1; i >= 0; i-- {
		h.layOut(chain[i])
	}
	return true
}

func (h *reader) layOut(c *class) {
	isReference := h.texts[c.name] == "java/lang/ref/Reference"
	for _, f := range c.fields {
		size := object.Bytes(h.width(f.kind))
		if f.kind == typeReference {
			c.references = append(c.references, reference{c.length, isReference && h.texts[f.name] == "referent"})
			size = h.layout.Reference
		}
		c.length += h.width(f.kind)
		c.size += size
	}
	if s := c.super; s != nil {
		c.length, c.size, c.inherits = c.length+s.length, c.size+s.size, s.inherits
		if len(s.references) > 0 {
			c.inherits = s
		}
	}
	c.resolved = true
}

// javaName spells a class as the JVM's own histogram does.
func (h *reader) javaName(c *class) string {
	name, ok := h.texts[c.name]
	if !ok || name == "" {
		return fmt.Sprintf("class-%#x", c.id)
	}
	return strings.Replace(strings.ReplaceAll(name, "/", "."), "+0x", "/0x", 1)
}
