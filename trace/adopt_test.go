package trace_test

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func TestAdoptGivesTheTraceOfItsStoresOneByOne(t *testing.T) {
	for fanout, depth := range map[int]int{2: 13, 3: 8, 200: 2} {
		adopted := 0
		digest := func(adopt bool) []byte {
			b := trace.NewBuilder(trace.Options{})
			site := b.Site(b.Class(object.Class{Name: "Node", Size: 2048, Slots: uint32(fanout)}), "")
			roots := make([]trace.Place, depth*fanout+2)
			for i := range roots {
				roots[i] = b.Root("r" + strconv.Itoa(i))
			}
			var grow func(depth int, roots []trace.Place)
			grow = func(depth int, roots []trace.Place) {
				if depth == 0 {
					b.New(site, roots[0])
					return
				}
				for i := range fanout {
					grow(depth-1, roots[i:])
				}
				parent := b.New(site, roots[fanout])
				if adopt && b.Adopt(roots[0], roots[1:fanout+1]) {
					adopted++
					return
				}
				for i, root := range roots[:fanout] {
					b.Set(parent.Slot(uint32(i)), b.Peek(root))
				}
				b.Set(roots[0], parent)
				for _, root := range roots[1 : fanout+1] {
					b.Set(root, 0)
				}
			}
			for round := range 4 {
				grow(depth, roots)
				if top := b.Peek(roots[0]); round == 2 { // the last tree grows beside a dead cycle
					b.Set(top.Slot(0), top)
				}
				b.Set(roots[0], 0)
			}
			built := must(b.Finish())
			defer built.Close()
			return must(built.Digest())
		}
		if !bytes.Equal(digest(true), digest(false)) || adopted == 0 {
			t.Errorf("with a fanout of %d, the traces differ, or none of the nodes was adopted (%d were)", fanout, adopted)
		}
	}
}
