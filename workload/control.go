package workload

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func (c *compiler) block(n *node) (all block) {
	for _, item := range n.Items() {
		head := item.Items()[0]
		if compile := c.listStep(head.Key); compile != nil {
			all = append(all, each(head, compile)...)
		} else {
			all = append(all, c.instructions(item)...)
		}
	}
	return all
}

// each compiles the items of n.
func each(n *node, compile func(*node) block) (all block) {
	for _, item := range n.Items() {
		all = append(all, compile(item)...)
	}
	return all
}

// listStep returns what compiles each item of a step that is a list or a mapping of them, or else nil.
func (c *compiler) listStep(key string) func(*node) block {
	switch key {
	case "set":
		return c.setStep
	case "get":
		return c.getStep
	case "drop":
		return c.dropStep
	case "let":
		return c.letStep
	case "hint":
		return c.hintStep
	case "touch", "pin", "unpin":
		return func(n *node) block { return c.objectStep(n, objectEvents[key]) }
	}
	return nil
}

// instructions compiles a step that is no list.
func (c *compiler) instructions(n *node) block {
	head := n.Items()[0]
	switch head.Key {
	case "new":
		return c.newStep(head)
	case "while":
		return c.whileStep(head, n)
	case "if":
		return c.ifStep(head, n)
	case "call":
		return c.callStep(head, n)
	case "return":
		return c.returnStep(head)
	}
	return c.step(head, n).block()
}

// step compiles one that has no instruction of its own.
func (c *compiler) step(head, n *node) step {
	switch head.Key {
	case "visit":
		return c.visitStep(head, n)
	case "loads":
		return c.loadsStep(head)
	case "threads":
		return c.threadsStep(head, n)
	case "arrivals":
		return c.arrivalsStep(head, n)
	case "repeat":
		return c.repeatStep(head, n)
	case "for":
		return c.forStep(head, n)
	case "choose":
		return c.chooseStep(head)
	case "scope":
		return c.scopeStep(head, n)
	case "closure":
		return c.closureStep(head)
	case "queue":
		return c.queueStep(head)
	case "cache":
		return c.cacheStep(head)
	case "churn":
		return c.churnStep(head)
	case "work":
		return c.workStep(head, n)
	case "label":
		return c.labelStep(head)
	case "collect":
		return c.collectStep(head, n)
	case "finalize":
		return c.finalizeStep(head, n)
	case "request":
		return c.requestStep(head, n)
	}
	panic("the grammar has a step that the compiler lacks: " + head.Key)
}

// A loop is the body of one, as a function of its variable.
type loop struct {
	m        *machine
	head     *node
	variable int // in the frame
	body     *instruction
}

func (l *loop) round(v float64) (returned bool) {
	m := l.m
	m.turn(l.head)
	m.numbers[m.frame.numbers+l.variable] = v
	return m.execute(l.body)
}

// loop compiles a loop's body. Its variable exists only inside it.
func (c *compiler) loop(head, variable, body *node, u unit) *loop {
	r := c.routine
	s := &symbol{kind: numberSymbol, at: variable, local: true, index: r.size.numbers, unit: u}
	r.size.numbers++
	if variable != nil {
		name := variable.Text()
		checkIdentifier(variable, name)
		outer := r.symbols[name]
		r.symbols[name] = s
		defer func() {
			if r.symbols[name] = outer; outer == nil {
				delete(r.symbols, name)
			}
		}()
	}
	return &loop{c.m, head, s.index, c.block(body).link()}
}

func (c *compiler) repeatStep(head, n *node) step {
	count, body := c.count(head, 0, 0, maxCount), c.loop(head, n.Get("as"), n.Get("do"), plain)
	return func() bool {
		for i := range count() {
			if body.round(float64(i)) {
				return true
			}
		}
		return false
	}
}

func (c *compiler) forStep(head, n *node) step {
	list := n.Get("in")
	if (list == nil) == (n.Get("to") == nil) || list != nil && (n.Get("from") != nil || n.Get("by") != nil) {
		failf(head, "give either in, or to (with from and by if need be)")
	}
	if list != nil {
		var body *loop
		u := anyUnit
		all := each(list, func(item *node) block {
			v := c.number(item, u)
			u = v.unit
			return step(func() bool { return body.round(v.eval()) }).block()
		})
		body = c.loop(head, head, n.Get("do"), u)
		return c.m.asStep(all)
	}
	to := c.number(n.Get("to"), anyUnit)
	from := c.numberOr(n.Get("from"), to.unit, 0)
	by, body := c.numberOr(n.Get("by"), from.unit, 1), c.loop(head, head, n.Get("do"), from.unit)
	return func() bool {
		first, stride := from.eval(), by.eval()
		if stride == 0 {
			failf(n.Get("by"), "it cannot be 0")
		}
		for i := range whole(head, math.Max((to.eval()-first)/stride+1, 0), 0, maxCount) {
			if body.round(first + float64(i)*stride) {
				return true
			}
		}
		return false
	}
}

// jumpIf compiles a jump that is taken when a condition has the given truth. The caller says how far.
func (c *compiler) jumpIf(n *node, when bool) instruction {
	tree := c.parse(n)
	if c.isObject(tree) {
		ref := c.reference(n, tree)
		if ref.eval == nil {
			return instruction{op: opJumpObject, when: when, variable: ref.variable}
		}
		return instruction{op: opJumpNumber, when: when, comparison: c.m.exists(ref).nonZero()}
	}
	return instruction{op: opJumpNumber, when: when, comparison: c.numeric(n, tree).nonZero()}
}

// whileStep puts the test after the body, so that a round takes one jump.
func (c *compiler) whileStep(head, n *node) block {
	again, body := c.jumpIf(head, true), c.block(n.Get("do"))
	length := int32(len(body))
	again.jump = -length - 2
	return slices.Concat(block{{op: opJump, jump: length + 1}, {op: opTurn, at: head}}, body, block{again})
}

func (c *compiler) ifStep(head, n *node) block {
	skip, then, otherwise := c.jumpIf(head, false), c.block(n.Get("then")), c.block(n.Get("else"))
	if len(otherwise) > 0 {
		then = append(then, instruction{op: opJump, jump: int32(len(otherwise))})
	}
	skip.jump = int32(len(then))
	return slices.Concat(block{skip}, then, otherwise)
}

func (c *compiler) chooseStep(head *node) step {
	var branches []*instruction
	m, choice := c.m, c.weighted(head)
	for _, branch := range head.Items() {
		branches = append(branches, c.block(branch.Get("do")).link())
	}
	return func() bool { return m.execute(branches[choice()]) }
}

func (c *compiler) scopeStep(head, n *node) step {
	var body block
	pragmas := c.inScope(head, n.Get("pragmas"), func() { body = c.block(n.Get("do")) })
	return c.m.scoped(head, head.Text(), pragmas, c.m.asStep(body))
}

// inScope compiles something inside a scope, and returns the scope's pragmas.
func (c *compiler) inScope(name, list *node, compile func()) object.Pragmas {
	pragmas, err := object.ParsePragmas(list.Texts()...)
	check(list, err)
	context, adjectives := c.context, c.adjectives
	c.context, c.adjectives = traceName(name, name.Text()), pragmas.Within(object.Pragma(adjectives)).Hints()
	if c.context == trace.Unnamed {
		c.context = context
	}
	compile()
	c.context, c.adjectives = context, adjectives
	return pragmas
}
