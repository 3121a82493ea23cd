package workload

import (
	"container/heap"
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A scenario's threads are coroutines, and the one whose own time is least runs.
// That time is its work, its waits, and a nominal time for each event. It only
// orders the events: what they really take is for a replay to say.
const (
	eventTime = object.Nanos(2)
	// A thread may run this far ahead of the others, as each switch costs a replay time.
	timeSlice = 2 * object.Microsecond
	// turnInterval is the rounds after which a thread that does no work looks at its time.
	turnInterval = 32
)

// A thread is one of the trace's. Once it has ended, a later step may start it again.
type thread struct {
	number int // in order of first use; the main thread's is 0
	id     trace.ThreadID
	saved  stacks       // while another runs
	time   object.Nanos // since the last Sync

	// The main thread is no coroutine, and has none of these.
	resume  func() (struct{}, bool)
	stop    func()
	suspend func(struct{}) bool
}

func threadName(number int) string { return "thread-" + strconv.Itoa(number) }

// runQueue is a heap of the threads that could run, with the earliest first.
type runQueue []*thread

func (q runQueue) Len() int      { return len(q) }
func (q runQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *runQueue) Push(t any)   { *q = append(*q, t.(*thread)) }
func (q *runQueue) Pop() any     { return popLast((*[]*thread)(q)) }

func (q runQueue) Less(i, j int) bool {
	return q[i].time < q[j].time || q[i].time == q[j].time && q[i].number < q[j].number
}

func popLast[T any](list *[]T) T {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}

// A scheduler interleaves the threads.
type scheduler struct {
	running        *thread
	threads, ended []*thread
	ready          runQueue
	counted        int64        // the events that some thread's time includes
	epoch          object.Nanos // the own time that the trace's arrivals count from
	forks          int          // in progress
	untilTurn      int
}

var errStopped = errors.New("the scenario has stopped")

// alone reports whether no other thread has started and not yet ended.
func (s *scheduler) alone() bool { return len(s.threads) == len(s.ended)+1 }

// stopThreads unwinds those that a mistake has left suspended.
func (s *scheduler) stopThreads() {
	for _, t := range s.threads[1:] {
		_ = catch(t.stop) // it is errStopped
	}
}

// now returns the running thread's own time.
func (m *machine) now() object.Nanos {
	m.running.time += object.Nanos(m.b.Events()-m.counted) * eventTime
	m.counted = m.b.Events()
	return m.running.time
}

// turn is tick at a point where other threads may run, and reports whether they did.
func (m *machine) turn(n *node) bool {
	m.untilTurn--
	return m.untilTurn < 0 && m.endTurn(n)
}

func (m *machine) endTurn(n *node) bool {
	if m.untilTurn = turnInterval; m.alone() {
		m.untilTurn = pollInterval
	}
	m.poll(n, m.untilTurn)
	// Time passes in a loop without events too, which may be waiting for another thread.
	if m.counted == m.b.Events() {
		m.running.time += turnInterval
	}
	return m.giveWay(timeSlice)
}

// giveWay runs the other threads if one is further behind than lead, and reports whether it did.
func (m *machine) giveWay(lead object.Nanos) bool {
	if now := m.now(); len(m.ready) == 0 || now <= m.ready[0].time+lead {
		return false
	}
	heap.Push(&m.ready, m.running)
	m.block()
	return true
}

// block returns when the running thread is the first that is ready. Meanwhile the main thread resumes the others.
func (m *machine) block() {
	if me := m.running; me.suspend != nil {
		if !me.suspend(struct{}{}) {
			panic(fault{errStopped})
		}
		return
	}
	for {
		m.now()
		next := heap.Pop(&m.ready).(*thread)
		m.running.saved = m.stacks
		m.running, m.stacks = next, next.saved
		if m.b.Thread(next.id); next.resume == nil {
			return
		}
		next.resume()
	}
}

// waitUntil makes the running thread idle until a time, if it is earlier.
func (m *machine) waitUntil(time object.Nanos) {
	if time > m.now() {
		m.arrive(trace.Unnamed, object.Pragmas{}, time)
		m.b.Leave()
		m.running.time = time
	}
}

func (m *machine) arrive(name string, pragmas object.Pragmas, at object.Nanos) {
	m.b.Arrive(name, pragmas, max(at-m.epoch, 0))
}

// sync starts the time anew, when the running thread is alone.
func (m *machine) sync() {
	m.b.Sync()
	m.running.time, m.epoch, m.counted = 0, 0, m.b.Events()
}

func (m *machine) spareThread(n *node) *thread {
	if len(m.ended) > 0 {
		return popLast(&m.ended)
	}
	t := &thread{number: len(m.threads), stop: func() {}}
	if t.number == trace.MaxThreads {
		failf(n, "more threads run at once than the limit of %d", trace.MaxThreads)
	}
	t.id, t.saved.family = m.b.DeclareThread(threadName(t.number)), threadName(t.number)+".local"
	m.threads = append(m.threads, t)
	return t
}

// fork runs body on some threads, of which the running one is the first, and waits for them all.
// Each has a copy of the current frame, and is told the time at which they began.
func (m *machine) fork(n *node, count int, body func(member int, begin object.Nanos)) {
	m.b.Pos.Line = n.Line
	outermost := m.forks == 0
	if m.forks++; outermost {
		m.sync()
	}
	parent, pragmas, frame := m.running, m.b.Pragmas(), m.stacks
	begin, end, left, waiting := m.now(), object.Nanos(0), count, false
	member := func(i int) {
		m.inCopyOf(n, frame, func() { body(i, begin) })
		end = max(end, m.now())
	}
	for i := 1; i < count; i++ {
		t := m.spareThread(n)
		t.time = begin
		t.resume, t.stop = iter.Pull(func(suspend func(struct{}) bool) {
			t.suspend = suspend
			if !outermost {
				t.time = 0
				m.waitUntil(begin)
			}
			run := plainly(func() { member(i) })
			if pragmas != 0 {
				run = m.scoped(n, trace.Unnamed, object.Pragmas{On: pragmas}, run)
			}
			run()
			m.ended = append(m.ended, t)
			if left--; left == 1 && waiting {
				heap.Push(&m.ready, parent)
			}
		})
		heap.Push(&m.ready, t)
	}
	m.untilTurn = min(m.untilTurn, turnInterval)
	if member(0); left > 1 {
		waiting = true
		m.block()
	}
	slices.SortFunc(m.ended, func(a, b *thread) int { return b.number - a.number })
	if m.forks--; outermost {
		m.sync()
	} else {
		m.waitUntil(end)
	}
}

// inCopyOf runs body in a new frame, whose variables start as those of another.
func (m *machine) inCopyOf(n *node, other stacks, body func()) {
	size, caller := extent{other.top.objects - other.frame.objects, other.top.numbers - other.frame.numbers}, m.frame
	m.reserve(n, size)
	m.push(size)
	copy(m.numbers[m.frame.numbers:m.top.numbers], other.numbers[other.frame.numbers:])
	for i, root := range other.stack[other.frame.objects:other.top.objects] {
		if id := m.b.Peek(root); id != 0 {
			m.b.Set(m.local(i), id)
		}
	}
	body()
	m.pop(caller)
	m.release(size)
}

// threadBody compiles steps that run on threads. The variables that they assign exist only there.
func (c *compiler) threadBody(head, variable, body *node) *loop {
	r := c.routine
	if r == c.main {
		var own []string
		for _, a := range assignments(body, false) {
			switch outer := c.globals[a.name]; {
			case r.symbols[a.name] != nil || c.shared[a.name] != nil:
			case outer != nil:
				failf(a.at, "the program assigns %q outside the threads too, on line %d: list it under variables to share it, or rename one of them", a.name, outer.at.Line)
			default:
				c.declareIn(true, a.at, a.name, a.kind)
				own = append(own, a.name)
			}
		}
		defer func() {
			for _, name := range own {
				c.threadOwned[name] = r.symbols[name].at
				delete(r.symbols, name)
			}
		}()
	}
	return c.loop(head, variable, body, plain)
}

func (c *compiler) threadsStep(head, n *node) step {
	m, count, body := c.m, c.count(head, 1, 1, trace.MaxThreads), c.threadBody(head, n.Get("as"), n.Get("do"))
	return plainly(func() {
		m.fork(head, int(count()), func(member int, _ object.Nanos) { body.round(float64(member)) })
	})
}

// gap compiles the time from one arrival to the next.
func (c *compiler) gap(n *node) func() float64 {
	rate, spacing := n.Get("rate"), n.Get("spacing")
	if (rate == nil) == (n.Get("gap") == nil) || rate == nil && spacing != nil {
		failf(n, "give either rate (with spacing if need be), or gap")
	}
	if rate == nil {
		draw := c.amount(n.Get("gap"), duration).eval
		return func() float64 {
			gap := draw()
			whole(n.Get("gap"), gap, 0, maxExact)
			return gap
		}
	}
	perSecond, scale := c.number(rate, plain).eval, constant(1, plain).eval
	if spacing.Text() != "even" {
		scale = c.generator().ExpFloat64
	}
	return func() float64 {
		r := perSecond()
		if !(r > 0 && r <= maxExact) {
			failf(rate, "it must be above 0 and at most %d, and is %s", int64(maxExact), show(r))
		}
		return scale() * float64(object.Second) / r
	}
}

// arrivalsStep serves one queue of requests: each thread takes the next as soon as it is free.
func (c *compiler) arrivalsStep(head, n *node) step {
	m, count, threads := c.m, c.count(head.Get("count"), 0, 0, maxCount), c.count(head.Get("threads"), 1, 1, trace.MaxThreads)
	gap, name := c.gap(head), head.Get("scope")
	if name == nil {
		name = head.WithText("scope", "request")
	}
	var body *loop
	pragmas := c.inScope(name, head.Get("pragmas"), func() { body = c.threadBody(head, head.Get("as"), n.Get("do")) })
	return plainly(func() {
		var next int64
		var arrival float64
		requests := count()
		if m.forks > 0 { // there will be no sync, and a collector's delays so far must not become a backlog
			m.giveWay(0)
			m.b.Epoch()
			m.epoch = m.now()
		}
		m.fork(head, int(threads()), func(_ int, begin object.Nanos) {
			for m.giveWay(0); next < requests; m.giveWay(0) {
				request := next
				next++
				if arrival += gap(); arrival > float64(trace.MaxWork) {
					failf(head, "a request arrives later than the limit of %v", trace.MaxWork)
				}
				at := begin + object.Nanos(math.Round(arrival))
				m.running.time = max(m.now(), at)
				m.giveWay(timeSlice)
				m.b.Pos.Line = head.Line
				m.arrive(name.Text(), pragmas, at)
				body.round(float64(request))
				m.b.Leave()
			}
		})
	})
}
