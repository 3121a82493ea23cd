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

func (c *compiler) block(n *node) step { return each(n, c.step) }

// each compiles the items of n, to run in order.
func each(n *node, compile func(*node) step) step {
	var steps []step
	for _, item := range n.Items() {
		steps = append(steps, compile(item))
	}
	if len(steps) == 1 {
		return steps[0]
	}
	return func() bool {
		for _, s := range steps {
			if s() {
				return true
			}
		}
		return false
	}
}

func (c *compiler) step(n *node) step {
	head := n.Items()[0]
	switch head.Key {
	case "new":
		return c.newStep(head)
	case "set":
		return each(head, c.setStep)
	case "get":
		return each(head, c.getStep)
	case "drop":
		return each(head, c.dropStep)
	case "let":
		return each(head, c.letStep)
	case "hint":
		return each(head, c.hintStep)
	case "touch", "pin", "unpin":
		return each(head, func(n *node) step { return c.objectStep(n, objectEvents[head.Key]) })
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

// loop compiles a loop's body as a function of its variable, which exists only inside it.
func (c *compiler) loop(head, variable, body *node, u unit) func(float64) bool {
	m, r := c.m, c.routine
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
	run := c.block(body)
	return func(v float64) bool {
		m.turn(head)
		m.numbers[m.frame.numbers+s.index] = v
		return run()
	}
}

func (c *compiler) repeatStep(head, n *node) step {
	count, body := c.count(head, 0, 0, maxCount), c.loop(head, n.Get("as"), n.Get("do"), plain)
	return func() bool {
		for i := range count() {
			if body(float64(i)) {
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
		var body func(float64) bool
		u := anyUnit
		all := each(list, func(item *node) step {
			v := c.number(item, u)
			u = v.unit
			return func() bool { return body(v.eval()) }
		})
		body = c.loop(head, head, n.Get("do"), u)
		return all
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
			if body(first + float64(i)*stride) {
				return true
			}
		}
		return false
	}
}

func (c *compiler) whileStep(head, n *node) step {
	test, body := c.condition(head, c.parse(head)).eval, c.loop(head, nil, n.Get("do"), plain)
	return func() bool {
		for test() != 0 {
			if body(0) {
				return true
			}
		}
		return false
	}
}

func (c *compiler) ifStep(head, n *node) step {
	test, then, otherwise := c.condition(head, c.parse(head)).eval, c.block(n.Get("then")), c.block(n.Get("else"))
	return func() bool {
		if test() != 0 {
			return then()
		}
		return otherwise()
	}
}

func (c *compiler) chooseStep(head *node) step {
	var branches []step
	choice := c.weighted(head)
	for _, branch := range head.Items() {
		branches = append(branches, c.block(branch.Get("do")))
	}
	return func() bool { return branches[choice()]() }
}

func (c *compiler) scopeStep(head, n *node) step {
	var body step
	pragmas := c.inScope(head, n.Get("pragmas"), func() { body = c.block(n.Get("do")) })
	return c.m.scoped(head, head.Text(), pragmas, body)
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
