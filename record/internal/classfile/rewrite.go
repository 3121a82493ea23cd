package classfile

import (
	"errors"
	"math"
)

// ErrTooLarge says that the rewritten code would pass one of the format's limits.
var ErrTooLarge = errors.New("it would outgrow the class file format")

// An Edit puts code around one instruction, or in its place. That code has no jumps,
// and leaves the operand stack and the locals as the instruction alone would.
type Edit struct{ Before, Instead, After []byte }

// A layout says where each instruction goes.
type layout struct {
	*Code
	starts []int // of its Before, which is where jumps to it land; and then the end of the code
	own    []int // of the instruction itself
}

// Rewrite gives the method new code, with an edit for each instruction. The edits need up to
// stack more words of the operand stack. After an error, the method is as it was.
func (c *Code) Rewrite(edits []Edit, stack int) error {
	l := layout{Code: c}
	size := 0
	for i, in := range c.Instructions {
		l.starts = append(l.starts, size)
		size += len(edits[i].Before)
		l.own = append(l.own, size)
		switch {
		case edits[i].Instead != nil:
			size += len(edits[i].Instead)
		case in.Op == tableSwitch || in.Op == lookupSwitch:
			size += 1 + padding(size) + len(in.switchOperands())
		default:
			size += len(in.bytes)
		}
		size += len(edits[i].After)
	}
	l.starts = append(l.starts, size)
	if size > math.MaxUint16 || c.maxStack+stack > math.MaxUint16 {
		return ErrTooLarge
	}
	out, err := l.instructions(u4(u2(u2(nil, c.maxStack+stack), c.maxLocals), size), edits)
	if err != nil {
		return err
	}
	out = u2(out, len(c.handlers))
	for _, h := range c.handlers {
		out = u2(u2(u2(u2(out, l.starts[h.start]), l.starts[h.end]), l.starts[h.target]), h.class)
	}
	if out, err = l.tables(out); err == nil {
		c.method.replaced = out
	}
	return err
}

// switchOperands returns what follows a switch's padding, which is whole words.
func (in *Instruction) switchOperands() []byte { return in.bytes[1+(len(in.bytes)-1)%4:] }

func (l *layout) instructions(out []byte, edits []Edit) ([]byte, error) {
	for i, in := range l.Instructions {
		out = append(out, edits[i].Before...)
		distance := func(target int) int { return l.starts[in.targets[target]] - l.own[i] }
		switch {
		case edits[i].Instead != nil:
			out = append(out, edits[i].Instead...)
		case in.targets == nil:
			out = append(out, in.bytes...)
		case isShortBranch(in.Op):
			if distance(0) != int(int16(distance(0))) {
				return nil, ErrTooLarge
			}
			out = u2(append(out, in.Op), distance(0))
		case in.Op == jumpWide || in.Op == jsrWide:
			out = u4(append(out, in.Op), distance(0))
		default:
			out = append(append(out, in.Op), make([]byte, padding(l.own[i]))...)
			operands, stride := len(out), 4
			if in.Op == lookupSwitch {
				stride = 8
			}
			out = append(out, in.switchOperands()...)
			u4(out[:operands], distance(0))
			for j := 1; j < len(in.targets); j++ { // in both kinds, the first case's target is the fourth word
				u4(out[:operands+12+(j-1)*stride], distance(j))
			}
		}
		out = append(out, edits[i].After...)
	}
	return out, nil
}

// tables appends the attributes that the JVM reads. Others may hold offsets too, and so are left out.
func (l *layout) tables(out []byte) ([]byte, error) {
	countAt, count := len(out), 0
	out = u2(out, 0)
	for _, a := range l.attributes {
		var body []byte
		r := &reader{data: a.body}
		switch l.pool.text(a.name) {
		case "StackMapTable":
			if body = l.frames(r); r.err != nil {
				return nil, r.err
			}
		case "LineNumberTable":
			body = appendEntries(nil, r, func(b []byte) []byte { return u2(u2(b, l.starts[l.target(r, r.u2())]), r.u2()) })
		case "LocalVariableTable", "LocalVariableTypeTable":
			body = appendEntries(nil, r, func(b []byte) []byte {
				offset := r.u2()
				start, end := l.starts[l.index(r, offset)], l.starts[l.index(r, offset+r.u2())]
				return append(u2(u2(b, start), end-start), r.bytes(6)...)
			})
		}
		if body != nil && r.err == nil { // the JVM runs code whose debugging tables are wrong
			out = append(u4(u2(out, a.name), len(body)), body...)
			count++
		}
	}
	u2(out[:countAt], count)
	return out, nil
}

// appendEntries copies a table that starts with its count.
func appendEntries(out []byte, r *reader, copyOne func([]byte) []byte) []byte {
	n := r.u2()
	for out = u2(out, n); n > 0 && r.err == nil; n-- {
		out = copyOne(out)
	}
	return out
}

// Kinds of stack map frame. The first two have their offset in the same byte.
const (
	sameFrame        = 0
	oneItemFrame     = 64
	reservedFrame    = 128
	oneItemWideFrame = 247
	sameWideFrame    = 251
	fullFrame        = 255
)

func (l *layout) frames(r *reader) []byte {
	oldOffset, newOffset := -1, -1
	copyType := func(b []byte) []byte {
		const object, uninitialized = 7, 8
		tag := r.u1()
		switch b = append(b, byte(tag)); tag {
		case object:
			b = u2(b, r.u2())
		case uninitialized:
			b = u2(b, l.own[l.target(r, r.u2())])
		}
		return b
	}
	return appendEntries(nil, r, func(b []byte) []byte {
		kind, delta := r.u1(), 0
		switch {
		case kind < oneItemFrame:
			kind, delta = sameWideFrame, kind-sameFrame
		case kind < reservedFrame:
			kind, delta = oneItemWideFrame, kind-oneItemFrame
		case kind < oneItemWideFrame:
			r.fail("a stack map frame is of the unknown kind %d", kind)
		default:
			delta = r.u2()
		}
		oldOffset += delta + 1
		offset := l.starts[l.target(r, oldOffset)]
		b, newOffset = u2(append(b, byte(kind)), offset-newOffset-1), offset
		switch kind {
		case oneItemWideFrame:
			return copyType(b)
		case fullFrame:
			return appendEntries(appendEntries(b, r, copyType), r, copyType)
		}
		for range kind - sameWideFrame { // the locals that it appends
			b = copyType(b)
		}
		return b
	})
}
