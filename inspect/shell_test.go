package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/inspect"
)

func TestFiltersChooseObjects(t *testing.T) {
	in := start(t, small, config("marksweep"))
	check(in.Seek(t.Context(), 12))
	for terms, want := range map[string][]int64{
		"": {1, 2, 3, 4, 5, 6}, "class=Blob": {3, 6}, "Blob": {3, 6}, "class!=Blob live": {1, 2, 5}, "site=tail": {2},
		"HINT=Tardy": {3}, "hint=none": {1, 2, 4, 6}, "space=immortal": {5}, "floating": {4}, "live=false": {4},
		"size>24": {3, 6}, "size>=1KB": {3, 6}, "size<1e3": {1, 2, 4, 5}, "size=25..": {3, 6}, "size!=..24": {3, 6},
		"age=8..10": {2, 3, 4}, "age<=2": {6}, "age=11": {1},
	} {
		var got []int64
		for o := range in.Instances(must(in.Filter(strings.Fields(terms)...))) {
			got = append(got, o.Number)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q: %v, want %v", terms, got, want)
		}
	}
}

func TestCommandsAnswer(t *testing.T) {
	for script, want := range map[string]string{
		"step; STEP 2; next event":                      "At event 4 of 14",
		"step label; step label built":                  "At event 12 of 14",
		"step collection":                               "At event 14 of 14",
		"step 1e18":                                     "At event 14 of 14",
		"goto end; goto built":                          "At event 8 of 14",
		"goto 12; step":                                 "It returned 1048 bytes",
		"goto 8; gc; goto start; goto 8; path 4":        "floating garbage since event 7",
		"goto 12; path 6":                               "(immortal)",
		"goto 8; size list.0.1":                         "1000\n",
		"size null":                                     "0\n",
		"goto 8; references 3":                          "floating",
		"goto 8; collect generation=9":                  "Freed 24 bytes",
		"goto 8; each-object limit=1":                   "and 3 more",
		"time built end":                                "Events 8 to 14",
		"goto 3; time goto built":                       "Events 3 to 8",
		"goto 8; time gc 0":                             "collections 1",
		"generations":                                   "2\n",
		"request copying threads=2":                     "Skipped",
		"goto 8; heap-stats.":                           "(all)",
		"help instances":                                "FILTER is",
		"request generational nursery=16KiB; gc; room.": "16384",
		// The rest are mistakes.
		"rom":                             `did you mean "room"`,
		"size":                            "write size OBJECT",
		"type x":                          `cannot take "x"`,
		"goto 15":                         "the trace has 14",
		"goto biult":                      `did you mean "built"`,
		"goto 12; step label built":       "does not come again",
		"goto 8; size lst":                `did you mean "list"`,
		"goto 8; size 5":                  "4 have been born",
		"goto 8; gc; size 4":              "has been freed",
		"goto 8; size list.2":             "has no slot 2",
		"goto 8; path lost":               "lost is null",
		"goto 8; finalize 4":              "unreachable",
		"instances klass=Node":            `did you mean "class"`,
		"instances class=Nod":             `did you mean "Node"`,
		"instances size=9..1":             "backwards",
		"goto 8; time 3":                  "backwards",
		"gc -1":                           "not a whole number",
		"next-object":                     "begin-scan first",
		"request generational nursry=1MB": `did you mean "nursery"`,
	} {
		var out strings.Builder
		shell := inspect.Shell{Inspector: start(t, small, config("generational")), Out: &out}
		for command := range strings.SplitSeq(script, ";") {
			out.Reset()
			if err := shell.Do(t.Context(), command); err != nil {
				out.WriteString(err.Error())
			}
		}
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s: want %q in\n%s", script, want, &out)
		}
	}
}

func TestArgumentsNeedNoQuotes(t *testing.T) {
	for args, want := range map[string]string{
		"room,path,7,heap-stats":           "room;path 7;heap-stats",
		"size,room,gc,gc,0,type":           "size room;gc;gc 0;type",
		"instances,live,size=8,step,label": "instances live size=8;step label",
		"time,room,time,step,5,help,room":  "time;room;time step 5;help room",
		"instances live,gc,step 2":         "instances live;gc;step 2",
	} {
		if got := strings.Join(must(inspect.Commands(strings.Split(args, ","))), ";"); got != want {
			t.Errorf("%s: %s, want %s", args, got, want)
		}
	}
}
