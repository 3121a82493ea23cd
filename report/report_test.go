package report

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSameResultsGiveTheSameBytes(t *testing.T) {
	g := smallGrid()
	g.collectors = classic[:2]
	options := Options{Formats: Formats(), Exports: Exports(), Width: "3in", Jobs: 1}
	_, first := writtenFiles(t, g.results(), options)
	options.Jobs = 8
	_, second := writtenFiles(t, g.results(), options)
	for name := range first {
		if first[name] != second[name] {
			t.Errorf("%s differs", name)
		}
	}
	wantAll(t, first["plots/heap-map.pdf"], "/CreationDate (D:19700101000000)", "/ModDate (D:19700101000000)")
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := (file{name, []byte(text)}).write(dir); err != nil {
		t.Fatal(err)
	}
}

func TestSecondReportRemovesOnlyItsOwnStaleFiles(t *testing.T) {
	dir, _ := writtenFiles(t, smallGrid().results(), Options{Exports: Exports()})
	put(t, dir, "plots/mine.svg", "the user's")
	put(t, dir, "plots/heap-use.svg", "retouched by the user")
	second := resultsOf(timed("a", 1)...)
	if err := Write(t.Context(), dir, second, Options{}); err != nil {
		t.Fatal(err)
	}
	_, want := writtenFiles(t, second, Options{})
	want["plots/mine.svg"], want["plots/heap-use.svg"] = "the user's", "retouched by the user"
	if got := filesIn(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

func TestStoredManifestKeepsItsMeaningAndReachesNothingOutside(t *testing.T) {
	stored, err := os.ReadFile("testdata/manifest-1.json")
	if err != nil {
		t.Fatal(err)
	}
	parent := t.TempDir()
	put(t, parent, "out/"+manifestName, string(stored))
	put(t, parent, "out/plots/old.svg", "abc")
	put(t, parent, "outside.svg", "abc")
	if err := Write(t.Context(), filepath.Join(parent, "out"), resultsOf(), Options{}); err != nil {
		t.Fatal(err)
	}
	if files := filesIn(t, parent); files["out/plots/old.svg"] != "" || files["outside.svg"] != "abc" {
		t.Errorf("left %v", slices.Sorted(maps.Keys(files)))
	}
}

func TestNewerManifestIsRefused(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, manifestName, `{"format": "gcsim-report/2"}`)
	if err := Write(t.Context(), dir, resultsOf(), Options{}); err == nil || len(filesIn(t, dir)) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestCancelledReportLeavesTheFolderAsItWas(t *testing.T) {
	dir, before := writtenFiles(t, resultsOf(timed("a", 1)...), Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(ctx, dir, smallGrid().results(), Options{}); !errors.Is(err, context.Canceled) || !maps.Equal(before, filesIn(t, dir)) {
		t.Errorf("got %v", err)
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	for want, options := range map[string]Options{
		"perfetto": {Exports: []string{"perfeto"}}, "plot format": {Formats: []string{"jpg"}},
		`"wide"`: {Width: "wide"}, `"8.5"`: {Width: "8.5"}, `"NaNin"`: {Width: "NaNin"}, `"900in"`: {Width: "900in"},
	} {
		err := options.Check()
		if err == nil {
			t.Fatalf("%+v passed", options)
		}
		wantAll(t, err.Error(), want)
	}
}

func BenchmarkWrite(b *testing.B) {
	for name, g := range map[string]grid{"4 runs": smallGrid(), "960 runs": largeGrid(1), "9600 runs": largeGrid(5, []string{"tardy"})} {
		b.Run(name, func(b *testing.B) {
			results, dir := g.results(), b.TempDir()
			for b.Loop() {
				if err := Write(b.Context(), dir, results, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
