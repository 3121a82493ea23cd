package workload

import (
	"slices"
	"strconv"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// maxWeakMembers is the most that a weak or soft collection holds. Its class then fits a line of a text trace.
const maxWeakMembers = 1 << 17

var strengths = map[string]object.Strength{"weak": object.Weak, "soft": object.Soft}

// layoutOf returns the slots that a class declares weak, soft or ephemerons.
func layoutOf(class *node, slots uint32) object.Layout {
	fields := class.Get("fields").Texts()
	slot := func(n *node, name string) uint32 {
		if i := slices.Index(fields, name); i >= 0 {
			return uint32(i)
		}
		i, err := strconv.ParseUint(name, 10, 32)
		if err != nil {
			check(n, input.Unknown("field", name, fields))
		}
		if uint32(i) >= slots {
			failf(n, "the index %d is out of range: %s has %d slots, numbered from 0", i, class.Key, slots)
		}
		return uint32(i)
	}
	var all object.Layout
	for _, list := range class.Items() {
		for _, n := range list.Items() {
			if strength, ok := strengths[list.Key]; ok {
				all = append(all, object.WeakSlot{Index: slot(n, n.Text()), Strength: strength})
			} else if list.Key == "ephemeron" {
				all = append(all, object.Ephemeron(slot(n, n.Key), slot(n, n.Text()))...)
			}
		}
	}
	layout, err := all.With()
	check(class, err)
	return layout
}

// uniformLayout gives all the slots of an array one strength.
func uniformLayout(slots int64, strength object.Strength) object.Layout {
	layout := make(object.Layout, slots)
	for i := range layout {
		layout[i] = object.WeakSlot{Index: uint32(i), Strength: strength}
	}
	return layout
}
