package trace

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/gcsim-project/gcsim/object"
)

// Options change what a Builder makes of a program. The zero value changes nothing.
type Options struct {
	// Context, if not nil, cancels a long build.
	Context context.Context
	Overlay Overlay
	Flip    Flip
	// Progress, if not nil, hears now and then how many events a scenario or Rebuild has made.
	Progress func(events int64)
	// Output, if not nil, takes a Builder's trace in the binary format as it is built, which spares a temporary copy.
	// The Trace that results then has its tables and totals, but its events cannot be read.
	Output io.Writer
}

// An Overlay lays hints over a program. It is asked once for each site and
// each set of hints that objects are born with there, from whatever source.
// What it removes is also removed from the hints that those objects get later.
//
// Should the program rely on a removed immortal to keep something alive, each
// former immortal gets a root of its own instead, at the cost of one more event.
type Overlay func(class, site string, own object.Hints) (add, remove object.Hints)

// A Flip makes a share of the hints wrong: each object that is born with hints
// loses them with probability Share, to the next object that is born with none.
type Flip struct {
	Share float64
	Seed  uint64
}

func (o Options) rewrites() bool { return o.Overlay != nil || o.Flip.Share != 0 }

// hinter applies the Options to hints.
type hinter struct {
	rewrites  bool
	overlay   Overlay
	decisions [][object.AllHints + 1]decision // by site and own hints
	share     float64
	random    *rand.Rand
	misplaced []object.Hints // flipped, and waiting for an object
	demotions []demotion
	promoted  bool // some object is immortal that the program meant to die
}

type decision struct {
	made        bool
	add, remove object.Hints
}

// A demotion gives the hints that an event should have had. Whether the
// program can do without an immortal shows only later, so it stays one until Finish.
type demotion struct {
	event int64
	hints object.Hints
}

func newHinter(o Options) (hinter, error) {
	if !(o.Flip.Share >= 0 && o.Flip.Share <= 1) {
		return hinter{}, fmt.Errorf("the share of hints to flip is %v; it must be between 0 and 1", o.Flip.Share)
	}
	return hinter{
		rewrites: o.rewrites(), overlay: o.Overlay,
		share: o.Flip.Share, random: rand.New(rand.NewPCG(o.Flip.Seed, 0)),
	}, nil
}

func (b *Builder) decide(site SiteID, own object.Hints) decision {
	if b.overlay == nil {
		return decision{}
	}
	b.decisions = extend(b.decisions, len(b.sites))
	d := &b.decisions[site][own]
	if !d.made {
		add, remove := b.overlay(b.tables.className(uint32(site)), b.tables.Sites[site].Name, own)
		*d = decision{true, add & object.AllHints, remove}
	}
	return *d
}

func (b *Builder) birthHints(site SiteID, own object.Hints) object.Hints {
	own = own.Resolve()
	d := b.decide(site, own)
	hints := (own&^d.remove | d.add).Resolve()
	if hints != 0 && b.share > 0 && b.random.Float64() < b.share {
		b.misplaced, hints = append(b.misplaced, hints), 0
	} else if hints == 0 && len(b.misplaced) > 0 {
		hints = pop(&b.misplaced)
	}
	return b.admit(own, hints)
}

func (b *Builder) lateHints(site SiteID, own object.Hints) object.Hints {
	return b.admit(own, own&^b.decide(site, own).remove)
}

// admit prepares for the next event to give hints in place of own.
func (b *Builder) admit(own, hints object.Hints) object.Hints {
	b.promoted = b.promoted || hints&^own&object.Immortal != 0
	if own&^hints&object.Immortal != 0 {
		b.demotions = append(b.demotions, demotion{b.Events() + 1, hints})
		hints |= object.Immortal
	}
	if hints&object.Keystone != 0 && b.keystones == nil {
		b.closeWindow()
		b.keystones = newKeystones(&b.graph, &b.tables, &b.ledger)
		b.startHolding()
	}
	return hints.Resolve()
}

func (b *Builder) addHints(id ID, hints object.Hints) {
	n := &b.nodes[id]
	if hints&^n.hints&object.Immortal != 0 {
		if n.roots++; b.forest != nil {
			b.forest.reroot(id)
		}
	}
	n.hints = (n.hints | hints).Resolve()
}
