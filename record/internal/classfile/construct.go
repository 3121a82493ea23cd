package classfile

// The verifier lets no method be handed an object whose constructor has not
// returned. So whoever inserts calls must know where that is.

// Constructions says where a method's objects are ready.
type Constructions struct {
	// Made gives, for each call of a constructor that leaves its object on top
	// of the stack, the index of the instruction that allocated the object.
	Made map[int]int
	// ThisReady is the index from which on a constructor has surely called that of its superclass.
	ThisReady int
}

// A word of the operand stack, if it is known to hold an object that awaits its constructor.
type unready struct{ depth, madeAt int }

type operands struct {
	depth   int
	unready []unready // by depth
}

func (s *operands) at(depth int) (madeAt int, ok bool) {
	for i := len(s.unready) - 1; i >= 0 && s.unready[i].depth >= depth; i-- {
		if s.unready[i].depth == depth {
			return s.unready[i].madeAt, true
		}
	}
	return 0, false
}

// Constructions follows new objects across the operand stack, in one pass. It loses sight of any
// that goes through a local variable or a backward jump, and then errs on the side of saying nothing.
func (c *Code) Constructions() Constructions {
	found := Constructions{Made: map[int]int{}}
	ahead := map[int]operands{}
	var s operands
	for i := range c.Instructions {
		in := &c.Instructions[i]
		if i > 0 && !fallsThrough(c.Instructions[i-1].Op) {
			s = ahead[i]
		}
		taken, given := c.pool.effect(in)
		madeAt, isNew := s.at(s.depth - taken)
		if in.Op == InvokeSpecial && c.pool.Ref(in.Constant()).Name == "<init>" {
			if below, ok := s.at(s.depth - taken - 1); isNew && ok && below == madeAt {
				found.Made[i] = madeAt
			} else if !isNew && c.method.Name == "<init>" {
				found.ThisReady = i + 1
			}
		}
		if in.Op == Dup {
			taken, given = 0, 1
		}
		s.depth -= taken
		n := len(s.unready)
		for n > 0 && s.unready[n-1].depth >= s.depth {
			n--
		}
		s.unready = s.unready[:n:n] // so that appending copies it, as jumps ahead share it
		if in.Op == newObject {
			s.unready = append(s.unready, unready{s.depth, i})
		} else if in.Op == Dup && isNew {
			s.unready = append(s.unready, unready{s.depth, madeAt})
		}
		s.depth += given
		for _, target := range in.targets {
			ahead[target] = s
		}
		if in.Op == jsr || in.Op == jsrWide {
			s.depth-- // the subroutine takes its return address
		}
	}
	return found
}
