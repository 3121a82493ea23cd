package trace

import "fmt"

// A Directory finds objects by the numbers that a recorded program gave them,
// such as addresses. Its memory follows the live objects.
//
// It is a hash table that is chained through the IDs, as a built-in map took
// most of the time of reading a text trace.
type Directory struct {
	b       *Builder
	buckets []ID
	bits    uint      // of a bucket's index
	entries []listing // by ID
	highest uint64
	format  string // of an object's number in a message
}

type listing struct {
	number uint64
	next   ID
	listed bool
}

// NewDirectory returns a Directory, through which all of b's objects must
// then be allocated. Errors name objects by their numbers from here on.
func NewDirectory(b *Builder) *Directory {
	d := &Directory{b: b, buckets: make([]ID, 1<<12), bits: 12, entries: make([]listing, 1), format: "object %d"}
	b.nameOf = func(id ID) string { return fmt.Sprintf(d.format, d.entries[id].number) }
	return d
}

// bucket keeps neighbouring numbers together, and scatters the rest, such as aligned addresses, by Fibonacci hashing.
func (d *Directory) bucket(number uint64) *ID {
	scatter := number >> (d.bits % 64) * 0x9e3779b97f4a7c15 >> ((64 - d.bits) % 64)
	return &d.buckets[(number+scatter)&uint64(len(d.buckets)-1)]
}

// link returns the link that leads to the ID with a number, or else the 0 that ends its chain.
func (d *Directory) link(number uint64) *ID {
	link := d.bucket(number)
	for *link != 0 && d.entries[*link].number != number {
		link = &d.entries[*link].next
	}
	return link
}

func (d *Directory) remove(link *ID) {
	e := &d.entries[*link]
	*link, e.listed = e.next, false
}

func (d *Directory) add(number uint64, id ID) {
	bucket := d.bucket(number)
	d.entries[id], *bucket = listing{number, *bucket, true}, id
}

// Alloc is Builder.Alloc for an object with a number, which no live object may have.
func (d *Directory) Alloc(number uint64, o Object, into Place) ID {
	if number <= d.highest {
		if link := d.link(number); *link != 0 {
			d.b.expectDead(*link)
			d.remove(link)
		}
	}
	id := d.b.Alloc(o, into)
	if id == 0 {
		return 0
	}
	if d.entries = extend(d.entries, int(id)+1); d.entries[id].listed {
		d.remove(d.link(d.entries[id].number))
	}
	d.add(number, id)
	if d.highest = max(d.highest, number); 2*len(d.entries) > len(d.buckets) {
		d.buckets, d.bits = make([]ID, 2*len(d.buckets)), d.bits+1
		for id, e := range d.entries {
			if e.listed {
				d.add(e.number, ID(id))
			}
		}
	}
	return id
}

// Live returns the object that has a number, if it is plainly reachable, or else 0.
func (d *Directory) Live(number uint64) ID {
	if id := *d.link(number); d.b.exists(id) && d.b.surelyLive(id) {
		return id
	}
	return 0
}

// Find returns the object that has a number. It may be in a dead cycle, which
// the Builder notices when it is used.
func (d *Directory) Find(number uint64) (ID, error) {
	id := *d.link(number)
	switch {
	case d.b.exists(id):
		return id, nil
	case id != 0:
		return 0, fmt.Errorf(d.format+" %w", number, ErrUnreachable)
	case number > d.highest || len(d.entries) == 1:
		return 0, fmt.Errorf(d.format+" is unknown: it has not been allocated", number)
	}
	return 0, fmt.Errorf(d.format+" %w, or was never allocated", number, ErrUnreachable)
}
