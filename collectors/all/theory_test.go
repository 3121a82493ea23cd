package all_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

func wantNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	t.Logf("%s: %.4f, theory %.4f", what, got, want)
	if math.Abs(got/want-1) > 0.05 {
		t.Errorf("%s is %.4f, more than 5%% from %.4f", what, got, want)
	}
}

func TestMarkConsFollowsTheory(t *testing.T) {
	const live = float64(256 * object.KiB)
	tr := build(t, "decay", "live=256KiB", "total=128MiB")
	for _, x := range []float64{3, 4, 8} {
		c := sim.Config{Heap: object.Bytes(x * live)}
		for _, name := range []string{"marksweep", "marksweep:allocator=first-fit", "markcompact"} {
			wantNear(t, fmt.Sprintf("%s at %gx", name, x), run(t, tr, name, c)("mark_cons"), live/(x*live-live))
		}
		wantNear(t, fmt.Sprintf("copying at %gx", x), run(t, tr, "copying", c)("mark_cons"), live/(x*live/2-live))
	}
}

func TestNurserySurvivalFollowsTheory(t *testing.T) {
	const live = float64(256 * object.KiB)
	tr := build(t, "decay", "live=256KiB", "total=64MiB")
	for _, n := range []float64{live / 4, live, 4 * live} {
		m := run(t, tr, fmt.Sprintf("generational:tenure=0:nursery=%.0f", n), sim.Config{Heap: 128 * object.MiB})
		wantNear(t, fmt.Sprintf("survival in %.0f bytes", n), m("promoted_bytes")/m("allocated_bytes"), live/n*(1-math.Exp(-n/live)))
	}
}

func TestIdealNeedsOnlyTheLiveBytesAndCostsNothing(t *testing.T) {
	tr := build(t, "cycles")
	m := run(t, tr, "ideal", times(tr, 1))
	if m("gc_total_ns") != 0 || m("floating_bytes_max") > m("live_bytes_max") || m("floating_bytes_end") != 0 || m("reclaim_delay_max_ns") != 0 {
		t.Errorf("ideal costs %v ns, and leaves %v bytes", m("gc_total_ns"), m("floating_bytes_end"))
	}
	if r := try(t, tr, "ideal", sim.Config{Heap: tr.LiveBytesMax - 1}); r.Status != sim.OutOfMemory {
		t.Errorf("with a byte less, it is %s", r.Status)
	}
	if m := run(t, tr, "nogc", sim.Config{Heap: 2 * tr.AllocatedBytes}); m("freed_bytes") != 0 || m("pauses") != 0 {
		t.Errorf("nogc freed %v bytes", m("freed_bytes"))
	}
}

func TestGarCoSimTracesGiveTheirTrueFigures(t *testing.T) {
	path := testenv.Shared(t, "data/garcosim/truth.tsv")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")
	names := strings.Fields(rows[0])
	for _, row := range rows[1:] {
		cells := strings.Fields(row)
		tr, err := formats.Load(t.Context(), filepath.Join(filepath.Dir(path), cells[0]), nil, trace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, collector := range realCollectors() {
			m := run(t, tr, collector, sim.Config{})
			for i := 2; i < len(names); i++ {
				if got := strconv.FormatFloat(m(names[i]), 'f', 0, 64); got != cells[i] {
					t.Errorf("%s under %s: %s is %s, want %s", cells[0], collector, names[i], got, cells[i])
				}
			}
		}
		tr.Close()
	}
}

func TestCollectorsCannotSeeDeathRecords(t *testing.T) {
	const module = "github.com/gcsim-project/gcsim/"
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Deps " "}} `, module+"collectors/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(packages) <= len(all.Collectors()) {
		t.Fatalf("only %d packages are listed", len(packages))
	}
	for _, line := range packages {
		name, imports, _ := strings.Cut(line, " ")
		if !strings.HasSuffix(name, "/collectortest") && (strings.Contains(imports, module+"trace") || strings.Contains(imports, module+"sim")) {
			t.Errorf("%s imports trace or sim", name)
		}
	}
}
