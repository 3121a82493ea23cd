package experiment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestHeapsAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"3X": "[3x]", "1.50 x": "[1.5x]", "64 mib": "[64MiB]", "64MB": "[64MB]", "1e3": "[1000]", "Default": "[default]",
		"1.5x..6x":      "[1.5x 1.83x 2.23x 2.72x 3.31x 4.04x 4.92x 6x]",
		"1MiB..16MiB/5": "[1MiB 2MiB 4MiB 8MiB 16MiB]",
		"2 x Min":       "[2xmin]", "1xmin..4xmin/3": "[1xmin 2xmin 4xmin]",
		"2x .. 2x": "[2x]",
	} {
		if got, err := ParseHeaps(text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "0x", "-2x", "nanx", "1e99x", "64M", "6x..2x", "2x..64MiB", "2x..", "2x..4x/1", "default..2x", "9000PiB", "2xm", "2min", "64MiBmin", "xmin", "1xmin..6x"} {
		if got, err := ParseHeaps(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAMultipleIsExact(t *testing.T) {
	for hundredths := 100; hundredths < 1000; hundredths++ {
		heaps, _ := ParseHeaps(fmt.Sprintf("%d.%02dx", hundredths/100, hundredths%100))
		if got, err := heaps[0].Size(100); err != nil || got != object.Bytes(hundredths) {
			t.Fatalf("%v of 100 bytes is %d, %v", heaps[0], got, err)
		}
	}
}

// searchHeaps searches a collector that finishes where fits says.
func searchHeaps(live object.Bytes, precision float64, fits func(object.Bytes) bool) Minimum {
	s := heapSearch{precision: precision, try: func(size object.Bytes) (Run, error) {
		if fits(size) {
			return Run{Status: sim.OK}, nil
		}
		return Run{Status: sim.OutOfMemory, HeapBytes: size}, nil
	}}
	return s.run(live)
}

func TestTheMinimumHeapIsFoundAndConfirmed(t *testing.T) {
	for _, need := range []object.Bytes{1000, 1001, 1999, 2000, 2001, 123_456_789} {
		m := searchHeaps(1000, 0, func(size object.Bytes) bool { return size >= need })
		if m.Heap != need || m.Safe != need || !strings.HasPrefix(m.Detail, "confirmed") {
			t.Errorf("%d: %+v", need, m)
		}
	}
	if m := searchHeaps(0, 0, func(object.Bytes) bool { return true }); m.Heap != 1 {
		t.Errorf("an empty trace: %+v", m)
	}
	if m := searchHeaps(1000, 0.01, func(object.Bytes) bool { return false }); m.Status != sim.OutOfMemory || m.Heap != 0 {
		t.Errorf("no heap will do: %+v", m)
	}
}

func TestAFailureInALargerHeapIsReported(t *testing.T) {
	// The gap lies at different distances from the answer.
	for _, gap := range [][2]object.Bytes{{1450, 1520}, {1380, 1440}} {
		m := searchHeaps(1000, 0, func(size object.Bytes) bool { return size >= 1300 && (size < gap[0] || size >= gap[1]) })
		if m.Heap != 1300 || m.Safe < gap[1] || !strings.HasPrefix(m.Detail, "not monotonic") {
			t.Errorf("gap %d: %+v", gap, m)
		}
	}
}
