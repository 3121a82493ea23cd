package hprof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

type class struct {
	id, name uint64
	index    uint32 // in the graph
	dumped   bool
	super    *class
	loader   uint64
	fields   []field

	// The rest is known once it and all its superclasses are.
	resolved   bool
	references []reference
	inherits   *class // the nearest superclass that has references
	length     int    // of an instance's values in the file
	body       body
	strength   object.Strength // of its referent, if it is a java.lang.ref.Reference
	layout     uint32          // in the graph, once it has an instance with a referent
	stackSize  int             // where a stack chunk has the field that gives its words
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
	h.skip(4)
	super, loader := h.id(), h.id()
	h.targets = append(h.targets, super, loader, h.id(), h.id()) // the last two are its signers and protection domain
	h.skip(int64(2*h.idSize + 4))
	for range h.number(2) { // constants
		h.skip(2)
		h.classValue()
	}
	statics := body{kind: classKind}
	for range h.number(2) {
		// HotSpot lists some of its own references as statics, with names such as <init_lock>.
		if name, kind := h.texts[h.id()], h.classValue(); !strings.HasPrefix(name, "<") {
			h.addField(&statics, kind)
		}
	}
	var fields []field
	for range h.number(2) {
		fields = append(fields, field{h.id(), h.number(1)})
	}
	if !c.dumped {
		if c.dumped, c.loader, c.fields = true, loader, fields; super != 0 {
			c.super = h.classByID(super)
		}
	} else if !slices.Equal(fields, c.fields) {
		h.fail("class %#x is in it twice, with different fields", id)
	}
	h.add(id, h.class, statics, first)
}

// classValue reads a constant or a static, and returns its type.
func (h *reader) classValue() uint64 {
	kind := h.number(1)
	if value := h.number(h.width(kind)); kind == typeReference {
		h.targets = append(h.targets, value)
	}
	return kind
}

func (h *reader) addField(b *body, kind uint64) {
	if kind == typeReference {
		b.references++
	} else {
		b.bytes += object.Bytes(h.width(kind))
	}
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
	name := h.javaName(c)
	for _, f := range c.fields {
		switch field := h.texts[f.name]; {
		case f.kind == typeReference:
			weak := name == "java.lang.ref.Reference" && field == "referent"
			if c.references = append(c.references, reference{c.length, weak}); weak {
				c.strength = object.Weak
			}
		case f.kind == typeInt && name == "jdk.internal.vm.StackChunk" && field == "size":
			c.body.kind, c.stackSize = chunkKind, c.length
		}
		c.length += h.width(f.kind)
		h.addField(&c.body, f.kind)
	}
	if s := c.super; s != nil {
		c.length, c.inherits, c.strength = c.length+s.length, s.inherits, max(c.strength, s.strength)
		c.body.bytes += s.body.bytes
		c.body.references += s.body.references
		if len(s.references) > 0 {
			c.inherits = s
		}
	}
	if name == "java.lang.ref.SoftReference" && c.strength == object.Weak {
		c.strength = object.Soft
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
