package object

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Strength says whether a slot keeps its referent alive.
type Strength uint8

// The strengths.
const (
	Strong Strength = iota
	Weak            // keeps nothing alive
	Soft            // is weak to the program, but a collector keeps its referent until memory is short
	Key             // an ephemeron's weak slot
	Value           // an ephemeron's other slot, which is strong while the key's referent is alive, and else weak
)

var strengthNames = []string{"strong", "weak", "soft", "key", "value"}

func (s Strength) String() string { return strengthNames[s] }

// A WeakSlot is a slot that is not Strong.
type WeakSlot struct {
	Index    uint32
	Strength Strength
	// Partner is the other slot of an ephemeron.
	Partner uint32 `json:",omitempty"`
}

// A Layout lists an object's slots that are not Strong, by ascending index.
type Layout []WeakSlot

// LayoutKeys are the options that write a Layout, as in "weak=0,2 ephemeron=3:4".
var LayoutKeys = []string{"weak", "soft", "ephemeron"}

// Slot describes slot i.
func (l Layout) Slot(i uint32) WeakSlot {
	if at, ok := slices.BinarySearchFunc(l, i, func(s WeakSlot, i uint32) int { return cmp.Compare(s.Index, i) }); ok {
		return l[at]
	}
	return WeakSlot{Index: i}
}

// Slots returns the fewest slots that an object of this layout can have.
func (l Layout) Slots() uint32 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].Index + 1
}

// With returns the layout with more slots, in any order.
func (l Layout) With(more ...WeakSlot) (Layout, error) {
	l = slices.Concat(l, more)
	slices.SortFunc(l, func(a, b WeakSlot) int { return cmp.Compare(a.Index, b.Index) })
	return l, l.Check()
}

// Ephemeron returns the two slots of one.
func Ephemeron(key, value uint32) Layout { return Layout{{key, Key, value}, {value, Value, key}} }

// Parse returns the layout with the slots of one of the LayoutKeys: a list of indexes or, for ephemerons, of KEY:VALUE.
func (l Layout) Parse(key, list string) (Layout, error) {
	var more Layout
	for item := range strings.SplitSeq(list, ",") {
		var indexes []uint32
		for part := range strings.SplitSeq(item, ":") {
			n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 32)
			if err != nil {
				return nil, fmt.Errorf("%.80q is not a slot's number (they count from 0)", strings.TrimSpace(part))
			}
			indexes = append(indexes, uint32(n))
		}
		switch strength := Weak + Strength(slices.Index(LayoutKeys, key)); {
		case strength == Key && len(indexes) == 2:
			more = append(more, Ephemeron(indexes[0], indexes[1])...)
		case strength != Key && len(indexes) == 1:
			more = append(more, WeakSlot{Index: indexes[0], Strength: strength})
		default:
			return nil, fmt.Errorf("%.80q has the wrong form (write weak=0,2 or soft=1, or ephemeron=0:1 for a key in slot 0 and its value in slot 1)", item)
		}
	}
	return l.With(more...)
}

// Check refuses a layout that With and Parse would not make.
func (l Layout) Check() error {
	for i, s := range l {
		if i > 0 && s.Index <= l[i-1].Index {
			return fmt.Errorf("slot %d is given more than one strength", s.Index)
		}
		if s.Index >= MaxSlots {
			return fmt.Errorf("slot %d is past the limit of %d slots", s.Index, MaxSlots)
		}
	}
	for _, s := range l {
		if paired := l.Slot(s.Partner) == (WeakSlot{s.Partner, Key + Value - s.Strength, s.Index}); s.Strength == Strong || s.Strength > Value || s.Strength >= Key && !paired {
			return fmt.Errorf("slot %d is neither weak, soft nor half of an ephemeron", s.Index)
		}
	}
	return nil
}

// String writes the layout as options.
func (l Layout) String() string {
	var lists [Value + 1][]string
	for _, s := range l {
		item := strconv.Itoa(int(s.Index))
		if s.Strength == Key {
			item += ":" + strconv.Itoa(int(s.Partner))
		}
		lists[s.Strength] = append(lists[s.Strength], item)
	}
	var options []string
	for i, key := range LayoutKeys {
		if list := lists[int(Weak)+i]; list != nil {
			options = append(options, key+"="+strings.Join(list, ","))
		}
	}
	return strings.Join(options, " ")
}
