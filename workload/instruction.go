package workload

// A step is a compiled step of any kind. It reports whether its sub has returned.
type step func() (returned bool)

// plainly makes a step of an action that never returns from its sub.
func plainly(action func()) step {
	return func() bool {
		action()
		return false
	}
}

// A block is instructions that run in order. Jumps are relative and stay inside it, so blocks can be joined.
type block []instruction

// block makes a block of one step.
func (s step) block() block { return block{{op: opStep, step: s}} }

// asStep makes a step of a block.
func (m *machine) asStep(code block) step {
	first := code.link()
	return func() bool { return m.execute(first) }
}

// link makes each instruction point to those that may follow it, which leaves no opJump to run, and returns the first.
func (code block) link() *instruction {
	at := func(i int) *instruction {
		for i < len(code) && code[i].op == opJump {
			i += 1 + int(code[i].jump)
		}
		if i == len(code) {
			return nil
		}
		return &code[i]
	}
	for i := range code {
		code[i].next, code[i].target = at(i+1), at(i+1+int(code[i].jump))
	}
	return at(0)
}

// An opcode is a kind of instruction. Most of what a program does has one of its own, which spares the calls that a step makes.
// The values are far apart so that a switch compiles to comparisons, which processors predict better than a table of jumps.
type opcode uint16

const (
	opStep       opcode = 1 << iota
	opCopy              // variable = other
	opNull              // variable = null
	opLoadField         // variable = other.field
	opStoreField        // other.field = variable
	opLoadSlot          // variable = other.(number)
	opStoreSlot         // other.(number) = variable
	opNew               // variable = one object of maker's
	opLet               // symbol = number
	opCall
	opReturn     // with variable as the result
	opTurn       // a round of a loop starts
	opJump       // over so many instructions
	opJumpObject // if (variable != null) == when
	opJumpNumber // if comparison.holds == when
)

// An instruction uses the fields that the comment on its opcode names.
type instruction struct {
	op              opcode
	when            bool
	jump            int32
	next, target    *instruction // once it is linked; target is where it jumps to
	variable, other rootVariable
	at              *node
	step            step
	field           *fieldAccess
	number          *number
	comparison      *comparison
	symbol          *symbol
	maker           *maker
	call            *callSite
}

// execute runs a linked block in the current frame, and reports whether its sub has returned.
func (m *machine) execute(in *instruction) (returned bool) {
	for in != nil {
		switch in.op {
		case opStep:
			if in.step() {
				return true
			}
		case opCopy:
			m.b.SetRoot(m.root(in.variable), m.b.PeekRoot(m.root(in.other)))
		case opNull:
			m.b.SetRoot(m.root(in.variable), 0)
		case opLoadField:
			id := m.b.GetUnchecked(in.field.in(m, m.b.PeekRoot(m.root(in.other))))
			m.b.SetRoot(m.root(in.variable), id)
		case opStoreField:
			into := in.field.in(m, m.b.PeekRoot(m.root(in.other)))
			m.b.SetSlot(into, m.b.PeekRoot(m.root(in.variable)))
		case opLoadSlot:
			id := m.b.GetUnchecked(m.slot(in.at, m.b.PeekRoot(m.root(in.other)), asIndex(in.at, in.number.of(m))))
			m.b.SetRoot(m.root(in.variable), id)
		case opStoreSlot:
			into := m.slot(in.at, m.b.PeekRoot(m.root(in.other)), asIndex(in.at, in.number.of(m)))
			m.b.SetSlot(into, m.b.PeekRoot(m.root(in.variable)))
		case opNew:
			m.b.Pos.Line = in.at.Line
			in.maker.one(m.root(in.variable), 0)
		case opLet:
			if value := in.number.of(m); in.symbol.local {
				m.numbers[m.frame.numbers+in.symbol.index] = value
			} else {
				in.symbol.value = value
			}
		case opCall:
			m.call(in.call, 0)
		case opReturn:
			m.result = m.b.PeekRoot(m.root(in.variable))
			return true
		case opTurn:
			m.turn(in.at)
		case opJumpObject:
			if (m.b.PeekRoot(m.root(in.variable)) != 0) == in.when {
				in = in.target
				continue
			}
		case opJumpNumber:
			if in.comparison.holds(m) == in.when {
				in = in.target
				continue
			}
		}
		in = in.next
	}
	return false
}

// A rootVariable says which root a variable is.
type rootVariable struct {
	index int32 // in the frame if local, else among the globals
	local bool
}
