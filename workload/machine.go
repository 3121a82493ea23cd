package workload

import (
	"context"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Limits on a running scenario.
const (
	maxCount     = 10_000_000_000 // of one loop, and of the events in all
	maxIdle      = 100_000_000    // rounds of loops and calls in a row without an event
	maxRecursion = 10_000
	maxLocals    = 1 << 20 // of all calls in progress

	pollInterval     = 1024    // rounds
	progressInterval = 1 << 18 // events
)

// An extent counts object variables and number variables, or is a position on their stacks.
type extent struct{ objects, numbers int }

// stacks holds the variables of one thread's calls. The globals are the first roots, and these come after them.
type stacks struct {
	family     string // of the roots' names
	stack      []trace.Place
	numbers    []float64
	frame, top extent
	depth      int
}

// A machine is the state of a running scenario. The Builder holds the heap: a
// variable that holds an object is one of its roots.
type machine struct {
	// What the compiler found.
	resources          []declared[object.Resource]
	classes            []*class
	sites              []*site
	globalNames        []string
	collections        []*collection
	code, codeCapacity object.Bytes
	memberHints        bool  // some class has hints for its members
	from               *node // the label at which the program has warmed up, or nil
	runtime            trace.Runtime

	ctx      context.Context
	b        *trace.Builder
	progress func(events int64) // or nil

	stacks // of the running thread
	scheduler
	result trace.ID

	source   *rand.PCG
	lcg      uint64
	zipfs    map[zipfShape]distuv.Categorical
	zipfKeys int
	queues   map[trace.ID]int64 // the length of each queue
	caches   map[trace.ID]*cache
	visited  []int64 // by object, the last of the visits that met it
	visits   int64

	untilPoll    int
	idle, events int64
}

// A declared value remembers its line, for the Builder's errors.
type declared[T any] struct {
	at    *node
	value T
}

// A site is a step that allocates objects of one class.
type site struct {
	declared[string]
	class *class
	id    trace.SiteID
}

func newMachine() *machine {
	main := &thread{}
	return &machine{
		stacks: stacks{family: "stack.local"}, scheduler: scheduler{running: main, threads: []*thread{main}},
		source: new(rand.PCG), zipfs: map[zipfShape]distuv.Categorical{},
		queues: map[trace.ID]int64{}, caches: map[trace.ID]*cache{},
	}
}

// declare tells a Builder what the compiler found.
func (m *machine) declare(b *trace.Builder) {
	m.b = b
	b.Trust()
	for _, r := range m.resources {
		b.Pos = r.at.Position
		b.Resource(r.value)
	}
	for _, k := range m.classes {
		b.Pos = k.at.Position
		k.id = b.Class(k.value)
	}
	for _, s := range m.sites {
		b.Pos = s.at.Position
		s.id = b.Site(s.class.id, s.value)
	}
	for _, name := range m.globalNames {
		b.Root(name)
	}
	if m.from != nil {
		b.Pos = m.from.Position
		b.MeasureFrom(m.from.Text())
	}
	b.SetRuntime(m.runtime)
	b.SetCode(m.code, m.codeCapacity)
}

// run runs the program, once its machine has a Builder.
func (m *machine) run(ctx context.Context, seed uint64, main *routine) {
	m.ctx, m.lcg = ctx, seed
	// PCG's streams for nearby seeds start alike, unless the seed is scrambled first.
	scrambler := rand.NewPCG(seed, seed)
	m.source.Seed(scrambler.Uint64(), scrambler.Uint64())
	for _, coll := range m.collections {
		if coll.array != nil {
			m.instance(coll.array, global(coll.global), 0)
		}
	}
	m.b.Pos = main.steps.Position
	m.reserve(main.steps, main.size)
	m.push(main.size)
	defer m.stopThreads()
	m.execute(main.body)
}

// congruential is Knuth's 64-bit linear congruential generator. It is simple to
// write in any language, so a scenario can mirror a real program exactly.
func (m *machine) congruential() uint32 {
	m.lcg = m.lcg*6364136223846793005 + 1442695040888963407
	return uint32(m.lcg >> 33)
}

// tick is called in each round of anything that repeats.
func (m *machine) tick(n *node) {
	if m.untilPoll--; m.untilPoll < 0 {
		m.endTicks(n)
	}
}

func (m *machine) endTicks(n *node) {
	m.untilPoll = pollInterval
	m.poll(n, pollInterval)
}

// poll looks, after so many rounds, for a reason to stop.
func (m *machine) poll(n *node, rounds int) {
	m.idle += int64(rounds)
	if events := m.b.Events(); events != m.events {
		if m.progress != nil && events/progressInterval != m.events/progressInterval {
			m.progress(events)
		}
		m.events, m.idle = events, 0
	}
	switch {
	case m.ctx.Err() != nil:
		panic(fault{m.ctx.Err()})
	case m.b.Err() != nil:
		panic(fault{m.b.Err()})
	case m.idle > maxIdle:
		failf(n, "this looks endless: it passed the limit of %d rounds without an event", maxIdle)
	case m.events > maxCount:
		failf(n, "the trace passes the limit of %d events", int64(maxCount))
	}
}

func global(i int) trace.Place { return trace.Place{Slot: uint32(i)} }

func (m *machine) local(i int) trace.Place { return m.stack[m.frame.objects+i] }

// numberedRoot returns a root whose name no variable can have.
func (m *machine) numberedRoot(family string, i int) trace.Place {
	return m.b.Root(family + "-" + strconv.Itoa(i))
}

// reserve makes room for a frame at the top of the stacks. Its roots are null.
func (m *machine) reserve(n *node, size extent) {
	to := extent{m.top.objects + size.objects, m.top.numbers + size.numbers}
	if to.objects+to.numbers > maxLocals {
		failf(n, "the calls in progress have more variables than the limit of %d", maxLocals)
	}
	for len(m.stack) < to.objects {
		m.stack = append(m.stack, m.numberedRoot(m.family, len(m.stack)))
	}
	for len(m.numbers) < to.numbers {
		m.numbers = append(m.numbers, 0)
	}
}

// scratch returns some null roots above the current frame. The caller leaves them null.
func (m *machine) scratch(n *node, count int) []trace.Place {
	m.reserve(n, extent{objects: count})
	return m.stack[m.top.objects:]
}

func (m *machine) push(size extent) {
	m.depth++
	m.frame, m.top = m.top, extent{m.top.objects + size.objects, m.top.numbers + size.numbers}
}

func (m *machine) pop(caller extent) {
	m.depth--
	m.frame, m.top = caller, m.frame
}

// release clears the variables of the frame that has just been popped.
func (m *machine) release(size extent) {
	roots := m.stack[m.top.objects:][:size.objects]
	for i := len(roots) - 1; i >= 0; i-- {
		if root := roots[i]; m.b.PeekRoot(root) != 0 {
			m.b.SetRoot(root, 0)
		}
	}
}

// classOf returns an object's class, or nil for null and for a class that only
// the snapshot has. The scenario's classes are the Builder's first.
func (m *machine) classOf(id trace.ID) *class {
	if class, _ := m.b.Shape(id); id != 0 && int(class) < len(m.classes) {
		return m.classes[class]
	}
	return nil
}

// describe names an object in an error.
func (m *machine) describe(id trace.ID) string {
	if k := m.classOf(id); k != nil {
		return "an object of class " + k.value.Name
	}
	return "an object from the snapshot"
}

// slot returns a place in an object, after checking that there is one.
func (m *machine) slot(n *node, holder trace.ID, i int64) trace.Place {
	if i >= int64(m.b.Slots(holder)) {
		m.failSlot(n, holder, i)
	}
	return trace.Place{Holder: holder, Slot: uint32(i)}
}

func (m *machine) failSlot(n *node, holder trace.ID, i int64) {
	if holder == 0 {
		failf(n, "null has no slot %d", i)
	}
	failf(n, "the index %d is out of range: %s has %d slots, numbered from 0", i, m.describe(holder), m.b.Slots(holder))
}

// read returns what a place holds. Reading a slot is an event, and reading a root is not.
func (m *machine) read(from trace.Place) trace.ID {
	if from.Holder == 0 {
		return m.b.Peek(from)
	}
	return m.b.Get(from)
}

// membersOf returns the hints that an object gives to what is stored in it.
func (m *machine) membersOf(holder trace.ID) object.Hints {
	if k := m.classOf(holder); k != nil {
		return k.members
	}
	return 0
}

func (m *machine) alloc(o trace.Object, into trace.Place) trace.ID {
	if m.memberHints {
		o.Hints |= m.membersOf(into.Holder)
	}
	return m.b.Alloc(o, into)
}

// instance allocates an object of its class's size.
func (m *machine) instance(s *site, into trace.Place, hints object.Hints) trace.ID {
	m.b.Pos.Line = s.at.Line
	return m.alloc(trace.Object{Site: s.id, Size: s.class.value.Size, Slots: s.class.value.Slots, Hints: hints}, into)
}

// store sets a place, and gives the object the hints that the place asks for.
func (m *machine) store(into trace.Place, id trace.ID, hints object.Hints) {
	if hints != 0 || m.memberHints {
		m.giveHints(into, id, hints)
	}
	m.b.SetUnchecked(into, id)
}

func (m *machine) giveHints(into trace.Place, id trace.ID, hints object.Hints) {
	if hints |= m.membersOf(into.Holder); hints != 0 && id != 0 {
		if has := m.b.Hints(id); (has | hints).Resolve() != has {
			m.b.Hint(id, hints.Resolve())
		}
	}
}

// clear sets a place to null, unless it is null.
func (m *machine) clear(p trace.Place) {
	if m.b.Peek(p) != 0 {
		m.b.Set(p, 0)
	}
}

// move stores what a scratch root holds, and clears that root.
func (m *machine) move(into, from trace.Place, hints object.Hints) {
	m.store(into, m.b.Peek(from), hints)
	m.clear(from)
}

func (m *machine) scoped(n *node, name string, pragmas object.Pragmas, body step) step {
	return func() bool {
		m.b.Pos.Line = n.Line
		m.b.Enter(name, pragmas)
		returned := body()
		m.b.Leave()
		return returned
	}
}
