// Package machine is the simulated computer: counters of work and their prices,
// the caches, and the cores. It does not know which collector is running.
package machine

// A Machine counts work, and prices it as it goes.
type Machine struct {
	counts Counts
	prices Prices
	// The program's thread has given spent to work that can make a pause, and waited to work that cannot.
	spent, waited Picos
	// background is the time of work on other cores.
	background Picos
	// idled is the part of waited in which no thread worked.
	idled          Picos
	cores, threads int
	// slept is the part of waited that was Sleep, and preempted the part that background threads took.
	slept, preempted Picos
	busy             func() int

	stopped bool
	// shared is the current pause's work whose parallelism is known, and span how long that takes.
	shared, span Picos
	// serial is its work that no second thread speeds up, and serialTime the price of that.
	atStop, serial Counts
	serialTime     Picos

	memory memory
	pages  *touchedPages // nil if all are mapped
	// stalled is the program's own waiting for memory, and cleared the waiting for that of new objects.
	stalled, cleared Picos
	shares           Shares
}

// Shares says where counted work fell.
type Shares struct {
	// Program is the program's own waiting for memory, which is not among the collector's Counts.
	Program Counts
	// Of those Counts, Offloaded was done on other cores, and Paused on the program's while it was stopped.
	Offloaded, Paused Counts
	// Awaited is the part of Offloaded that the program slept through.
	Awaited Counts
}

// New makes a machine whose cores the program and the collector share.
func New(prices Prices, caches Caches, cores int) Machine {
	return Machine{prices: prices, cores: max(cores, 1), threads: 1, memory: newMemory(caches)}
}

// Count records n units of work.
func (m *Machine) Count(w Work, n int64) {
	m.counts[w%MaxWorks] += n
	m.spent += Picos(n) * m.prices[w%MaxWorks]
}

// CountSerial is Count for work that takes as long however many threads share the pause.
func (m *Machine) CountSerial(w Work, n int64) {
	m.Count(w, n)
	if m.stopped {
		m.serial[w] += n
		m.serialTime += Picos(n) * m.prices[w]
	}
}

// Wait is Count for work that delays the program but is never a pause, such as clearing a new object.
func (m *Machine) Wait(w Work, n int64) {
	m.counts[w%MaxWorks] += n
	m.waited += Picos(n) * m.prices[w%MaxWorks]
}

// Counts returns the work done so far.
func (m *Machine) Counts() *Counts { return &m.counts }

// Shares says where the work so far fell.
func (m *Machine) Shares() *Shares { return &m.shares }

// Stalled returns the time that the program has waited for memory.
func (m *Machine) Stalled() Picos { return m.stalled }

// Price returns the time that one unit of work takes.
func (m *Machine) Price(w Work) Picos { return m.prices[w] }

// Spent returns the time that the program's thread has given to work that can make a pause.
func (m *Machine) Spent() Picos { return m.spent }

// Delay returns all the time that counted work has taken from the program's thread.
func (m *Machine) Delay() Picos { return m.spent + m.waited }

// Total returns the time of all counted work, on any core.
func (m *Machine) Total() Picos { return m.Delay() + m.background }

// Cores returns how many the program and the collector share.
func (m *Machine) Cores() int { return m.cores }

// CountBusyBy says how to learn the number of the program's threads that are busy. Without it, there is one.
func (m *Machine) CountBusyBy(busy func() int) { m.busy = busy }

// Busy returns how many cores the program could use now.
func (m *Machine) Busy() int {
	if m.busy == nil {
		return 1
	}
	return min(m.busy(), m.cores)
}

// Preempted returns the part of Delay that background threads took from each busy thread of the program.
func (m *Machine) Preempted() Picos { return m.preempted }

// Threads returns how many threads share a pause.
func (m *Machine) Threads() int { return m.threads }

// SetThreads lets so many threads share each pause, or as many as there are cores.
func (m *Machine) SetThreads(n int) { m.threads = min(n, m.cores) }

// Background does work on threads of the collector's own. It returns its CPU time, and
// what that took from each busy thread of the program: with too few cores, all threads slow down alike.
func (m *Machine) Background(threads int, work func()) (took, preempted Picos) {
	before, shared, span := m.spent, m.shared, m.span
	var counts [MaxWorks]int64
	copy(counts[:len(counters)], m.counts[:])
	work()
	took = m.spent - before
	excess := max(threads+m.Busy()-m.cores, 0)
	preempted = took * Picos(excess) / Picos(threads*m.cores)
	m.preempted += preempted
	m.spent, m.background, m.waited = before, m.background+took-preempted, m.waited+preempted
	m.shared, m.span = shared, span
	for w, was := range counts[:len(counters)] {
		if n := m.counts[w] - was; n != 0 {
			m.shares.Offloaded[w] += n - n*int64(excess)/int64(threads*m.cores)
			m.atStop[w] += n
		}
	}
	return took, preempted
}

// Divide records that a pause's work since Spent was start came in so many independent pieces.
func (m *Machine) Divide(start Picos, pieces int) {
	if m.stopped {
		m.Share(start, (m.spent-start)/Picos(max(pieces, 1)))
	}
}

// Share records that threads could share the work since Spent was start, of which the longest chain took so long.
func (m *Machine) Share(start, longest Picos) {
	m.shared += m.spent - start
	m.span += max((m.spent-start)/Picos(m.threads), longest)
}

// Elapsed returns how long work of the current pause takes on its threads. Work
// that was not divided, such as compaction, gains what the rest does.
func (m *Machine) Elapsed(work Picos) Picos {
	serial := min(m.serialTime, work)
	return serial + Picos(m.ownShare(int64(work-serial)))
}

// ownShare returns the part of some shared work that falls to one thread.
func (m *Machine) ownShare(n int64) int64 {
	if !m.stopped || m.shared == m.span {
		return n
	}
	return int64(float64(n) * (float64(m.span) / float64(m.shared)))
}

// Stop hands the program's core to the threads of a pause. Collectors call Heap.Stop.
func (m *Machine) Stop() {
	if !m.stopped {
		m.stopped, m.atStop = true, m.counts
	}
}

// Resume ends any pause, which began when Spent was start. What other threads did becomes background time.
func (m *Machine) Resume(start Picos) {
	others := m.spent - start - m.Elapsed(m.spent-start)
	if m.stopped {
		for w := range counters {
			n := m.counts[w] - m.atStop[w]
			own := m.serial[w] + m.ownShare(n-m.serial[w])
			m.serial[w] = 0
			m.shares.Paused[w] += own
			m.shares.Offloaded[w] += n - own
		}
	}
	m.spent, m.background = m.spent-others, m.background+others
	m.stopped, m.shared, m.span, m.serialTime = false, 0, 0, 0
}
