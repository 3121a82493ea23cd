package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/studies"
)

func tryLoad(t *testing.T, file string, args ...string) (*Study, error) {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, All)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), Request{File: file, Workloads: flags.Args(), Flags: flags, Registry: all.Collectors(), Collectors: all.Classic, Stdin: strings.NewReader("")})
}

func load(t *testing.T, file string, args ...string) *Study {
	t.Helper()
	s, err := tryLoad(t, file, args...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestStockStudiesLoadAndSayWhatTheyAreFor(t *testing.T) {
	for _, name := range studies.Names() {
		if about, err := StockAbout(name); err != nil || about == "" || load(t, name).Runs() == 0 {
			t.Errorf("%s: %q, %v", name, about, err)
		}
	}
	if runs := load(t, "classic").Runs(); runs != 336 {
		t.Errorf("classic has %v runs, and the manual says 336", runs)
	}
}

func TestAFlagOverridesOneParameterAndKeepsTheRest(t *testing.T) {
	for _, r := range load(t, "classic", "--set", "depth=6", "--set", "twins/table.slots=8").Recipes() {
		switch p := r.Params; r.Workload.Name {
		case "twins/trees":
			if p["depth"] != "6" {
				t.Fatal(p)
			}
		case "twins/table":
			if p["slots"] != "8" || p["updates"] != "200_000" {
				t.Fatal(p)
			}
		}
	}
}

func TestTheCommandIsCanonical(t *testing.T) {
	const want = "gcsim run gcbench -c generational:tenure=1,generational:tenure=2,copying --heap 2x,4x,64MiB --set 'depth=4,max(5, 6)'" +
		" --seed 1000 --flip-hints 0%,0.7% --ignore-hints none,timely+tardy --thrashing 9 --from warm --cores 8 --verify"
	s := load(t, "", "GCBench", "-j", "3", "-o", "elsewhere", "--verify", "--thrashing", "9", "--cores", "8", "--from", "warm", "--ignore-hints", "None, tardy+Timely",
		"--flip-hints", "0,0.007,0.7%", "--seed", "1e3", "--set", "depth=4,max(5, 6),4", "--heap", "2X..4x/2,65536 KiB,4x", "-c", "generational:tenure=1|2", "-c", "copying,copying")
	if s.Workloads[0].Name = "gcbench"; s.Command() != want {
		t.Errorf("got  %s\nwant %s", s.Command(), want)
	}
}

func TestVersion1MeansTheSame(t *testing.T) {
	const want = "gcsim run cycles gcbench -c copying,generational:tenure=1,generational:tenure=4 --heap 2x,4x,8x,64MB --set rounds=10,20 --set gcbench.depth=6" +
		" --seed 7 --seeds 2 --hints hints.yaml --flip-hints 0%,5% --ignore-hints none,tardy --thrashing 80 --verify" +
		" 3 1.00 GiB csv testdata/results true [pdf] 8.5cm [latex] 3 [at most 5.00 ms]"
	s := load(t, "testdata/study-1.yaml")
	if got := fmt.Sprintln(s.Command(), s.Jobs, s.Memory, s.Format, filepath.ToSlash(s.Out), s.NoReport, s.Report.Formats, s.Report.Width, s.Report.Exports, s.Report.Jobs, s.Budgets); got != want+"\n" {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzStudy(f *testing.F) {
	text, err := os.ReadFile("testdata/study-1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(strings.Replace(string(text), "hints: hints.yaml\n", "", 1))
	f.Add("workloads: cycles\nheap: 1e3..1GiB/9\nbudgets: {scope.a.p99_ns: [{worse_by: 1%}, {min: 2us}]}")
	path := filepath.Join(f.TempDir(), "study.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		s, err := tryLoad(t, path)
		if err == nil {
			s.Close()
		} else if at, ok := errors.AsType[*input.Error](err); !ok || at.Line == 0 {
			t.Errorf("the error has no line: %v", err)
		}
	})
}
