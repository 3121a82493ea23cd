package advise

import (
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func TestOnlyASiteThatWeighsInTheWholeWorkloadIsTriedAlone(t *testing.T) {
	for _, c := range []struct {
		others int64        // live objects at a site where no hint is true
		hint   object.Hints // that those are written with
		want   []int
	}{{0, 0, []int{1, 1, 1}}, {800, 0, []int{1, 2}}, {10_000, 0, []int{3}}, {10_000, object.Immortal, []int{1, 1, 1}}} {
		s := &survey{}
		for i, live := range []int64{c.others, 60, 25, 15} {
			at := &site{Site: Site{Name: string(rune('a' + i))}}
			at.life.Objects, at.life.Deaths, at.life.LiveObjects[0] = 1000, 1, live
			s.sites = append(s.sites, at)
		}
		s.sites[0].untrue = object.AllHints
		s.sites[0].written = map[object.Hints]trace.AuditRow{c.hint: {Objects: 1000}}
		var got []int
		for _, candidate := range s.candidates() {
			if !candidate.remove {
				got = append(got, len(candidate.sites))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("beside %d other objects, the candidates have %v sites, not %v", c.others, got, c.want)
		}
	}
}
