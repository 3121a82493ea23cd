package trace

import "fmt"

// A Directory finds objects by the numbers that a recorded program gave them,
// such as addresses. Its memory follows the live objects.
type Directory struct {
	b       *Builder
	ids     map[uint64]ID
	numbers []uint64 // by ID
	highest uint64
	format  string // of an object's number in a message
}

// NewDirectory returns a Directory, through which all of b's objects must
// then be allocated. Errors name objects by their numbers from here on.
func NewDirectory(b *Builder) *Directory {
	d := &Directory{b: b, ids: map[uint64]ID{}, format: "object %d"}
	b.nameOf = func(id ID) string { return fmt.Sprintf(d.format, d.numbers[id]) }
	return d
}

// Alloc is Builder.Alloc for an object with a number, which no live object may have.
func (d *Directory) Alloc(number uint64, o Object, into Place) ID {
	if number <= d.highest {
		d.b.expectDead(d.ids[number])
	}
	id := d.b.Alloc(o, into)
	if id == 0 {
		return 0
	}
	d.numbers = extend(d.numbers, int(id)+1)
	if former := d.numbers[id]; d.ids[former] == id {
		delete(d.ids, former)
	}
	d.ids[number], d.numbers[id], d.highest = id, number, max(d.highest, number)
	return id
}

// Find returns the object that has a number. It may be in a dead cycle, which
// the Builder notices when it is used.
func (d *Directory) Find(number uint64) (ID, error) {
	id := d.ids[number]
	switch {
	case d.b.exists(id):
		return id, nil
	case id != 0:
		return 0, fmt.Errorf(d.format+" %w", number, ErrUnreachable)
	case number > d.highest || len(d.ids) == 0:
		return 0, fmt.Errorf(d.format+" is unknown: it has not been allocated", number)
	}
	return 0, fmt.Errorf(d.format+" %w, or was never allocated", number, ErrUnreachable)
}
