package workload

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// hintsBySite returns the hints that the objects of each site come to have.
func hintsBySite(t *testing.T, tr *trace.Trace) map[string]object.Hints {
	hints, sites := map[string]object.Hints{}, map[trace.ID]string{}
	for _, e := range records(t, tr) {
		if e.Op == trace.OpNew {
			sites[e.Object] = tr.Sites[e.Index].Name
		}
		if e.Op == trace.OpNew || e.Op == trace.OpHint {
			hints[sites[e.Object]] |= e.Hints
		}
	}
	return hints
}

// In each scenario, the objects from sites called yes... must get HINT, and no others.
var attachments = map[string]string{
	"variable": `
classes: {A: {slots: 1}}
variables: {v: {hints: HINT}}
subs:
  f: {locals: {w: {hints: HINT}}, do: {new: {class: A, into: w, site: yes-local}}}
program:
  - new: {class: A, into: v, site: yes-born}
  - new: {class: A, into: v.0, site: referent}
  - new: {class: A, into: u, site: yes-stored}
  - set: {v: u}
  - new: {class: A, into: u, site: other}
  - call: f`,
	"collection": `
classes: {A: {}, Bag: {slots: 1, members: HINT}}
collections:
  c: {capacity: 4, hints: HINT}
  r: {capacity: 4, hints: HINT, hold: roots}
program:
  - new: {class: A, into: c, site: yes-added}
  - new: {class: A, into: r.2, site: yes-rooted}
  - new: {class: A, into: u, site: yes-by-alias}
  - set: {alias: c, alias.3: u}
  - new: {class: Bag, into: bag, site: bag}
  - new: {class: A, into: bag.0, site: yes-in-bag}`,
	"value": `
classes: {A: {}}
program:
  - new: {class: A, into: v, hints: HINT, site: yes-born}
  - new: {class: A, into: v, site: other}
  - new: {class: A, into: v, site: yes-late}
  - hint: {v: HINT}`,
	"class or role": `
roles: {R: {hints: HINT}, Plain: {}}
classes: {A: {hints: HINT}, B: {does: [Plain, R]}, C: {does: Plain}}
program:
  - new: {class: A, site: yes-class}
  - new: {class: B, site: yes-role}
  - new: {class: C, site: other}`,
	"sub": `
classes: {A: {}}
subs:
  f: {captures: x, hints: HINT, do: {new: {class: A, site: inside}}}
  g: {do: []}
program:
  - new: {class: A, into: x, site: captured}
  - closure: {sub: f, into: k, site: yes}
  - call: k
  - closure: {sub: g, into: k, site: other}`,
	"pragma": `
classes: {A: {}}
subs: {f: {do: {new: {class: A, site: called}}}}
program:
  - scope: s
    pragmas: HINT
    do:
      - {scope: nested, do: {repeat: 1, do: {new: {class: A, site: yes-nested}}}}
      - {scope: opposite, pragmas: no-HINT, do: {new: {class: A, site: opposite}}}
      - call: f
      - new: {class: A, site: yes-after-call}
  - new: {class: A, site: after}`,
}

func TestEachAdjectiveAttachesInEachWay(t *testing.T) {
	for _, way := range slices.Sorted(maps.Keys(attachments)) {
		for i, adjective := range object.HintNames() {
			t.Run(way+"/"+adjective, func(t *testing.T) {
				got := hintsBySite(t, build(t, strings.ReplaceAll(attachments[way], "HINT", adjective)))
				if want := strings.Count(attachments[way], "site:"); len(got) < want {
					t.Errorf("only %d of %d sites allocated", len(got), want)
				}
				for site, hints := range got {
					var want object.Hints
					if strings.HasPrefix(site, "yes") {
						want = 1 << i
					}
					if hints != want {
						t.Errorf("site %s has hints %q, want %q", site, hints, want)
					}
				}
			})
		}
	}
}

func TestCalledSubsKeepThePragmasThatAreNotAdjectives(t *testing.T) {
	var inForce object.Pragma
	for _, e := range records(t, build(t, `
subs: {f: {do: {work: 1ms}}}
program: {scope: s, pragmas: [timely, no-delay, no-finalization, local], do: {call: f}}`)) {
		if e.Op == trace.OpEnter {
			inForce = e.Pragmas().Within(inForce)
		}
	}
	if want := object.NoDelay | object.NoFinalization | object.Local; inForce != want {
		t.Errorf("the sub runs under %b, want %b", inForce, want)
	}
}

func TestImmortalBeatsHintsFromElsewhere(t *testing.T) {
	got := hintsBySite(t, build(t, `
classes: {A: {hints: [timely, keystone]}}
variables: {v: {hints: immortal}}
program: {new: {class: A, into: v, site: a}}`))
	if got["a"] != object.Immortal|object.Keystone {
		t.Errorf("got %q", got["a"])
	}
}
