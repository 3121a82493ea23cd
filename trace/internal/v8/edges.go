package v8

import (
	"fmt"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/internal/snapshot"
)

// weakEdge stands in place of a weak edge's name.
const weakEdge = snapshot.Null - 1

// An entry is a key and its value in a WeakMap.
type entry struct{ key, value uint32 }

// weakMapEntries returns the entries of each table. V8 lists each as two edges to the value, from the key
// and from the table, whose names give the table. Those are taken out here.
func (s *reader) weakMapEntries() map[uint32][]entry {
	tables := map[uint64]uint32{}
	for _, id := range s.weakMaps {
		tables[id] = snapshot.Null
	}
	for n, id := range s.ids {
		if _, wanted := tables[id]; wanted {
			tables[id] = uint32(n)
		}
	}
	entries := map[uint32][]entry{}
	for n, o := range s.g.Objects {
		for e := o.First; e < o.First+o.Slots; e++ {
			if id, ok := s.weakMaps[s.edgeNames[e]]; ok && tables[id] != snapshot.Null {
				if table := tables[id]; table != uint32(n) {
					entries[table] = append(entries[table], entry{uint32(n), s.g.Targets[e]})
				}
				s.g.Targets[e] = snapshot.Null
			}
		}
	}
	return entries
}

// sortEdges gives each node a slot for each strong edge, then one for each weak edge, then an ephemeron for each entry.
func (s *reader) sortEdges() {
	entries := s.weakMapEntries()
	slots := make([]uint32, 0, len(s.g.Targets))
	var weakSlots, ephemerons int
	for n := range s.g.Objects {
		o, first := &s.g.Objects[n], len(slots)
		var weak []uint32
		for e := o.First; e < o.First+o.Slots; e++ {
			if to := s.g.Targets[e]; s.edgeNames[e] == weakEdge {
				weak = append(weak, to)
			} else if to != snapshot.Null {
				slots = append(slots, to)
			}
		}
		var layout object.Layout
		own := entries[uint32(n)]
		for _, to := range withoutEntries(weak, own) {
			layout, slots = append(layout, object.WeakSlot{Index: uint32(len(slots) - first), Strength: object.Weak}), append(slots, to)
		}
		weakSlots, ephemerons = weakSlots+len(layout), ephemerons+len(own)
		for _, e := range own {
			key := uint32(len(slots) - first)
			layout, slots = append(layout, object.Ephemeron(key, key+1)...), append(slots, e.key, e.value)
		}
		o.First, o.Slots, o.Layout = uint32(first), uint32(len(slots)-first), s.g.AddLayout(layout)
	}
	s.g.Targets = slots
	s.g.Notes = []string{fmt.Sprintf("Slots are V8's edges, not the words of an object: %d are weak, and %d pairs are the ephemerons of WeakMaps. Shortcut edges are left out.",
		weakSlots, ephemerons)}
}

// withoutEntries takes from a table's weak edges those that only repeat its keys and values.
func withoutEntries(weak []uint32, entries []entry) []uint32 {
	if entries == nil {
		return weak
	}
	repeats := map[uint32]int{}
	for _, e := range entries {
		repeats[e.key]++
		repeats[e.value]++
	}
	rest := weak[:0]
	for _, to := range weak {
		if repeats[to]--; repeats[to] < 0 {
			rest = append(rest, to)
		}
	}
	return rest
}
