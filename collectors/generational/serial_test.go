package generational_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// fromJVM starts a trace that gets the whole heap, as the JVM's own objects would be in it.
const fromJVM = "gcsim-trace 2\n#gcsim: runtime jvm\n"

func emptyTrace(t *testing.T) *trace.Trace {
	tr, err := trace.ReadText(t.Context(), strings.NewReader(fromJVM), "empty", trace.Options{})
	check(t, err)
	t.Cleanup(func() { tr.Close() })
	return tr
}

// The sizes are those that OpenJDK 17.0.15 prints with -Xlog:gc+heap+exit.
func TestSerialDividesTheHeapAsHotSpotDoes(t *testing.T) {
	for _, c := range []struct {
		spec string
		mib  object.Bytes
		kib  [3]object.Bytes // eden, a survivor space, old
	}{
		{"serial", 4, [3]object.Bytes{1088, 128, 2752}},
		{"serial", 16, [3]object.Bytes{4416, 512, 10944}},
		{"serial", 44, [3]object.Bytes{12032, 1472, 30080}},
		{"serial", 136, [3]object.Bytes{37184, 4608, 92864}},
		{"serial:new-ratio=5:survivor-ratio=3", 44, [3]object.Bytes{4544, 1472, 37568}},
		{"serial:young=10000KiB", 44, [3]object.Bytes{8064, 960, 35072}},
	} {
		h := start(t, emptyTrace(t), c.mib*object.MiB, c.spec).Heap()
		got := [3]object.Bytes{h.Spaces()[0].Accounts().Committed / object.KiB, h.Spaces()[1].Accounts().Committed / object.KiB, h.Uncommitted() / object.KiB}
		if got != c.kib {
			t.Errorf("%s in %d MiB: got %d, want %d", c.spec, c.mib, got, c.kib)
		}
	}
}

func TestSerialLeavesAMiBForTheJVMUnlessTheWorkloadCameFromOne(t *testing.T) {
	other, err := trace.ReadText(t.Context(), strings.NewReader("gcsim-trace 1\n"), "other", trace.Options{})
	check(t, err)
	defer other.Close()
	if own := start(t, emptyTrace(t), 44*object.MiB, "serial").Heap().Uncommitted() - start(t, other, 44*object.MiB, "serial").Heap().Uncommitted(); own != object.MiB {
		t.Errorf("the JVM has %v", own)
	}
}

func TestSerialRefusesSizesThatCannotHold(t *testing.T) {
	for text, tooSmall := range map[string]bool{"serial:young=16MiB": true, "serial:young=1MiB:new-ratio=3": false} {
		spec, err := registry.Parse(text)
		check(t, err)
		_, err = sim.Run(t.Context(), emptyTrace(t), sim.Config{Collector: spec, Heap: 16 * object.MiB})
		if err == nil || errors.Is(err, collectors.ErrHeapTooSmall) != tooSmall {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSerialLeavesDeadWood(t *testing.T) {
	// The old generation has 4 MiB, so 209715 bytes may stay dead. Each case ends with a dead object below a live one.
	for _, c := range []struct {
		name, spec, steps string
		dead              object.Bytes
	}{
		{"within the ratio", "serial", "a=209712; b=8; full; set a null; full", 209712},
		{"but not beyond it", "serial", "a=209720; b=8; full; set a null; full", 0},
		{"up to the first run that is too long", "serial", "a=800; b=8; c=209000; d=8; e=8; f=8; full; set a null; set c null; set e null; full", 800},
		{"not in every fourth collection", "serial", "a=800; b=8; full; set a null; full; full; full", 0},
		{"not when asked to compact", "serial", "a=800; b=8; full; set a null; collect 3", 0},
		{"not with a ratio of 0", "serial:dead-ratio=0", "a=800; b=8; full; set a null; full", 0},
		{"not as a preset", "generational:preset=serial", "a=800; b=8; full; set a null; full", 0},
	} {
		old := play(t, c.steps, 6*object.MiB, c.spec).Heap().Spaces()[3].Accounts()
		if got := old.Committed - old.Used; got != c.dead {
			t.Errorf("%s: %s has %d bytes dead, want %d", c.name, old.Name, got, c.dead)
		}
	}
}

func TestSerialsTargetSetsTheThreshold(t *testing.T) {
	// A survivor space has 192 KiB.
	for spec, want := range map[string]object.Bytes{"serial": 0, "serial:target-survivor=25": 60_000} {
		if got := used(play(t, "a=60000; young; young", 6*object.MiB, spec), "old"); got != want {
			t.Errorf("%s promoted %d bytes, want %d", spec, got, want)
		}
	}
}
