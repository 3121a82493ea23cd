package experiment

import (
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestTheSmallestHeapIsTheLeastThatIsOKAndNamesWhatEndsThoseBelow(t *testing.T) {
	for want, c := range map[Bound]struct{ fits, calm object.Bytes }{ByMemory: {1500, 1200}, ByThrashing: {1500, 7000}} {
		search := heapSearch{try: func(size object.Bytes) (Run, error) {
			switch {
			case size < c.fits:
				return Run{Status: sim.OutOfMemory}, nil
			case size < c.calm:
				return Run{Status: sim.Thrashing}, nil
			}
			return Run{Status: sim.OK}, nil
		}}
		if m, least := search.run(1000), max(c.fits, c.calm); m.Heap != least || m.Below != least-1 || m.LimitedBy != want {
			t.Errorf("got %+v, want %d bytes, limited by %s", m, least, want)
		}
	}
}
