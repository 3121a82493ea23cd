// Package classfile reads JVM class files, and inserts straight-line code into
// their methods. It follows chapter 4 of The Java Virtual Machine Specification.
package classfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Access flags.
const (
	Static = 0x0008
	Final  = 0x0010
)

const magic = 0xcafebabe

// A Class is a parsed class file. It refers to the bytes that it was parsed from.
type Class struct {
	Pool
	// Name has slashes, as in java/lang/String.
	Name            string
	Fields, Methods []Member

	data []byte
}

// A Member is a field or a method.
type Member struct {
	Access           uint16
	Name, Descriptor string

	// The body of its Code attribute is data[codeAt:codeEnd], unless it was replaced.
	codeAt, codeEnd int
	replaced        []byte
}

// Parse checks the structure of a class file, as far as rewriting relies on it.
func Parse(data []byte) (*Class, error) {
	r := &reader{data: data}
	if r.u4() != magic {
		return nil, errors.New("it is not a class file")
	}
	r.bytes(4) // the version
	c := &Class{data: data}
	c.read(r)
	r.bytes(2) // access flags
	c.Name = c.ClassName(r.u2())
	r.bytes(2) // the superclass
	r.bytes(2 * r.u2())
	c.Fields = c.readMembers(r)
	c.Methods = c.readMembers(r)
	return c, r.err
}

func (c *Class) readMembers(r *reader) []Member {
	var members []Member
	for range r.each() {
		m := Member{Access: uint16(r.u2()), Name: c.text(r.u2()), Descriptor: c.text(r.u2())}
		for range r.each() {
			if name, body := c.text(r.u2()), r.bytes(r.u4()); name == "Code" {
				m.codeAt, m.codeEnd = r.at-len(body), r.at
			}
		}
		members = append(members, m)
	}
	return members
}

// Bytes returns the class file with its new constants and rewritten methods, or nil if none was rewritten.
func (c *Class) Bytes() ([]byte, error) {
	if len(c.entries) > math.MaxUint16 {
		return nil, fmt.Errorf("its constant pool: %w", ErrTooLarge)
	}
	out := append(make([]byte, 0, 2*len(c.data)), c.data[:poolAt]...)
	out = u2(out, len(c.entries))
	out = append(append(out, c.data[poolAt+2:c.end]...), c.added...)
	from := c.end
	for _, m := range c.Methods {
		if m.replaced != nil {
			out = append(u4(append(out, c.data[from:m.codeAt-4]...), len(m.replaced)), m.replaced...)
			from = m.codeEnd
		}
	}
	if from == c.end {
		return nil, nil
	}
	return append(out, c.data[from:]...), nil
}

// A reader reads big-endian numbers. After an error it gives zeros.
type reader struct {
	data []byte
	at   int
	err  error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.data)-r.at {
		r.fail("it is cut short")
	}
	if r.err != nil {
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *reader) number(width int) (n int) {
	for _, b := range r.bytes(width) {
		n = n<<8 | int(b)
	}
	return n
}

func (r *reader) u1() int { return r.number(1) }
func (r *reader) u2() int { return r.number(2) }
func (r *reader) u4() int { return r.number(4) }
func (r *reader) s4() int { return int(int32(r.number(4))) }

// each reads a count, and loops that often or until an error.
func (r *reader) each() func(func() bool) {
	n := r.u2()
	return func(yield func() bool) {
		for n > 0 && r.err == nil && yield() {
			n--
		}
	}
}

func u2(b []byte, n int) []byte { return binary.BigEndian.AppendUint16(b, uint16(n)) }
func u4(b []byte, n int) []byte { return binary.BigEndian.AppendUint32(b, uint32(n)) }
