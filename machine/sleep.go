package machine

// Sleep delays the program without using its core, as when it waits for a collector's thread. That is never a pause.
func (m *Machine) Sleep(t Picos) {
	// Total counts the program's delay as time on a core, so the time off it comes out of the rest.
	m.waited, m.background = m.waited+t, m.background-t
}

// Idle is Sleep while the collector has nothing to do either.
func (m *Machine) Idle(t Picos) {
	m.Sleep(t)
	m.idled += t
}

// Idled returns the part of Delay that was Idle.
func (m *Machine) Idled() Picos { return m.idled }
