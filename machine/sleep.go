package machine

// Sleep delays the program without using its core, as when it waits for a collector's thread. That is never a pause.
func (m *Machine) Sleep(t Picos) {
	// Total counts the program's delay as time on a core, so the time off it comes out of the rest.
	m.waited, m.slept, m.background = m.waited+t, m.slept+t, m.background-t
}

// Slept returns the part of Delay that was Sleep.
func (m *Machine) Slept() Picos { return m.slept }

// Await is Background for work that so many threads share while the program sleeps.
func (m *Machine) Await(threads int, work func()) {
	before, busy := m.shares.Offloaded, m.busy
	m.busy = nil // the program's other threads wait too
	took, _ := m.Background(1, work)
	if m.busy = busy; m.cores > 1 { // or Background has delayed the program already
		m.Sleep(took / Picos(threads))
		for w := range counters {
			m.shares.Awaited[w] += (m.shares.Offloaded[w] - before[w]) / int64(threads)
		}
	}
}

// Idle is Sleep while the collector has nothing to do either.
func (m *Machine) Idle(t Picos) {
	m.Sleep(t)
	m.idled += t
}

// Idled returns the part of Delay that was Idle.
func (m *Machine) Idled() Picos { return m.idled }
