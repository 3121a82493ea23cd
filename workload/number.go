package workload

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/input"
)

// maxExact is the size up to which a float64 holds every whole number.
const maxExact = 1 << 53

// A unit keeps times apart from counts and sizes, so that "work: 4" is refused.
type unit uint8

const (
	anyUnit unit = iota
	plain
	duration
)

// join returns the unit that both have.
func (u unit) join(n *node, other unit) unit {
	switch {
	case u == duration && other == plain:
		failf(n, "expected a time, found a plain number (write a unit: 250ns, 2us, 4ms)")
	case u == plain && other == duration:
		failf(n, "expected a count or a size, found a time")
	}
	return max(u, other)
}

// A number is a compiled expression. Truth is 1, falsehood 0, and a time is in nanoseconds.
type number struct {
	eval     func() float64
	unit     unit
	constant bool
	// A constant or a variable can also be read without a call: at a pointer, or at one less than an index in the frame.
	at       *float64
	local    int
	compares *comparison // if the number is a comparison's truth
	linear   *linear     // if the number has that form
	isRnd    bool        // it is a bare rnd()
}

// of is eval, and spares most calls.
func (v *number) of(m *machine) float64 { return m.numberFrom(v.eval, v.at, v.local) }

// numberFrom takes the function as an argument, as only so is it small enough to inline.
func (m *machine) numberFrom(eval func() float64, at *float64, local int) float64 {
	if at != nil {
		return *at
	}
	if local > 0 {
		return m.numbers[m.frame.numbers+local-1]
	}
	return eval()
}

func constant(v float64, u unit) number {
	return number{eval: func() float64 { return v }, unit: u, constant: true, at: &v}
}

// literal is a number as typed. 0 needs no unit.
func literal(v float64) number {
	if v == 0 {
		return constant(0, anyUnit)
	}
	return constant(v, plain)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func show(v float64) string {
	if math.Abs(v) <= maxExact {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// derived returns a function of some numbers, worked out now if they are constant.
// One that fails is left to fail when it is used, as a condition may guard it.
func derived(eval func() float64, u unit, from ...number) number {
	v := number{eval: eval, unit: u, constant: !slices.ContainsFunc(from, func(n number) bool { return !n.constant })}
	if v.constant {
		_ = catch(func() { v = constant(eval(), u) })
	}
	return v
}

func (c *compiler) parse(n *node) ast.Node {
	c.expressionBytes += len(n.Text())
	if c.expressions++; c.expressions > maxExpressions || c.expressionBytes > maxExpressionBytes {
		failf(n, "the scenario's expressions pass the limit of %d, or of %d bytes in all", maxExpressions, maxExpressionBytes)
	}
	tree, err := parseExpression(n.Text())
	check(n, err)
	return tree
}

func (c *compiler) number(n *node, u unit) number {
	v := c.numeric(n, c.parse(n))
	v.unit = u.join(n, v.unit)
	return v
}

func (c *compiler) numberOr(n *node, u unit, absent float64) number {
	if n == nil {
		return constant(absent, u)
	}
	return c.number(n, u)
}

// whole rounds v down, and refuses it outside low to high.
func whole(n *node, v float64, low, high int64) int64 {
	rounded := math.Floor(v + 1e-9) // so that 0.29 * 100 is 29
	if !(rounded >= float64(low)) {
		failf(n, "it must be %d or more, and is %s", low, show(v))
	}
	if rounded > float64(high) {
		failf(n, "%s is over the limit of %d", show(v), high)
	}
	return int64(rounded)
}

// count compiles a whole number, which may be drawn, and is absent if n is nil.
func (c *compiler) count(n *node, absent, low, high int64) func() int64 {
	if n == nil {
		return func() int64 { return absent }
	}
	m, v := c.m, new(c.amount(n, plain))
	return func() int64 { return whole(n, v.of(m), low, high) }
}

// fixed works out a number that must be known before the program runs.
func (c *compiler) fixed(n *node, u unit) number {
	v := c.number(n, u)
	if !v.constant {
		failf(n, "it must depend on parameters alone")
	}
	return v
}

func (c *compiler) fixedCount(n *node, low, high int64) int {
	return int(whole(n, c.fixed(n, plain).eval(), low, high))
}

// condition compiles a test. An object is true, and null false.
func (c *compiler) condition(n *node, tree ast.Node) number {
	if !c.isObject(tree) {
		return c.numeric(n, tree)
	}
	return c.m.exists(c.reference(n, tree))
}

// exists is the truth of an object.
func (m *machine) exists(ref reference) number {
	return number{unit: plain, eval: func() float64 { return truth(ref.of(m) != 0) }}
}

func (c *compiler) numeric(n *node, tree ast.Node) number {
	if c.isObject(tree) {
		failf(n, "expected a number, found an object in %q", n.Text())
	}
	switch tree := tree.(type) {
	case *ast.IntegerNode:
		return literal(float64(tree.Value))
	case *ast.FloatNode:
		return literal(tree.Value)
	case *ast.BoolNode:
		return constant(truth(tree.Value), plain)
	case *ast.IdentifierNode:
		return c.lookup(n, tree.Value).read(c.m)
	case *ast.UnaryNode:
		return c.unary(n, tree)
	case *ast.BinaryNode:
		return c.binary(n, tree)
	case *ast.ConditionalNode:
		test, a, b := c.condition(n, tree.Cond), c.numeric(n, tree.Exp1), c.numeric(n, tree.Exp2)
		return derived(func() float64 {
			if test.eval() != 0 {
				return a.eval()
			}
			return b.eval()
		}, a.unit.join(n, b.unit), test, a, b)
	}
	name, args, ok := functionCall(tree)
	if !ok {
		failf(n, "%q is not a number", n.Text())
	}
	return c.function(n, name, args)
}

func (c *compiler) unary(n *node, tree *ast.UnaryNode) number {
	switch tree.Operator {
	case "+":
		return c.numeric(n, tree.Node)
	case "-":
		a := c.numeric(n, tree.Node)
		return derived(func() float64 { return -a.eval() }, a.unit, a)
	}
	a := c.condition(n, tree.Node)
	return derived(func() float64 { return truth(a.eval() == 0) }, plain, a)
}

func (c *compiler) binary(n *node, tree *ast.BinaryNode) number {
	switch op := tree.Operator; op {
	case "and", "&&", "or", "||":
		a, b, decisive := c.condition(n, tree.Left), c.condition(n, tree.Right), op == "or" || op == "||"
		return derived(func() float64 {
			if (a.eval() != 0) == decisive {
				return truth(decisive)
			}
			return truth(b.eval() != 0)
		}, plain, a, b)
	case "==", "!=":
		if c.isObject(tree.Left) {
			m, a, b, same := c.m, c.reference(n, tree.Left), c.reference(n, tree.Right), op == "=="
			return number{unit: plain, eval: func() float64 { return truth((a.of(m) == b.of(m)) == same) }}
		}
	}
	a, b := c.numeric(n, tree.Left), c.numeric(n, tree.Right)
	if outcomes, ok := comparisons[tree.Operator]; ok {
		m, test := c.m, &comparison{a, b, outcomes}
		v := derived(func() float64 { return truth(test.holds(m)) }, resultUnit(n, tree.Operator, a.unit, b.unit), a, b)
		v.compares = test
		return v
	}
	if l := linearOf(tree.Operator, a, b); l != nil {
		v := derived(l.compile(c.m), resultUnit(n, tree.Operator, a.unit, b.unit), a, b)
		v.linear = l
		return v
	}
	return derived(c.m.arithmetic(n, tree.Operator, new(a), new(b)), resultUnit(n, tree.Operator, a.unit, b.unit), a, b)
}

func resultUnit(n *node, op string, a, b unit) unit {
	switch op {
	case "+", "-", "%":
		return a.join(n, b)
	case "*":
		if a == duration {
			plain.join(n, b)
		} else if b != duration {
			return min(a, b)
		}
		return duration
	case "/":
		if b != duration {
			return a
		}
	case "^", "**":
		return plain.join(n, a).join(n, b)
	}
	a.join(n, b)
	return plain
}

// Functions of one number: those that keep its unit, and those that take none.
var (
	roundings = map[string]func(float64) float64{"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "abs": math.Abs}
	curves    = map[string]func(float64) float64{"sqrt": math.Sqrt, "log": math.Log, "log2": math.Log2, "exp": math.Exp}
)

func arity(n *node, name string, args []ast.Node, want int) {
	if len(args) != want {
		failf(n, "%s() has %d arguments, and takes %d", name, len(args), want)
	}
}

func (c *compiler) function(n *node, name string, args []ast.Node) number {
	only := func(u unit) number {
		arity(n, name, args, 1)
		a := c.numeric(n, args[0])
		a.unit = u.join(n, a.unit)
		return a
	}
	switch name {
	case timeLiteral:
		a := only(plain)
		a.unit = duration
		return a
	case "min", "max":
		arity(n, name, args, 2)
		a, b, f := c.numeric(n, args[0]), c.numeric(n, args[1]), math.Min
		if name == "max" {
			f = math.Max
		}
		return derived(func() float64 { return f(a.eval(), b.eval()) }, a.unit.join(n, b.unit), a, b)
	case "len":
		arity(n, name, args, 1)
		return c.length(n, args[0])
	case "rnd":
		arity(n, name, args, 0)
		m := c.m
		c.random = true
		return number{unit: plain, isRnd: true, eval: func() float64 { return float64(m.congruential()) }} // a method value costs one more call
	case "random":
		random := c.generator()
		if len(args) == 0 {
			return number{unit: plain, eval: random.Float64}
		}
		below := only(plain).eval
		return number{unit: plain, eval: func() float64 { return float64(random.Int64N(whole(n, below(), 1, maxExact))) }}
	case "chance":
		random, p := c.generator(), only(plain).eval
		return number{unit: plain, eval: func() float64 { return truth(random.Float64() < p()) }}
	}
	f, u := roundings[name], anyUnit
	if f == nil {
		f, u = curves[name], plain
	}
	if f == nil {
		known := slices.Concat(slices.Sorted(maps.Keys(roundings)), slices.Sorted(maps.Keys(curves)),
			[]string{"min", "max", "len", "rnd", "random", "chance"}, placeFunctions)
		check(n, input.Unknown("function", name, known))
	}
	m, a := c.m, only(u)
	eval := func() float64 { return f(a.of(m)) }
	switch name { // called by name, these are one instruction
	case "floor":
		eval = func() float64 { return math.Floor(a.of(m)) }
	case "ceil":
		eval = func() float64 { return math.Ceil(a.of(m)) }
	}
	return derived(eval, a.unit, a)
}
