package workload

import "math"

// arithmetic compiles an operator of two numbers.
func (m *machine) arithmetic(n *node, op string, a, b *number) func() float64 {
	switch op {
	case "+":
		return func() float64 { return a.of(m) + b.of(m) }
	case "-":
		return func() float64 { return a.of(m) - b.of(m) }
	case "*":
		return func() float64 { return a.of(m) * b.of(m) }
	case "/":
		return func() float64 { return a.of(m) / divisor(n, b.of(m)) }
	case "%":
		if k, ok := b.smallCount(); ok && a.isRnd { // the usual way to draw an index
			if k&(k-1) == 0 {
				return func() float64 { return float64(m.congruential() & (k - 1)) }
			}
			return func() float64 { return float64(m.congruential() % k) }
		}
		return func() float64 { return remainder(a.of(m), divisor(n, b.of(m))) }
	case "^", "**":
		return func() float64 { return math.Pow(a.of(m), b.of(m)) }
	}
	failf(n, "scenarios have no operator %q", op)
	return nil
}

// known returns the number's value if that is a constant which has been worked out.
func (v *number) known() (float64, bool) {
	if !v.constant || v.at == nil {
		return 0, false
	}
	return *v.at, true
}

// A linear is scale * x + offset, where x is not constant. Most sizes and counts are one, and it takes a single call.
type linear struct {
	x             number
	scale, offset float64
	shifted       bool // it has an offset already; to add another to that would round differently
}

// linearOf returns a op b as a linear, or nil if that would not round in the same way.
func linearOf(op string, a, b number) *linear {
	if _, ok := a.known(); ok && op != "-" && op != "/" {
		a, b = b, a
	}
	k, ok := b.known()
	if !ok || a.constant {
		return nil
	}
	switch op {
	case "/":
		if divisor, ok := b.smallCount(); !ok || divisor&(divisor-1) != 0 {
			return nil // only a power of two has an exact reciprocal
		}
		k = 1 / k
		fallthrough
	case "*":
		return &linear{x: a, scale: k, offset: math.Copysign(0, -1)} // to add -0 changes nothing, while to add 0 changes -0
	case "-":
		k = -k
		fallthrough
	case "+":
		if a.linear != nil && !a.linear.shifted {
			return &linear{a.linear.x, a.linear.scale, k, true}
		}
		return &linear{a, 1, k, true}
	}
	return nil
}

func (l *linear) compile(m *machine) func() float64 {
	return func() float64 { return float64(l.scale*l.x.of(m)) + l.offset } // the conversion forbids a fused multiply-add
}

// smallCount returns the number if it is a constant, whole, above 0, and fits 32 bits.
func (v *number) smallCount() (uint32, bool) {
	value, ok := v.known()
	k := uint32(value)
	return k, ok && k > 0 && float64(k) == value
}

func divisor(n *node, v float64) float64 {
	if v == 0 {
		failf(n, "%q divides by zero", n.Text())
	}
	return v
}

// remainder has the sign of y, so that (i - 1) % n is an index.
func remainder(x, y float64) float64 {
	if i, j := int64(x), int64(y); float64(i) == x && float64(j) == y && i >= 0 && j > 0 {
		if j&(j-1) == 0 {
			return float64(i & (j - 1))
		}
		return float64(i % j) // many times faster than math.Mod
	}
	return math.Mod(math.Mod(x, y)+y, y)
}

// A comparison holds if two numbers stand to each other in one of some ways.
type comparison struct {
	a, b     number
	outcomes outcome
}

type outcome uint8

const (
	less outcome = 1 << iota
	equal
	greater
	unordered // one is not a number
)

var comparisons = map[string]outcome{
	"<": less, "<=": less | equal, "==": equal, ">=": equal | greater, ">": greater, "!=": less | greater | unordered,
}

func (c *comparison) holds(m *machine) bool {
	a, b := c.a.of(m), c.b.of(m)
	found := unordered
	if a < b {
		found = less
	}
	if a == b {
		found = equal
	}
	if a > b {
		found = greater
	}
	return c.outcomes&found != 0
}

// nonZero returns the comparison that holds if the number is true.
func (v number) nonZero() *comparison {
	if v.compares != nil {
		return v.compares
	}
	return &comparison{v, constant(0, anyUnit), comparisons["!="]}
}
