package copying_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// twoBranches is a root with the lists 2, 4, 6 and 3, 5, 7. An object's size is eight times its number.
const twoBranches = `gcsim-trace 1
class N size=8 slots=2
new 1 N a size=8
new 2 N 1.0 size=16
new 3 N 1.1 size=24
new 4 N 2.0 size=32
new 5 N 3.0 size=40
new 6 N 4.0 size=48
new 7 N 5.0 size=56
`

func TestTheOrderDecidesWhichCopiesAreNeighbours(t *testing.T) {
	for collector, call := range map[string]string{"copying": "collect 1", "generational": "collect 1", "generational:old=semispace": "collect 2"} {
		for order, want := range map[string][]int{"": {1, 2, 3, 4, 5, 6, 7}, ":order=depth": {1, 2, 3, 5, 7, 4, 6}} {
			if got := layout(t, collector+order, twoBranches+call+"\n"); !slices.Equal(got, want) {
				t.Errorf("%s%s lays out %v, want %v", collector, order, got, want)
			}
		}
	}
}

// layout returns the objects' numbers in address order, at the end of a trace.
func layout(t *testing.T, collector, text string) (numbers []int) {
	spec, err := all.Collectors().Parse(collector)
	if err != nil {
		t.Fatal(err)
	}
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	r, err := sim.Start(tr, sim.Config{Collector: spec, Heap: object.MiB})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := r.Advance(t.Context(), sim.Stop{}); err != nil {
		t.Fatal(err)
	}
	var objects []*heap.Object
	r.Heap().Each(func(ref heap.Ref) { objects = append(objects, r.Heap().Object(ref)) })
	slices.SortFunc(objects, func(a, b *heap.Object) int { return cmp.Compare(a.Address, b.Address) })
	for _, o := range objects {
		numbers = append(numbers, int(o.Size/8))
	}
	return numbers
}
