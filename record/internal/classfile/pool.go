package classfile

import "math"

// Tags of constants.
const (
	tagText        = 1
	tagInteger     = 3
	tagLong        = 5
	tagDouble      = 6
	tagClass       = 7
	tagField       = 9
	tagMethod      = 10
	tagInterface   = 11
	tagNameAndType = 12
	tagCallSite    = 18
)

// constantWidths gives the bytes after each tag but that of a text.
var constantWidths = map[int]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// poolAt is where the count of constants is in the file.
const poolAt = 8

// A Pool is a class's constants. Looking up a wrong index gives empty names, and leaves it to the JVM to object.
type Pool struct {
	entries []constant
	end     int // in the file
	added   []byte
	indexes map[string]int // of the added constants, by their bytes
}

type constant struct {
	tag           int
	first, second int // the indexes that it holds
	text          string
}

// A Ref names a field or a method. That of a dynamic call site has no owner.
type Ref struct{ Owner, Name, Descriptor string }

func (p *Pool) read(r *reader) {
	p.entries, p.indexes = make([]constant, 1), map[string]int{}
	for count := r.u2(); len(p.entries) < count && r.err == nil; {
		c := constant{tag: r.u1()}
		switch width := constantWidths[c.tag]; {
		case c.tag == tagText:
			c.text = string(r.bytes(r.u2()))
		case width == 0:
			r.fail("constant %d is of the unknown kind %d", len(p.entries), c.tag)
		case width == 2:
			c.first = r.u2()
		case width == 4:
			c.first, c.second = r.u2(), r.u2()
		default:
			r.bytes(width)
		}
		if p.entries = append(p.entries, c); c.tag == tagLong || c.tag == tagDouble {
			p.entries = append(p.entries, constant{})
		}
	}
	p.end = r.at
}

func (p *Pool) at(index int) constant {
	if index >= len(p.entries) {
		return constant{}
	}
	return p.entries[index]
}

func (p *Pool) text(index int) string { return p.at(index).text }

// ClassName returns the name in a class constant.
func (p *Pool) ClassName(index int) string { return p.text(p.at(index).first) }

// Ref returns what an instruction's constant refers to.
func (p *Pool) Ref(index int) (ref Ref) {
	switch c := p.at(index); c.tag {
	case tagField, tagMethod, tagInterface:
		ref.Owner = p.ClassName(c.first)
		fallthrough
	case tagCallSite:
		pair := p.at(c.second)
		ref.Name, ref.Descriptor = p.text(pair.first), p.text(pair.second)
	}
	return ref
}

func (p *Pool) add(encoded []byte) int {
	index, ok := p.indexes[string(encoded)]
	if !ok {
		index = len(p.entries)
		p.indexes[string(encoded)] = index
		p.entries, p.added = append(p.entries, constant{}), append(p.added, encoded...)
	}
	return index
}

func (p *Pool) addText(s string) int { return p.add(append(u2([]byte{tagText}, len(s)), s...)) }

// Call returns the instruction that calls a static method.
func (p *Pool) Call(method Ref) []byte {
	owner := p.add(u2([]byte{tagClass}, p.addText(method.Owner)))
	pair := p.add(u2(u2([]byte{tagNameAndType}, p.addText(method.Name)), p.addText(method.Descriptor)))
	return WithConstant(InvokeStatic, p.add(u2(u2([]byte{tagMethod}, owner), pair)))
}

// Push returns the instruction that pushes a number, which is not negative.
func (p *Pool) Push(n int) []byte {
	if n <= math.MaxInt16 {
		return u2([]byte{sipush}, n)
	}
	return WithConstant(ldcWide, p.add(u4([]byte{tagInteger}, n)))
}

// WithConstant returns an instruction whose operand is an index into the pool.
func WithConstant(op byte, index int) []byte { return u2([]byte{op}, index) }
