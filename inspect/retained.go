package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
)

// A Retainer is an object, with all that would die with it. That includes itself.
type Retainer struct {
	Object
	Retained Tally `json:"retained"`
}

// A Retention is one step down the dominator tree.
type Retention struct {
	// Retained is what would die with the object that was asked about, or else all that is live.
	Retained Tally `json:"retained"`
	// Retainers are those that it dominates immediately, the largest first. LeftOut counts any more.
	Retainers []Retainer `json:"retainers"`
	cut
}

// Retained says what the named object keeps alive or, if the name is empty, what the roots do. It lists at most so many objects.
func (in *Inspector) Retained(name string, most int) (Retention, error) {
	var wanted heap.Ref
	if name != "" {
		var err error
		if wanted, err = in.resolveObject(name); err != nil {
			return Retention{}, err
		}
	}
	g, refs := in.flowGraph()
	dominator, retained := g.dominators(), make([]Tally, len(refs))
	for v := len(refs) - 1; v > 0; v-- {
		retained[v].add(in.replay.Heap().Object(refs[v]).Size)
		retained[dominator[v]].Objects += retained[v].Objects
		retained[dominator[v]].Bytes += retained[v].Bytes
	}
	answer, top := Retention{Retainers: []Retainer{}}, slices.Index(refs, wanted)
	if top < 0 { // floating garbage
		return answer, nil
	}
	var below []int
	for v := top + 1; v < len(refs); v++ {
		if int(dominator[v]) == top {
			below = append(below, v)
		}
	}
	slices.SortStableFunc(below, func(a, b int) int { return cmp.Compare(retained[b].Bytes, retained[a].Bytes) })
	answer.Retained, answer.LeftOut = retained[top], max(len(below)-most, 0)
	for _, v := range below[:min(len(below), most)] {
		answer.Retainers = append(answer.Retainers, Retainer{in.object(refs[v]), retained[v]})
	}
	return answer, nil
}

// flowGraph returns the live objects' graph, under one node that stands for all roots, and each node's object.
func (in *Inspector) flowGraph() (g flowGraph, refs []heap.Ref) {
	type frame struct {
		node int32
		left []heap.Ref
	}
	h, immortals, roots := in.replay.Heap(), in.immortals(), slices.Clone(in.programRoots())
	h.Each(func(r heap.Ref) {
		if *immortals.At(uint32(r)) {
			roots = append(roots, r)
		}
	})
	objects, slots := 1, len(roots)
	h.Each(func(r heap.Ref) {
		if in.replay.Live(r) {
			objects, slots = objects+1, slots+h.Object(r).Slots()
		}
	})
	g = flowGraph{make([]int32, 0, objects), make([]int32, 0, objects), make([]flowEdge, 0, slots)}
	nodes, refs := heap.PerObject[int32](h), make([]heap.Ref, 1, objects)
	for stack := []frame{{g.addNode(0), roots}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.left) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		from, r := top.node, top.left[0]
		if top.left = top.left[1:]; r == 0 {
			continue
		}
		to := nodes.At(uint32(r))
		if *to == 0 {
			*to, refs = g.addNode(from), append(refs, r)
			stack = append(stack, frame{*to, in.kept(r, true)})
		}
		g.addEdge(from, *to)
	}
	return g, refs
}

func (s *Shell) retained(_ context.Context, args []string) (answer, error) {
	rows, name, err := s.limit(args)
	if err != nil {
		return nil, err
	}
	return s.Retained(strings.Join(name, " "), rows)
}

func (r Retention) text() string {
	total := sentence("Retained: %s.", r.Retained.phrase())
	if len(r.Retainers) == 0 {
		return total
	}
	t := objectTable(">retained bytes", ">objects")
	for _, o := range r.Retainers {
		t.Add(o.cells(whole(o.Retained.Bytes), whole(o.Retained.Objects))...)
	}
	return t.String() + r.note() + total
}
