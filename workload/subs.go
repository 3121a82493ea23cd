package workload

import (
	"maps"
	"slices"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// closureLocal is where a sub that captures variables keeps its closure while it runs.
const closureLocal = 0

// A routine is a sub, or the program itself.
type routine struct {
	name     string
	steps    *node
	symbols  map[string]*symbol
	size     extent
	args     []*node
	captures []*node
	closure  *class
	unnamed  int // one more than the index of the temporary, if there is one
	at       *node
	body     *instruction
}

func newRoutine(name string, steps *node) *routine {
	return &routine{name: name, steps: steps, symbols: map[string]*symbol{}}
}

var argumentUnits = map[string]unit{"number": plain, "time": duration}

func (c *compiler) declareRoutine(n *node) {
	checkIdentifier(n, n.Key)
	if s := c.globals[n.Key]; s != nil && s.kind == objectSymbol {
		failf(n, "a variable has this name too, on line %d", s.at.Line)
	}
	r := newRoutine(n.Key, n.Get("do"))
	r.at, r.args, r.captures = n, n.Get("args").Items(), n.Get("captures").Items()
	c.subs[r.name], c.subList, c.routine = r, append(c.subList, r), r
	if len(r.captures) > 0 {
		r.size.objects = closureLocal + 1
	}
	for i, name := range r.captures {
		c.declare(name, name.Text(), captureSymbol).index = i
	}
	for _, arg := range r.args {
		if arg.Text() == "object" {
			c.declare(arg, arg.Key, objectSymbol)
		} else {
			c.declare(arg, arg.Key, numberSymbol).unit = argumentUnits[arg.Text()]
		}
	}
	assigned := assignments(r.steps, true)
	c.declareListed(n.Get("locals"), assigned)
	c.declareAssigned(assigned)
	c.routine = c.main

	r.closure = newClass(n, r.name+".closure", len(r.captures))
	r.closure.value.Hints, r.closure.sub = hintsOf(n.Get("hints")), r
	if size := n.Get("size"); size != nil {
		r.closure.value.Size = object.Bytes(c.fixedCount(size, 0, int64(object.MaxSize)))
	}
}

// temporary returns a local that no name refers to.
func (r *routine) temporary() int {
	if r.unnamed == 0 {
		r.size.objects++
		r.unnamed = r.size.objects
	}
	return r.unnamed - 1
}

// declareCode adds up the subs' code, against the capacity of the code heap.
func (c *compiler) declareCode(file *node) {
	limit := object.MaxSize
	if n := file.Get("code-capacity"); n != nil {
		limit = object.Bytes(c.fixedCount(n, 0, int64(limit)))
		c.m.codeCapacity = limit
	}
	for _, sub := range file.Get("subs").Items() {
		if n := sub.Get("code"); n != nil {
			if c.m.code += object.Bytes(c.fixedCount(n, 0, int64(object.MaxSize))); c.m.code > limit {
				failf(n, "the subs' code comes to %v here, and the code heap holds %v", c.m.code, limit)
			}
		}
	}
	c.m.codeCapacity = max(c.m.codeCapacity, c.m.code)
}

// An argument is a compiled value: a number, or else an object.
type argument struct {
	at     *node
	number *number
	object reference
	index  int // in the frame of the sub that it is bound to
}

func (c *compiler) arguments(with *node) map[string]argument {
	args := map[string]argument{}
	for _, n := range with.Items() {
		if n.Kind == yamlfile.Null || c.isObject(c.parse(n)) {
			args[n.Key] = argument{at: n, object: c.object(n)}
		} else {
			args[n.Key] = argument{at: n, number: new(c.number(n, anyUnit))}
		}
	}
	return args
}

// A callSite is a sub with its arguments bound.
type callSite struct {
	*routine
	head       *node
	target     *place // or nil
	bound      []argument
	numberArgs int
}

// bind matches arguments to a sub.
func bind(n *node, r *routine, given map[string]argument) *callSite {
	var known []string
	for _, arg := range r.args {
		known = append(known, arg.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			check(given[name].at, input.Unknown("argument of "+r.name, name, known))
		}
	}
	to := &callSite{routine: r, head: n}
	for _, param := range r.args {
		s := r.symbols[param.Key]
		arg, ok := given[param.Key]
		switch {
		case !ok:
			failf(n, "%s needs the argument %q, under with", r.name, param.Key)
		case (arg.number == nil) != (s.kind == objectSymbol):
			failf(arg.at, "%s declares it as %s, which %q is not", r.name, param.Text(), arg.at.Text())
		case arg.number != nil:
			s.unit.join(arg.at, arg.number.unit)
			to.numberArgs++
		}
		arg.index = s.index
		to.bound = append(to.bound, arg)
	}
	return to
}

// call runs a sub, or a closure of it, and stores what it returns if there is a target.
func (m *machine) call(sub *callSite, closure trace.ID) {
	n, size, caller, frame := sub.head, sub.size, m.frame, m.top
	if m.depth >= maxRecursion {
		failf(n, "calls are nested deeper than the limit of %d", maxRecursion)
	}
	if frame.objects+size.objects > len(m.stack) || frame.numbers+size.numbers > len(m.numbers) {
		m.reserve(n, size)
	}
	for i := sub.numberArgs; i < size.numbers; i++ { // the arguments come first
		m.numbers[frame.numbers+i] = 0
	}
	if len(sub.captures) > 0 {
		m.b.SetRoot(m.stack[frame.objects+closureLocal], closure)
	}
	for i := range sub.bound {
		if arg := &sub.bound[i]; arg.number != nil {
			m.numbers[frame.numbers+arg.index] = arg.number.of(m)
		} else if id := arg.object.of(m); id != 0 {
			m.b.SetRoot(m.stack[frame.objects+arg.index], id)
		}
	}
	m.push(size)
	m.turn(n)
	if !m.execute(sub.body) {
		m.result = 0
	}
	m.pop(caller)
	// The sub's variables keep its result alive until it is stored.
	if target := sub.target; target != nil {
		m.store(target.in(m), m.result, target.hints)
	}
	m.release(size)
}

// closureCallee compiles the choice of what a call of a closure runs.
func (c *compiler) closureCallee(head *node, args map[string]argument) func() (*callSite, trace.ID) {
	m, closure, bound := c.m, c.present(head), map[*class]*callSite{}
	return func() (*callSite, trace.ID) {
		id := closure()
		k := m.classOf(id)
		if bound[k] == nil {
			if k == nil || k.sub == nil {
				failf(head, "%s is %s, not a closure", head.Text(), m.describe(id))
			}
			bound[k] = bind(head, k.sub, args)
		}
		return bound[k], id
	}
}

func (c *compiler) callStep(head, n *node) (code block) {
	m, args := c.m, c.arguments(n.Get("with"))
	target := func() *place {
		if into := n.Get("into"); into != nil {
			return c.target(into, into.Text())
		}
		return nil
	}
	if name, bare := identifier(head.Text()); bare && !c.isObject(c.parse(head)) {
		r := named(head, "sub", name, c.subs)
		if len(r.captures) > 0 {
			failf(head, "%s captures variables, so make a closure of it and call that", name)
		}
		sub := bind(head, r, args)
		sub.target = target()
		code = block{{op: opCall, call: sub}}
	} else {
		callee, into := c.closureCallee(head, args), target()
		code = plainly(func() {
			sub, closure := callee()
			sub.target = into
			m.call(sub, closure)
		}).block()
	}
	if c.adjectives == 0 {
		return code
	}
	// A trace's scopes inherit adjectives, and a scenario's subs do not.
	return m.scoped(head, trace.Unnamed, object.Pragmas{Off: object.Pragma(c.adjectives)}, m.asStep(code)).block()
}

func (c *compiler) returnStep(n *node) block {
	m, value := c.m, c.object(n)
	if value.eval == nil {
		return block{{op: opReturn, variable: value.variable}}
	}
	return step(func() bool {
		m.result = value.of(m)
		return true
	}).block()
}

func (c *compiler) closureStep(n *node) step {
	m, r := c.m, named(n.Get("sub"), "sub", n.Get("sub").Text(), c.subs)
	var captured []reference
	for _, name := range r.captures {
		captured = append(captured, c.object(n.WithText("capture of "+r.name, name.Text())))
	}
	if !slices.Contains(m.classes, r.closure) {
		m.classes = append(m.classes, r.closure)
	}
	s := c.site(n, n.Get("site"), r.closure)
	return c.storing(n, func(into trace.Place, hints object.Hints) {
		root := m.scratch(n, 1)[0]
		id := m.instance(s, root, hints|m.membersOf(into.Holder))
		for i, value := range captured {
			m.store(trace.Place{Holder: id, Slot: uint32(i)}, value.of(m), 0)
		}
		m.move(into, root, 0)
	})
}
