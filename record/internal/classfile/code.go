package classfile

import "math"

// Code is a method's body.
type Code struct {
	Instructions []Instruction

	pool                *Pool
	method              *Member
	maxStack, maxLocals int
	indexes             []int32 // by offset: one more than the index of the instruction there, or 0
	handlers            []handler
	attributes          []attribute
}

// An Instruction is one of the method's own.
type Instruction struct {
	Op byte
	// Line is in the source file, or 0.
	Line int
	// StartsBlock says that control may come from elsewhere than the instruction before, or not come from it.
	StartsBlock bool

	bytes   []byte
	targets []int // indexes of instructions; a switch's default comes first
}

// Constant returns the operand of an instruction that has an index into the pool.
func (in *Instruction) Constant() int { return int(in.bytes[1])<<8 | int(in.bytes[2]) }

type handler struct{ start, end, target, class int } // the first three index instructions

type attribute struct {
	name int
	body []byte
}

// Code decodes a method of the class. It returns nil for one that is abstract or native.
func (c *Class) Code(m *Member) (*Code, error) {
	if m.codeEnd == 0 {
		return nil, nil
	}
	r := &reader{data: c.data[m.codeAt:m.codeEnd]}
	code := &Code{pool: &c.Pool, method: m, maxStack: r.u2(), maxLocals: r.u2()}
	if body := r.bytes(r.u4()); len(body) == 0 || len(body) > math.MaxUint16 {
		r.fail("a method has %d bytes of code", len(body))
	} else {
		r.err = code.decode(body)
	}
	for range r.each() {
		h := handler{code.index(r, r.u2()), code.index(r, r.u2()), code.target(r, r.u2()), r.u2()}
		code.Instructions[h.target].StartsBlock = true
		code.handlers = append(code.handlers, h)
	}
	for range r.each() {
		code.attributes = append(code.attributes, attribute{r.u2(), r.bytes(r.u4())})
	}
	if r.err != nil {
		return nil, r.err
	}
	code.numberLines()
	return code, nil
}

// index returns the index of the instruction at an offset, which may be the end of the code.
func (c *Code) index(r *reader, offset int) int {
	if offset < 0 || offset >= len(c.indexes) || c.indexes[offset] == 0 {
		r.fail("no instruction starts at offset %d", offset)
		return 0
	}
	return int(c.indexes[offset] - 1)
}

func (c *Code) target(r *reader, offset int) int {
	if offset == len(c.indexes)-1 {
		offset = -1
	}
	return c.index(r, offset)
}

func (c *Code) decode(body []byte) error {
	r := &reader{data: body}
	c.indexes = make([]int32, len(body)+1)
	c.Instructions = make([]Instruction, 0, len(body)/2+1)
	for r.at < len(body) && r.err == nil {
		c.indexes[r.at] = int32(len(c.Instructions) + 1)
		c.Instructions = append(c.Instructions, readInstruction(r))
	}
	c.indexes[len(body)] = int32(len(c.Instructions) + 1)
	for i := range c.Instructions {
		in := &c.Instructions[i]
		for j, offset := range in.targets {
			in.targets[j] = c.target(r, offset)
			c.Instructions[in.targets[j]].StartsBlock = true
		}
		if i+1 < len(c.Instructions) && (in.targets != nil || !fallsThrough(in.Op)) {
			c.Instructions[i+1].StartsBlock = true
		}
	}
	return r.err
}

// readInstruction gives targets as offsets.
func readInstruction(r *reader) Instruction {
	at := r.at
	in := Instruction{Op: byte(r.u1())}
	switch op := in.Op; {
	case int(op) >= len(lengths):
		r.fail("the opcode %#x is unknown", op)
	case isShortBranch(op):
		in.targets = []int{at + int(int16(r.u2()))}
	case op == jumpWide || op == jsrWide:
		in.targets = []int{at + r.s4()}
	case op == tableSwitch || op == lookupSwitch:
		r.bytes(padding(at))
		in.targets = []int{at + r.s4()}
		cases, keyWidth := r.s4(), 4
		if op == tableSwitch {
			cases, keyWidth = r.s4()-cases+1, 0
		}
		for ; cases > 0 && r.err == nil; cases-- {
			r.bytes(keyWidth)
			in.targets = append(in.targets, at+r.s4())
		}
	case op == wide:
		if r.u1() == iinc {
			r.bytes(2)
		}
		r.bytes(2)
	default:
		r.bytes(digit(lengths, op) - 1)
	}
	in.bytes = r.data[at:r.at]
	return in
}

// padding returns the bytes between a switch's opcode and its operands.
func padding(offset int) int { return 3 - offset%4 }

func (c *Code) numberLines() {
	for _, a := range c.attributes {
		if c.pool.text(a.name) != "LineNumberTable" {
			continue
		}
		r := &reader{data: a.body}
		for range r.each() {
			c.Instructions[c.target(r, r.u2())].Line = r.u2()
		}
	}
	for i := 1; i < len(c.Instructions); i++ {
		if c.Instructions[i].Line == 0 {
			c.Instructions[i].Line = c.Instructions[i-1].Line
		}
	}
}
