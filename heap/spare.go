package heap

import "math/bits"

// spareRefs is a set of freed Refs, which it hands out a word of bits at a time.
// So objects born together lie together in the host's memory, in whatever order others were freed.
type spareRefs struct {
	// top is the word in use, and base its first Ref.
	top  uint64
	base Ref
	// open lists the other words that are not empty, as a stack.
	open  []Ref
	words Table[uint64]
}

// openWord adds a Ref whose word is empty.
func (s *spareRefs) openWord(r Ref) {
	if s.top != 0 {
		*s.words.At(uint32(s.base / 64)), s.open = s.top, append(s.open, s.base)
	}
	s.top, s.base = 1<<(r%64), r&^63
}

// giveToOpen adds a Ref, if its word is in use or open already.
func (s *spareRefs) giveToOpen(r Ref) bool {
	if r&^63 == s.base {
		s.top |= 1 << (r % 64)
		return true
	}
	words := s.words.entries
	if int(r/64) >= len(words) || words[r/64] == 0 {
		return false
	}
	words[r/64] |= 1 << (r % 64)
	return true
}

// take needs a word in use that is not empty.
func (s *spareRefs) take() Ref {
	r := s.base + Ref(bits.TrailingZeros64(s.top))
	s.top &= s.top - 1
	return r
}

// nextWord takes up the next word, if there is one.
func (s *spareRefs) nextWord() bool {
	last := len(s.open) - 1
	if last < 0 {
		return false
	}
	s.base, s.open = s.open[last], s.open[:last]
	word := &s.words.entries[s.base/64]
	s.top, *word = *word, 0
	return true
}
