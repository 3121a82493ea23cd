package workload

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
)

type symbolKind uint8

const (
	paramSymbol symbolKind = iota
	numberSymbol
	objectSymbol
	captureSymbol
	collectionSymbol
)

var kindNames = [...]string{"a parameter", "a number variable", "an object variable", "a captured variable", "a collection"}

// A symbol is what a name in an expression stands for.
type symbol struct {
	kind  symbolKind
	at    *node
	local bool
	index int // in the frame if local, else among the globals; for a capture, its slot
	unit  unit
	hints object.Hints

	value      float64 // of a parameter or a global number
	collection *collection
}

func (s *symbol) root() rootVariable { return rootVariable{int32(s.index), s.local} }

// read compiles the value of a parameter or a number variable.
func (s *symbol) read(m *machine) number {
	switch {
	case s.kind == paramSymbol:
		return constant(s.value, s.unit)
	case s.local:
		return number{unit: s.unit, local: s.index + 1, eval: func() float64 { return m.numbers[m.frame.numbers+s.index] }}
	}
	return number{unit: s.unit, at: &s.value, eval: func() float64 { return s.value }}
}

func (c *compiler) find(name string) *symbol {
	if s := c.routine.symbols[name]; s != nil {
		return s
	}
	return c.globals[name]
}

func (c *compiler) lookup(n *node, name string) *symbol {
	s := c.find(name)
	if s == nil {
		for _, sub := range c.subList {
			if sub.symbols[name] != nil {
				failf(n, "%q is local to the sub %s; to share it, list it under variables", name, sub.name)
			}
		}
		if at := c.threadOwned[name]; at != nil {
			failf(n, "%q belongs to the threads that assign it on line %d; to share it, list it under variables", name, at.Line)
		}
		visible := maps.Clone(c.globals)
		maps.Copy(visible, c.routine.symbols)
		return named(n, "name", name, visible)
	}
	return s
}

// named finds a declaration, or fails with the nearest name.
func named[T any](n *node, what, name string, among map[string]T) T {
	found, ok := among[name]
	if !ok {
		check(n, input.Unknown(what, name, slices.Sorted(maps.Keys(among))))
	}
	return found
}

func checkIdentifier(n *node, name string) {
	if _, ok := identifier(name); !ok {
		failf(n, "%q cannot be a name: start with a letter, go on with up to 199 letters, digits and _, and avoid keywords such as in, on and null", name)
	}
}

// traceName checks a name that the trace will carry.
func traceName(n *node, name string) string {
	if name == "" || strings.HasPrefix(name, "#") || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		failf(n, "%q cannot be a name: it needs at least one character, no blanks, and no # at the start", name)
	}
	return name
}

// declare adds a name to the current sub, or outside one to the globals.
func (c *compiler) declare(n *node, name string, kind symbolKind) *symbol {
	return c.declareIn(c.routine != c.main, n, name, kind)
}

// declareIn adds a name to the current routine's frame, or to the globals.
func (c *compiler) declareIn(local bool, n *node, name string, kind symbolKind) *symbol {
	checkIdentifier(n, name)
	r, table := c.routine, c.globals
	s := &symbol{kind: kind, at: n, local: local}
	if s.local {
		table = r.symbols
	}
	if first := table[name]; first != nil {
		failf(n, "%q is %s already, from line %d", name, kindNames[first.kind], first.at.Line)
	}
	table[name] = s
	switch {
	case !s.local && (kind == objectSymbol || kind == collectionSymbol):
		s.index = len(c.m.globalNames)
		c.m.globalNames = append(c.m.globalNames, name)
	case s.local && kind == objectSymbol:
		s.index = r.size.objects
		r.size.objects++
	case s.local && kind == numberSymbol:
		s.index = r.size.numbers
		r.size.numbers++
	}
	return s
}

// An assignment is a step's use of a bare name as its target.
type assignment struct {
	at   *node
	name string
	kind symbolKind
}

// startsThreads reports whether a step runs its block on threads.
func startsThreads(step *node) bool { return step.Get("threads") != nil || step.Get("arrivals") != nil }

// walk visits each step of a block, and of the blocks inside those for which visit returns true.
func walk(block *node, visit func(step *node) bool) {
	for _, step := range block.Items() {
		if !visit(step) {
			continue
		}
		for _, branch := range step.Get("choose").Items() {
			walk(branch.Get("do"), visit)
		}
		for _, key := range []string{"do", "then", "else"} {
			walk(step.Get(key), visit)
		}
	}
}

// assignments lists the names that a block assigns, with or without the threads that it starts.
// They are declared before it is compiled, as a loop may read a variable above the step that sets it.
func assignments(block *node, inThreads bool) []assignment {
	var found []assignment
	add := func(n *node, target string, kind symbolKind) {
		if name, ok := identifier(target); ok {
			found = append(found, assignment{n, name, kind})
		}
	}
	walk(block, func(step *node) bool {
		head := step.Items()[0]
		switch head.Key {
		case "set", "let":
			kind := objectSymbol
			if head.Key == "let" {
				kind = numberSymbol
			}
			for _, pair := range head.Items() {
				add(pair, pair.Key, kind)
			}
		case "call":
			add(step.Get("into"), step.Get("into").Text(), objectSymbol)
		case "new", "closure", "queue", "cache":
			add(head.Get("into"), head.Get("into").Text(), objectSymbol)
		}
		return inThreads || !startsThreads(step)
	})
	return found
}

// declareListed declares the variables of a variables or locals key. One that
// some let assigns is a number.
func (c *compiler) declareListed(list *node, assigned []assignment) {
	numbers := map[string]bool{}
	for _, a := range assigned {
		numbers[a.name] = numbers[a.name] || a.kind == numberSymbol
	}
	for _, n := range list.Items() {
		name, kind := n.Key, objectSymbol
		if list.Kind == yamlfile.Sequence {
			name = n.Text()
		}
		hints := hintsOf(n.Get("hints"))
		if numbers[name] && hints == 0 {
			kind = numberSymbol
		}
		c.declare(n, name, kind).hints = hints
	}
}

// declareAssigned declares the names that the current routine assigns. Where a
// sub and the program both assign one, either meaning could be meant.
func (c *compiler) declareAssigned(assigned []assignment) {
	for _, a := range assigned {
		switch outer := c.globals[a.name]; {
		case c.routine.symbols[a.name] != nil || c.shared[a.name] != nil:
		case outer == nil:
			c.declare(a.at, a.name, a.kind)
		case c.routine != c.main:
			failf(a.at, "the program assigns %q too, on line %d: list it under variables to share it, or under this sub's locals", a.name, outer.at.Line)
		}
	}
}

func hintsOf(n *node) object.Hints {
	hints, err := object.ParseHints(n.Texts()...)
	check(n, err)
	check(n, hints.Check())
	return hints
}
