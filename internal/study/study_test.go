package study

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/studies"
)

func load(t *testing.T, file string, args ...string) *Study {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags, All)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	s, err := Load(t.Context(), Request{File: file, Workloads: flags.Args(), Flags: flags, Registry: all.Collectors(), Collectors: all.Classic})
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
	if runs := load(t, "classic").Runs(); runs != 360 {
		t.Errorf("classic has %v runs, and the manual says 360", runs)
	}
}

func TestAFlagOverridesOneParameterAndKeepsTheRest(t *testing.T) {
	for _, r := range load(t, "classic", "--set", "depth=6", "--set", "table.slots=8").Recipes() {
		switch p := r.Params; r.Workload.Name {
		case "gcbench":
			if p["depth"] != "6" {
				t.Fatal(p)
			}
		case "table":
			if p["slots"] != "8" || p["updates"] != "250_000" {
				t.Fatal(p)
			}
		}
	}
}

func TestTheCommandIsCanonical(t *testing.T) {
	const want = "gcsim run gcbench -c generational:tenure=1,generational:tenure=2,copying --heap 2x,4x,64MiB --set 'depth=4,max(5, 6)'" +
		" --seed 1000 --flip-hints 0%,0.7% --ignore-hints none,timely+tardy --thrashing 9 --verify"
	s := load(t, "", "GCBench", "-j", "3", "-o", "elsewhere", "--verify", "--thrashing", "9", "--ignore-hints", "None, tardy+Timely",
		"--flip-hints", "0,0.007,0.7%", "--seed", "1e3", "--set", "depth=4,max(5, 6),4", "--heap", "2X..4x/2,65536 KiB,4x", "-c", "generational:tenure=1|2", "-c", "copying,copying")
	if s.Workloads[0].Name = "gcbench"; s.Command() != want {
		t.Errorf("got  %s\nwant %s", s.Command(), want)
	}
}
