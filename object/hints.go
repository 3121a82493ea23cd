package object

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
)

// Hints is a set of adjectives: what the program says about an object's life.
type Hints uint8

// The four adjectives.
const (
	Timely Hints = 1 << iota
	Tardy
	Immortal
	Keystone

	AllHints = Timely | Tardy | Immortal | Keystone
)

// words[i] switches bit i of a Pragma on, and opposites[i] switches it off.
// The first four are the bits of Hints too.
var (
	words     = []string{"timely", "tardy", "immortal", "keystone", "no-delay", "no-finalization", "local"}
	opposites = []string{"no-timely", "no-tardy", "no-immortal", "no-keystone", "delay", "finalization", "no-local"}
)

// HintNames lists the adjectives.
func HintNames() []string { return AllHints.Names() }

// ParseHints reads adjectives, in any letter case.
func ParseHints(names ...string) (Hints, error) {
	var h Hints
	for _, name := range names {
		i := slices.Index(HintNames(), strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return 0, input.Unknown("hint", name, HintNames())
		}
		h |= 1 << i
	}
	return h, nil
}

// Check refuses hints that contradict each other on one declaration.
func (h Hints) Check() error {
	if h&Immortal != 0 && h&(Timely|Tardy) != 0 {
		return fmt.Errorf("immortal contradicts %s: an immortal object is never finalized or freed", h&(Timely|Tardy))
	}
	return nil
}

// Resolve settles hints that came from several places: immortal beats timely and tardy.
func (h Hints) Resolve() Hints {
	if h&Immortal != 0 {
		return h &^ (Timely | Tardy)
	}
	return h
}

// Names lists the adjectives in the set.
func (h Hints) Names() []string { return Pragma(h & AllHints).names(words) }

// String joins the names with commas.
func (h Hints) String() string { return strings.Join(h.Names(), ",") }

// Pragma is a set of requests that hold within a scope. Its low bits are the
// adjectives, as in Hints.
type Pragma uint8

// The pragmas that are not adjectives.
const (
	NoDelay Pragma = 1 << (4 + iota)
	NoFinalization
	Local
)

// Hints returns the adjectives in the set.
func (p Pragma) Hints() Hints { return Hints(p) & AllHints }

func (p Pragma) names(from []string) []string {
	var names []string
	for i, name := range from {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Pragmas is what one scope switches on and off. It inherits the rest.
type Pragmas struct{ On, Off Pragma }

// PragmaNames lists every pragma and its opposite.
func PragmaNames() []string { return slices.Concat(words, opposites) }

// ParsePragmas reads the pragmas of one scope, in any letter case.
func ParsePragmas(names ...string) (Pragmas, error) {
	var p Pragmas
	for _, name := range names {
		word := strings.ToLower(strings.TrimSpace(name))
		if i := slices.Index(words, word); i >= 0 {
			p.On |= 1 << i
		} else if i := slices.Index(opposites, word); i >= 0 {
			p.Off |= 1 << i
		} else {
			return Pragmas{}, input.Unknown("pragma", name, PragmaNames())
		}
	}
	if both := p.On & p.Off; both != 0 {
		return Pragmas{}, errors.New(both.names(words)[0] + " contradicts " + both.names(opposites)[0])
	}
	return p, p.On.Hints().Check()
}

// Within returns the pragmas in force inside the scope, given those outside it.
func (p Pragmas) Within(outer Pragma) Pragma { return outer&^p.Off | p.On }

// Names lists the pragmas as they are written.
func (p Pragmas) Names() []string { return append(p.On.names(words), p.Off.names(opposites)...) }
