package workload

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/trace"
)

// Limits on a census, past which it counts less and never more.
const (
	maxUnrolled = 100     // rounds of a loop that are counted one by one
	maxFollowed = 1000    // depth of calls
	maxDetours  = 200_000 // steps and names that such rounds, and calls, look at in all
)

// A census finds, without running a scenario, a number of events that it is sure
// to make. It follows the numbers that depend on parameters alone, and counts
// whatever depends on chance or on the heap at its least.
type census struct {
	c *compiler
	// shared holds the global numbers that a sub or a thread may change, which are never known.
	shared        map[string]bool
	trees         map[*node]ast.Node
	calls         map[string]float64 // by sub and known numbers
	visits, depth int
}

// A tally is the least events of some steps. If they may return, what follows them may not run.
type tally struct {
	events  float64
	returns bool
}

func (t *tally) add(next tally) {
	if !t.returns {
		*t = tally{t.events + next.events, next.returns}
	}
}

// A view is what a census knows at one step. A known number stands in it as a parameter.
type view struct{ locals, globals map[string]*symbol }

func (v view) clone() view { return view{maps.Clone(v.locals), maps.Clone(v.globals)} }

func variable(value float64, known bool) *symbol {
	if known {
		return &symbol{kind: paramSymbol, value: value}
	}
	return &symbol{kind: numberSymbol}
}

// checkLength refuses a scenario that is sure to pass the limit on events.
func (c *compiler) checkLength() error {
	switch events, step := c.leastEvents(); {
	case math.IsInf(events, 0):
		return step.Errorf("this step does not end before the trace passes the limit of %d events", int64(maxCount))
	case events > maxCount:
		return step.Errorf("by the end of this step the trace has at least %s events, which passes the limit of %d", show(events), int64(maxCount))
	}
	return nil
}

// leastEvents counts the program up to its end, or to the step at which it passes the limit.
func (c *compiler) leastEvents() (events float64, last *node) {
	s := &census{c: c, shared: map[string]bool{}, trees: map[*node]ast.Node{}, calls: map[string]float64{}}
	for _, r := range c.subList {
		for _, a := range assignments(r.steps, true) {
			s.shared[a.name] = s.shared[a.name] || r.symbols[a.name] == nil
		}
	}
	walk(c.main.steps, func(step *node) bool {
		if !startsThreads(step) {
			return true
		}
		for _, a := range assignments(step.Get("do"), true) {
			s.shared[a.name] = true
		}
		return false
	})
	v := view{map[string]*symbol{}, map[string]*symbol{}}
	var sum tally
	for _, last = range c.main.steps.Items() {
		if sum.add(s.step(last, v)); sum.events > maxCount {
			break
		}
	}
	return sum.events, last
}

func (s *census) tree(n *node) ast.Node {
	if s.trees[n] == nil {
		s.trees[n], _ = parseExpression(n.Text()) // the compiler has parsed it before
	}
	return s.trees[n]
}

// value works out a number, if it is known. One that is not given is absent.
func (s *census) value(n *node, v view, absent float64) (value float64, known bool) {
	if n == nil {
		return absent, true
	}
	if n.Text() == "" { // a distribution, or null
		return 0, false
	}
	visible := map[string]*symbol{}
	tree := s.tree(n)
	ast.Walk(&tree, identifiers(func(name string) {
		if visible[name] = v.locals[name]; visible[name] == nil {
			visible[name] = v.globals[name]
		}
	}))
	scratch := *s.c
	scratch.routine = &routine{symbols: visible}
	err := catch(func() {
		if x := scratch.condition(n, tree); x.constant {
			value, known = x.eval(), true
		}
	})
	return value, known && err == nil && !math.IsNaN(value)
}

type identifiers func(name string)

func (visit identifiers) Visit(n *ast.Node) {
	if id, ok := (*n).(*ast.IdentifierNode); ok {
		visit(id.Value)
	}
}

// count is a whole number, or 0 if it is unknown or the run will refuse it.
func (s *census) count(n *node, v view, absent float64) (count float64, known bool) {
	value, known := s.value(n, v, absent)
	if count = math.Floor(value + 1e-9); !known || count < 0 || count > maxExact {
		return 0, false
	}
	return count, true
}

func (s *census) assign(v view, name string, to *symbol) {
	if v.locals[name] != nil {
		v.locals[name] = to
	} else if !s.shared[name] {
		v.globals[name] = to
	}
}

// forget makes unknown the numbers that a block may set, and reports whether there are any.
func (s *census) forget(block *node, v view) (some bool) {
	walk(block, func(step *node) bool {
		s.visits++
		for _, n := range step.Get("let").Items() {
			s.assign(v, n.Key, variable(0, false))
			some = true
		}
		return true
	})
	return some
}

func (s *census) block(n *node, v view) (sum tally) {
	for _, step := range n.Items() {
		if sum.add(s.step(step, v)); sum.returns {
			break
		}
	}
	return sum
}

func (s *census) step(n *node, v view) tally {
	s.visits++
	head, events := n.Items()[0], 0.0
	switch head.Key {
	case "repeat", "for", "while":
		return s.loop(head, n, v)
	case "if":
		if test, known := s.value(head, v, 0); known {
			return s.block(n.Get(map[bool]string{true: "then", false: "else"}[test != 0]), v)
		}
		return s.oneOf(v, n.Get("then"), n.Get("else"))
	case "choose":
		var branches []*node
		for _, branch := range head.Items() {
			branches = append(branches, branch.Get("do"))
		}
		return s.oneOf(v, branches...)
	case "scope":
		body := s.block(n.Get("do"), v)
		return tally{body.events + 2, body.returns}
	case "threads":
		events = s.threads(head, n.Get("as"), n.Get("do"), v, 0)
	case "arrivals":
		events = s.threads(head.Get("count"), head.Get("as"), n.Get("do"), v, 2)
	case "return":
		return tally{returns: true}
	case "call":
		events = s.call(head, n, v)
	case "let":
		for _, pair := range head.Items() {
			s.assign(v, pair.Key, variable(s.value(pair, v, 0)))
		}
	case "new", "queue", "cache", "churn":
		events = s.allocations(head, v)
	case "set", "hint", "touch", "pin", "unpin":
		events = float64(len(head.Items()))
	case "get": // a field is always in an object; a numbered member may be a root, which is read for nothing
		for _, place := range head.Items() {
			_, slot, _ := slotAccess(s.tree(place))
			_, field := slot.(*ast.StringNode)
			events += truth(field)
		}
	case "work", "loads", "label", "collect", "finalize", "request", "closure":
		events = 1
	}
	return tally{events: events}
}

// oneOf counts the shortest of some branches.
func (s *census) oneOf(v view, branches ...*node) (least tally) {
	for _, branch := range branches {
		s.forget(branch, v)
	}
	for i, branch := range branches {
		t := s.block(branch, v)
		if i == 0 {
			least = t
		}
		least = tally{min(least.events, t.events), least.returns || t.returns}
		s.forget(branch, v)
	}
	return least
}

// product takes none of anything, however large, as 0.
func product(count, each float64) float64 {
	if count == 0 || each == 0 {
		return 0
	}
	return count * each
}

// rounds returns how often a loop runs at least, and its variable in each round if that is known.
func (s *census) rounds(head, n *node, v view) (count float64, at func(round int) *symbol) {
	switch list := n.Get("in"); {
	case head.Key == "while":
		s.forget(n.Get("do"), v)
		if test, known := s.value(head, v, 0); known && test != 0 {
			return math.Inf(1), nil
		}
	case head.Key == "repeat":
		if count, known := s.count(head, v, 0); known {
			return count, func(round int) *symbol { return variable(float64(round), true) }
		}
	case list != nil:
		return float64(len(list.Items())), nil
	default:
		from, knownFrom := s.value(n.Get("from"), v, 0)
		to, knownTo := s.value(n.Get("to"), v, 0)
		by, knownBy := s.value(n.Get("by"), v, 1)
		if count := math.Floor(max((to-from)/by+1, 0) + 1e-9); knownFrom && knownTo && knownBy && by != 0 && count <= maxExact {
			return count, func(round int) *symbol { return variable(from+float64(round)*by, true) }
		}
	}
	return 0, nil
}

// round counts a body with its loop's variable set.
func (s *census) round(body *node, v view, name string, value *symbol) tally {
	outer := v.locals[name]
	v.locals[name] = value
	defer func() { v.locals[name] = outer }()
	return s.block(body, v)
}

// threads counts a body that runs so many times side by side, each with some more events.
func (s *census) threads(times, as, body *node, v view, more float64) float64 {
	count, _ := s.count(times, v, 0)
	s.forget(body, v)
	defer s.forget(body, v)
	return product(count, s.round(body, v, as.Text(), variable(0, false)).events+more)
}

func (s *census) loop(head, n *node, v view) tally {
	body, name := n.Get("do"), n.Get("as").Text()
	if head.Key == "for" {
		name = head.Text()
	}
	count, at := s.rounds(head, n, v)
	var before view
	if count <= maxUnrolled && s.visits < maxDetours {
		s.visits += len(v.locals) + len(v.globals)
		before = v.clone()
	}
	// What any round makes, with all that differs between rounds unknown.
	varies := s.forget(body, v) || name != ""
	usual := s.round(body, v, name, variable(0, false))
	s.forget(body, v)
	least := tally{product(count, usual.events), usual.returns}
	if usual.returns {
		least.events = product(min(count, 1), usual.events)
	}
	if list := n.Get("in"); list != nil {
		at = func(round int) *symbol { return variable(s.value(list.Items()[round], before, 0)) }
	}
	if !varies || at == nil || before.locals == nil {
		return least
	}
	var sum tally
	for i := 0; i < int(count) && s.visits < maxDetours; i++ {
		sum.add(s.round(body, before, name, at(i)))
	}
	return tally{max(least.events, sum.events), least.returns}
}

func (s *census) call(head, n *node, v view) float64 {
	name, _ := identifier(head.Text())
	r := s.c.subs[name]
	// A variable of that name holds a closure, whose sub is not known.
	if held := v.locals[name]; r == nil || held != nil && held.kind >= objectSymbol || s.visits >= maxDetours || s.depth >= maxFollowed {
		return 0
	}
	inner := view{maps.Clone(r.symbols), v.globals}
	for _, arg := range n.Get("with").Items() {
		if value, known := s.value(arg, v, 0); known && inner.locals[arg.Key].kind == numberSymbol {
			inner.locals[arg.Key] = variable(value, true)
		}
	}
	key := name
	for _, symbols := range []map[string]*symbol{inner.locals, inner.globals} {
		s.visits += len(symbols)
		for _, name := range slices.Sorted(maps.Keys(symbols)) {
			if each := symbols[name]; each != nil && each.kind == paramSymbol {
				key += fmt.Sprint(" ", name, "=", each.value)
			}
		}
		key += ";"
	}
	if _, seen := s.calls[key]; !seen {
		s.calls[key] = 0 // for a call of itself
		s.depth++
		s.calls[key] = s.block(r.steps, inner).events
		s.depth--
	}
	return s.calls[key]
}

// allocations counts a step that allocates: for each object of a shape an event, and one for the link to it.
func (s *census) allocations(n *node, v view) float64 {
	objects, known := s.count(n.Get("length"), v, 1)
	if n.Get("depth") != nil {
		depth, knownDepth := s.count(n.Get("depth"), v, 0)
		fanout, _ := s.count(n.Get("fanout"), v, 2)
		objects, known = math.Floor((math.Pow(fanout, depth+1)-1)/(fanout-1)), knownDepth
	}
	if objects > trace.MaxLiveObjects { // the run refuses it at once, and says why
		return 0
	}
	each := max(2*objects-1, 0)
	count, _ := s.count(n.Get("count"), v, 1)
	switch {
	case n.Key == "new" && n.Get("into") == nil:
		each += min(each, 1) // it is dropped
	case n.Key == "queue":
		each += 2
	case n.Key == "cache":
		each = min(each, 1) // a hit
	case n.Get("total") != nil:
		total, _ := s.count(n.Get("total"), v, 0)
		size, knownSize := s.size(n, v)
		count = truth(known && knownSize) * math.Ceil(total/max(objects*size, 1))
	}
	return count * each
}

// size is that of the objects that a step allocates.
func (s *census) size(n *node, v view) (bytes float64, known bool) {
	k := s.c.classes[n.Get("class").Text()]
	switch {
	case n.Get("size") != nil:
		return s.count(n.Get("size"), v, 0)
	case k.size != nil:
		return float64(k.value.Size), k.fixedSize
	}
	slots, known := s.count(n.Get("slots"), v, float64(k.value.Slots))
	return float64(defaultSize(uint32(slots))), known
}
