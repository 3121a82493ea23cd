package heap

// Incoming traces every reference into the main space from outside it, whatever Condemn chose.
func (a *Annex) Incoming(t *Tracer) {
	if a.boundary == nil {
		t.AllRoots()
		return
	}
	a.boundary.Scan(t, 0)
	t.Roots()
}
