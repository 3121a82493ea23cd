package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestAPairTiesWithinTheWiderOfItsMargins(t *testing.T) {
	defer func(usual Margins) { measuredError = usual }(measuredError)
	measuredError = Margins{Elapsed: 1.2, Pauses: 1.2, Collectors: map[string]Margins{
		"rough": {Elapsed: 1.6, Pauses: 1.1}, "fine": {Elapsed: 1.05, Pauses: 1.05},
	}}
	// The program takes 1 ms, so the elapsed times are 1.5 times apart, and the pauses 1.15 times.
	against := func(rival string) string {
		return printed(t, resultsOf(measuredRun("fine", 200_000, 100), measuredRun(rival, 800_000, 115)))
	}
	wantAll(t, against("rough:spike=3"), "Throughput: no clear winner", "within the measured error of 1.60×", "Longest pause: fine wins")
	wantAll(t, against("twinless"), "Throughput: fine wins", "Longest pause: no clear winner", "within the measured error of 1.20×")
}

func TestATieHasNoGaps(t *testing.T) {
	defer func(usual Margins) { measuredError = usual }(measuredError)
	measuredError = Margins{Elapsed: 1.2, Pauses: 1.2, Collectors: map[string]Margins{"rough": {Elapsed: 1.6, Pauses: 1.6}}}
	wantAll(t, printed(t, resultsOf(slices.Concat(timed("a", 100), timed("b", 140), timed("rough", 150), timed("c", 155))...)),
		"GC time: no clear winner; a (100 ns), b (140 ns) and rough (150 ns) tie")
	wantAll(t, printed(t, resultsOf(slices.Concat(timed("a", 100, 100), timed("b", 700, 700), timed("noisy", 900, 9000))...)), "GC time: a wins")
}

func TestMarginsAreWrittenAsTheirFileHasThem(t *testing.T) {
	var stock Margins
	var b strings.Builder
	if err := json.Unmarshal(marginsFile, &stock); err != nil || stock.Elapsed < 1 || stock.Collectors["zgc"].Pauses < 1 {
		t.Fatalf("margins.json holds %v, %v", stock, err)
	}
	if err := stock.Write(&b); err != nil || b.String() != string(marginsFile) {
		t.Errorf("got %s, %v", b.String(), err)
	}
}
