package workload

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
)

// tinySnapshot is a root that refers to a Map of 100 bytes, which refers to an Entry of 1000.
const tinySnapshot = `{"snapshot":{"meta":{
"node_fields":["type","name","id","self_size","edge_count"],
"node_types":[["synthetic","object"],"string","number","number","number"],
"edge_fields":["type","name_or_index","to_node"],"edge_types":[["element"],"string_or_number","node"]},
"node_count":3,"edge_count":2},
"nodes":[0,0,1,0,1, 1,1,3,100,1, 1,2,5,1000,0],"edges":[0,0,5, 0,0,10],"strings":["","Map","Entry"]}`

func TestScenarioBuildsOnASnapshotBesideIt(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "my heap.heapsnapshot"), tinySnapshot)
	live := func(program string) int64 {
		source := "snapshot: my heap.heapsnapshot\nclasses: {A: {size: 7}}\nprogram: " + program
		return int64(buildFile(t, writeFile(t, filepath.Join(dir, "s.yaml"), source)).LiveBytesEnd)
	}
	all := live("[]")
	for program, want := range map[string]int64{
		`{drop: snapshot}`: 0,
		`{new: {class: A, into: "nearest(snapshot, 'Entry')"}}`:        all - 1000 + 7,
		`{drop: "walk(snapshot, 99)"}`:                                 all - 1000,
		`[{set: {map: "nearest(snapshot, 'Map')"}}, {drop: snapshot}]`: 1100,
	} {
		if got := live(program); got != want {
			t.Errorf("%s leaves %d bytes, want %d", program, got, want)
		}
	}
}

func TestDigestFollowsMeaningAndFiles(t *testing.T) {
	dir := t.TempDir()
	digest := func(source, snapshot string) string {
		writeFile(t, filepath.Join(dir, "h"), snapshot)
		s, err := Parse(filepath.Join(dir, "s.yaml"), []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		d, err := s.Digest()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	const source = "snapshot: h\nprogram: [{work: 1ms}]"
	first := digest(source, "a")
	if digest("about: new\r\nsnapshot: h  # a comment\r\nProgram:\r\n  - work: 1ms\r\n", "a") != first {
		t.Error("layout changed the digest")
	}
	if digest(source, "b") == first || digest(strings.Replace(source, "1ms", "2ms", 1), "a") == first {
		t.Error("a change did not change the digest")
	}
}

func TestScenarioMutatesARealHeap(t *testing.T) {
	tr := build(t, fmt.Sprintf(`
snapshot: %q
classes: {Entry: {size: 64, slots: 1}}
program: {repeat: 1000, do: {new: {class: Entry, shape: list, length: 3, into: "walk(snapshot, 30)"}}}`,
		testenv.Shared(t, "data/programs/node20-shapes.heapsnapshot.gz")))
	if tr.LiveObjectsEnd < 1000 || tr.LiveObjectsEnd >= tr.AllocatedObjects {
		t.Errorf("%d of %d objects are live", tr.LiveObjectsEnd, tr.AllocatedObjects)
	}
}
