package workload

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A step is a compiled step. It reports whether its sub has returned.
type step func() (returned bool)

// plainly makes a step of an action that never returns from its sub.
func plainly(action func()) step {
	return func() bool {
		action()
		return false
	}
}

// A block is steps that run in order.
type block []step

func (b block) run() (returned bool) {
	for _, s := range b {
		if s() {
			return true
		}
	}
	return false
}

func (c *compiler) block(n *node) (all block) {
	for _, item := range n.Items() {
		head := item.Items()[0]
		if compile := c.listStep(head.Key); compile != nil {
			all = append(all, each(head, compile)...)
		} else {
			all = append(all, c.step(item))
		}
	}
	return all
}

// each compiles the items of n.
func each(n *node, compile func(*node) step) (all block) {
	for _, item := range n.Items() {
		all = append(all, compile(item))
	}
	return all
}

// listStep returns what compiles each item of a step that is a list or a mapping of them, or else nil.
func (c *compiler) listStep(key string) func(*node) step {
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
		return func(n *node) step { return c.objectStep(n, objectEvents[key]) }
	}
	return nil
}

func (c *compiler) step(n *node) step {
	head := n.Items()[0]
	switch head.Key {
	case "new":
		return c.newStep(head)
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
	case "while":
		return c.whileStep(head, n)
	case "if":
		return c.ifStep(head, n)
	case "choose":
		return c.chooseStep(head)
	case "scope":
		return c.scopeStep(head, n)
	case "call":
		return c.callStep(head, n)
	case "return":
		return c.returnStep(head)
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
	body     block
}

func (l *loop) round(v float64) (returned bool) {
	m := l.m
	m.turn(l.head)
	m.numbers[m.frame.numbers+l.variable] = v
	return l.body.run()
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
	return &loop{c.m, head, s.index, c.block(body)}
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
		all := each(list, func(item *node) step {
			v := c.number(item, u)
			u = v.unit
			return func() bool { return body.round(v.eval()) }
		})
		body = c.loop(head, head, n.Get("do"), u)
		return all.run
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

// A test is a compiled condition.
type test struct {
	number func() float64
	object reference // if number is nil
}

func (c *compiler) test(n *node) *test {
	tree := c.parse(n)
	if c.isObject(tree) {
		return &test{object: c.reference(n, tree)}
	}
	return &test{number: c.numeric(n, tree).eval}
}

func (t *test) holds(m *machine) bool {
	if t.number != nil {
		return t.number() != 0
	}
	return t.object.of(m) != 0
}

func (c *compiler) whileStep(head, n *node) step {
	m, test, body := c.m, c.test(head), c.loop(head, nil, n.Get("do"), plain)
	return func() bool {
		for test.holds(m) {
			if body.round(0) {
				return true
			}
		}
		return false
	}
}

func (c *compiler) ifStep(head, n *node) step {
	m, test, then, otherwise := c.m, c.test(head), c.block(n.Get("then")), c.block(n.Get("else"))
	return func() bool {
		if test.holds(m) {
			return then.run()
		}
		return otherwise.run()
	}
}

func (c *compiler) chooseStep(head *node) step {
	var branches []block
	choice := c.weighted(head)
	for _, branch := range head.Items() {
		branches = append(branches, c.block(branch.Get("do")))
	}
	return func() bool { return branches[choice()].run() }
}

func (c *compiler) scopeStep(head, n *node) step {
	var body block
	pragmas := c.inScope(head, n.Get("pragmas"), func() { body = c.block(n.Get("do")) })
	return c.m.scoped(head, head.Text(), pragmas, body.run)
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
