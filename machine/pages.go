package machine

// FreshPages counts page faults.
var FreshPages = Register(Counter{
	Name: "fresh_pages", Phase: "memory",
	Help: "pages that a collector copied into before anything else had touched them, in a process that has just started",
})

// touchedPages is the set of pages that the system has had to map.
type touchedPages struct {
	words  map[Address]uint64
	latest Address
}

// StartCold makes the heap's pages unmapped until they are first written. Otherwise they were all touched beforehand.
func (m *Machine) StartCold() { m.pages = &touchedPages{words: map[Address]uint64{}} }

// touch returns how many pages of some bytes were fresh.
func (t *touchedPages) touch(from Address, bytes int64) (fresh int64) {
	const pageBytes = linesPerPage << lineShift
	for page, last := from/pageBytes, (from+Address(bytes)-1)/pageBytes; page <= last; page++ {
		if bit := uint64(1) << (page % 64); page != t.latest && t.words[page/64]&bit == 0 {
			t.words[page/64] |= bit
			fresh++
		}
		t.latest = page
	}
	return fresh
}
