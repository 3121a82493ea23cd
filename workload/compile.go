package workload

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A compiler turns a checked file and the values of its parameters into instructions
// for one machine.
type compiler struct {
	m           *machine
	globals     map[string]*symbol
	shared      map[string]*symbol // the globals that subs and threads may assign
	threadOwned map[string]*node   // where the variables of threads were first assigned
	resources   map[string]bool
	classes     map[string]*class // those that the file declares
	parts       map[string]*class // those that hold patterns together
	fields      map[string][]field
	subs        map[string]*routine
	subList     []*routine
	uses        map[string]int
	labels      map[string]bool
	main        *routine
	random      bool // some step draws a random number

	expressions, expressionBytes int // so far

	// Where the step being compiled stands.
	routine    *routine
	context    string       // the innermost scope or sub, for the names of sites
	adjectives object.Hints // the adjective pragmas in force
}

// snapshotName is the variable that holds the heap that a scenario starts from.
const snapshotName = "snapshot"

// fromStart, as the value of from, measures the whole run.
const fromStart = "start"

// compile readies a machine to run a scenario.
func compile(file *node, params map[string]string) (c *compiler, err error) {
	c = &compiler{
		m: newMachine(), globals: map[string]*symbol{}, resources: map[string]bool{}, classes: map[string]*class{},
		parts: map[string]*class{}, fields: map[string][]field{}, subs: map[string]*routine{}, uses: map[string]int{}, labels: map[string]bool{},
		threadOwned: map[string]*node{}, main: newRoutine("program", file.Get("program")),
	}
	c.routine = c.main
	return c, catch(func() {
		c.declareParams(file.Get("params"), params)
		c.m.runtime = trace.Runtime(file.Get("runtime").Text())
		c.declareResources(file.Get("resources"))
		c.declareVariables(file)
		c.declareClasses(file)
		c.declareCode(file)
		c.m.memberHints = slices.ContainsFunc(c.m.classes, func(k *class) bool { return k.members != 0 })
		for _, r := range append([]*routine{c.main}, c.subList...) {
			c.routine, c.context = r, r.name
			r.body = c.block(r.steps).link()
		}
		if from := file.Get("from"); from != nil && !strings.EqualFold(from.Text(), fromStart) {
			named(from, "label", from.Text(), c.labels)
			c.m.from = from
		}
	})
}

func (c *compiler) source() rand.Source {
	c.random = true
	return c.m.source
}

func (c *compiler) generator() *rand.Rand { return rand.New(c.source()) }

// longForm returns n's value for key if n is a record, and n if it is the value alone.
func longForm(n *node, key string) *node {
	if n.Kind == yamlfile.Mapping {
		return n.Get(key)
	}
	return n
}

func (c *compiler) declareParams(list *node, given map[string]string) {
	var known []string
	for _, n := range list.Items() {
		known = append(known, n.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			panic(fault{input.Position{File: c.main.steps.File}.Errorf("%w", input.Unknown("parameter", name, known))})
		}
	}
	for _, n := range list.Items() {
		v := c.fixed(longForm(n, "default"), anyUnit)
		if text, ok := given[n.Key]; ok {
			v = c.fixed(n.WithText(n.Key+"="+text, text), v.unit)
		}
		value := v.eval()
		s := c.declare(n, n.Key, paramSymbol)
		s.value, s.unit = value, v.unit
	}
}

func (c *compiler) declareResources(list *node) {
	for _, n := range list.Items() {
		c.resources[n.Key] = true
		c.m.resources = append(c.m.resources, declared[object.Resource]{at: n, value: object.Resource{
			Name: traceName(n, n.Key), Units: int64(c.fixedCount(longForm(n, "units"), 0, maxCount)), Deadlocks: n.Get("on-empty").Text() == "deadlock",
		}})
	}
}

// declareVariables declares the globals and the subs' own names. Roots are
// numbered in this order: variables, collections, then as the program assigns them.
func (c *compiler) declareVariables(file *node) {
	everywhere := assignments(file.Get("program"), true)
	for _, sub := range file.Get("subs").Items() {
		everywhere = append(everywhere, assignments(sub.Get("do"), true)...)
	}
	c.declareListed(file.Get("variables"), everywhere)
	for _, n := range file.Get("collections").Items() {
		c.declareCollection(n)
	}
	if n := file.Get("snapshot"); n != nil {
		c.declare(n, snapshotName, objectSymbol)
	}
	c.shared = maps.Clone(c.globals)
	c.declareAssigned(assignments(file.Get("program"), false))
	for _, n := range file.Get("subs").Items() {
		c.declareRoutine(n)
	}
}

// A class is a class of the trace, with what only a scenario knows of it.
type class struct {
	declared[object.Class]
	id        trace.ClassID
	members   object.Hints
	size      func() object.Bytes // nil if the size follows the slots
	fixedSize bool
	sub       *routine // whose closures these are
}

// A field is the slot that a name stands for in one class.
type field struct {
	class *class
	slot  uint32
}

// defaultSize is a header of two words, and a word for each slot.
func defaultSize(slots uint32) object.Bytes { return 16 + 8*object.Bytes(slots) }

func newClass(n *node, name string, slots int) *class {
	k := &class{}
	k.at, k.value = n, object.Class{Name: traceName(n, name), Slots: uint32(slots), Size: defaultSize(uint32(slots))}
	return k
}

func (c *compiler) addClass(n *node, name string, slots int) *class {
	k := newClass(n, name, slots)
	c.m.classes = append(c.m.classes, k)
	return k
}

func (c *compiler) declareClasses(file *node) {
	roles := map[string]object.Hints{}
	for _, n := range file.Get("roles").Items() {
		roles[n.Key] = hintsOf(n.Get("hints"))
	}
	for _, n := range file.Get("classes").Items() {
		k := c.declareClass(n)
		for _, role := range n.Get("does").Items() {
			k.value.Hints = (k.value.Hints | named(role, "role", role.Text(), roles)).Resolve()
		}
		c.classes[n.Key] = k
	}
}

func (c *compiler) declareClass(n *node) *class {
	fields := n.Get("fields").Items()
	slots := len(fields)
	if given := n.Get("slots"); given != nil {
		slots = c.fixedCount(given, int64(slots), object.MaxSlots)
	}
	k := c.addClass(n, n.Key, slots)
	k.value.Hints, k.members = hintsOf(n.Get("hints")), hintsOf(n.Get("members"))
	for i, f := range fields {
		checkIdentifier(f, f.Text())
		others := c.fields[f.Text()]
		if len(others) > 0 && others[len(others)-1].class == k {
			failf(f, "the field %q is repeated", f.Text())
		}
		c.fields[f.Text()] = append(others, field{k, uint32(i)})
	}
	k.value.Layout, k.value.Queued = layoutOf(n, k.value.Slots), n.Get("finalization").Text() == "queued"
	if size := n.Get("size"); size != nil {
		if k.size, k.fixedSize = c.size(size); k.fixedSize {
			k.value.Size = k.size()
		}
	}
	if cost := n.Get("finalizer"); cost != nil {
		k.value.HasFinalizer, k.value.Finalizer = true, object.Nanos(whole(cost, c.fixed(cost, duration).eval(), 0, maxExact))
	}
	holds := n.Get("holds").Items()
	if one := n.Get("holds"); one != nil && one.Kind == yamlfile.Scalar {
		holds = []*node{one.WithText(one.Text(), "1")}
	}
	for _, h := range holds {
		named(h, "resource", h.Key, c.resources)
		k.value.Holds = append(k.value.Holds, object.Hold{Resource: h.Key, Units: int64(c.fixedCount(h, 1, maxCount))})
	}
	return k
}

// size compiles an object's size. One that is drawn is rounded up to whole words.
func (c *compiler) size(n *node) (size func() object.Bytes, fixed bool) {
	m, v := c.m, new(c.amount(n, plain))
	if n.Kind == yamlfile.Mapping {
		return func() object.Bytes { return max((sizeOf(n, v.of(m))+7)&^7, 8) }, false
	}
	return func() object.Bytes { return sizeOf(n, v.of(m)) }, v.constant
}

func sizeOf(n *node, v float64) object.Bytes {
	return object.Bytes(whole(n, v, 0, int64(object.MaxSize)))
}

// serial counts the uses of a name, from 1.
func (c *compiler) serial(name string) string {
	c.uses[name]++
	return strconv.Itoa(c.uses[name])
}

// site declares an allocation site. Unless a name is given, it is CLASS@CONTEXT,
// which stays the same when lines move.
func (c *compiler) site(n, given *node, k *class) *site {
	name := k.value.Name + "@" + c.context
	if given != nil {
		name = traceName(given, given.Text())
	} else if serial := c.serial(name); serial != "1" {
		name += "." + serial
	}
	s := &site{declared: declared[string]{at: n, value: name}, class: k}
	c.m.sites = append(c.m.sites, s)
	return s
}
