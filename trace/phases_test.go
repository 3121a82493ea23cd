package trace_test

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func TestPhasesSurviveEveryConversion(t *testing.T) {
	tr := read(t, start+"#gcsim: from \"warmed up\"\nnew 1 N a hints=immortal\nwork 0ns\n#gcsim: end-of-snapshot\n"+
		"work 0ns\nset a null\nlabel \"warmed up\"\nset 1.0 null\n", trace.Options{})
	mortal := func(string, string, object.Hints) (add, remove object.Hints) { return 0, object.Immortal }
	for name, c := range map[string]struct {
		tr       *trace.Trace
		snapshot int64
	}{
		"read":    {tr, 2},
		"text":    {read(t, written(tr.WriteText), trace.Options{}), 2},
		"binary":  {must(readBinary(t, written(tr.WriteBinary))), 2},
		"rebuilt": {must(trace.Rebuild(tr, trace.Options{})), 2},
		// The former immortal gets a root, by one more event.
		"demoted": {must(trace.Rebuild(tr, trace.Options{Overlay: mortal})), 3},
	} {
		if c.tr.From != "warmed up" || c.tr.SnapshotEvents != c.snapshot {
			t.Errorf("%s: from %q, with %d events of snapshot", name, c.tr.From, c.tr.SnapshotEvents)
		}
	}
}

func TestMeasuringFromALabelThatNeverComesIsAnError(t *testing.T) {
	for events, want := range map[string]string{
		"enter warm\nleave\n": "passes no label",
		"label warn\n":        "warn",
	} {
		if got := refusal(t, start+"#gcsim: from warm\n"+events); !strings.HasPrefix(got, "t.txt:3: cannot measure from") || !strings.Contains(got, want) {
			t.Errorf("%q: got %s", events, got)
		}
	}
}
