package trace_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func readBinary(t testing.TB, file string) (*trace.Trace, error) {
	tr, err := trace.ReadBinary(t.Context(), strings.NewReader(file), "t.gct", trace.Options{})
	if err == nil {
		t.Cleanup(func() { tr.Close() })
	}
	return tr, err
}

func TestEveryCutAndEveryChangedByteIsRefusedAtOnce(t *testing.T) {
	file := written(read(t, storedText(), trace.Options{}).WriteBinary)
	spoilt := []string{file + "x", file + file}
	for i := range len(file) {
		spoilt = append(spoilt, file[:i], file[:i]+string([]byte{file[i] ^ 0x10})+file[i+1:])
	}
	for i, bad := range spoilt {
		if _, err := readBinary(t, bad); err == nil || !strings.HasPrefix(err.Error(), "t.gct: the ") {
			t.Fatalf("case %d: got %v", i, err)
		}
	}
	if _, err := readBinary(t, trace.BinaryMagic+"\x03\x00\x00\x00"); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("version 3: got %v", err)
	}
}

func TestNonsenseWithGoodChecksumsIsBadInput(t *testing.T) {
	tr := read(t, start+"new 1 N a\nset 1.0 null\n", trace.Options{})
	birth := trace.Event{Op: trace.OpNew, Object: 1, Slots: 2, Amount: 16}
	for name, second := range map[string][]trace.Event{
		"root":          {{Op: trace.OpSet, Place: trace.Place{Slot: 1}}},
		"slot":          {{Op: trace.OpSet, Place: trace.Place{Holder: 1, Slot: 2}}},
		"holder":        {{Op: trace.OpGet, Place: trace.Place{Holder: 9}}},
		"value":         {{Op: trace.OpSet, Object: 1 << 31}},
		"dead object":   {{Op: trace.OpDeath, Object: 1}, {Op: trace.OpSet, Object: 1}},
		"second birth":  {birth},
		"name":          {{Op: trace.OpLabel}},
		"request":       {{Op: trace.OpRequest}},
		"leave":         {{Op: trace.OpLeave}},
		"unlisted hint": {{Op: trace.OpHint, Object: 1, Hints: 1}},
		"stray doom":    {{Op: trace.OpSet}, {Op: trace.OpDoom, Object: 1}},
		"totals":        {{Op: trace.OpSet}, {Op: trace.OpSet}},
	} {
		forged := must(readBinary(t, trace.Forge(tr, trace.Encode(append([]trace.Event{birth}, second...)), 1+len(second))))
		if _, ok := errors.AsType[*input.Error](replay(forged, func(*trace.Event) {})); !ok {
			t.Errorf("%s: not refused", name)
		}
		// A run checks only once it trips, so it passes over what cannot change a figure.
		if name == "holder" || name == "name" || name == "unlisted hint" {
			continue
		}
		forged = must(readBinary(t, trace.Forge(tr, trace.Encode(append([]trace.Event{birth}, second...)), 1+len(second))))
		_, err := sim.Run(t.Context(), forged, sim.Config{Collector: must(all.Collectors().Parse("copying")), Heap: 1 << 20})
		if _, ok := errors.AsType[*input.Error](err); !ok {
			t.Errorf("%s: a run gives %v", name, err)
		}
	}
	if err := replay(must(readBinary(t, trace.Forge(tr, trace.Encode([]trace.Event{birth, {Op: trace.OpSet}}), 2))), func(*trace.Event) {}); err != nil {
		t.Errorf("a forgery that makes sense: %v", err)
	}
	tr.IDs = 1 << 31
	if _, err := readBinary(t, written(tr.WriteBinary)); err == nil {
		t.Error("a summary that asks for billions of IDs is not refused")
	}
}

func TestASpoolOnDiskHasNoNameAndServesManyReaders(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	tr := build(programs[1].run, 1200)
	defer tr.Close()
	if left := must(os.ReadDir(dir)); len(left) != 0 || !trace.OnDisk(tr) {
		t.Errorf("on disk: %v; files: %v", trace.OnDisk(tr), left)
	}
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			var events int64
			err := replay(tr, func(e *trace.Event) {
				if e.Op.IsEvent() {
					events++
				}
			})
			if err != nil || events != tr.Events {
				t.Errorf("%d of %d events: %v", events, tr.Events, err)
			}
		})
	}
	readers.Wait()
}

// FuzzBlock goes behind the checksums. Whatever a Reader lets through must be safe to index by.
func FuzzBlock(f *testing.F) {
	tr := read(f, storedText(), trace.Options{})
	var records []trace.Event
	must(0, replay(tr, func(e *trace.Event) { records = append(records, *e) }))
	f.Add(trace.Encode(records), uint8(len(records)))
	f.Fuzz(func(t *testing.T, block []byte, records uint8) {
		forged, err := readBinary(t, trace.Forge(tr, block, int(records)))
		if err != nil {
			return
		}
		_, described := trace.Describe(t.Context(), forged)
		if printed := forged.WriteText(new(strings.Builder)); (printed == nil) != (described == nil) {
			t.Fatalf("one pass gives %v, another %v", described, printed)
		}
		if rebuilt, err := trace.Rebuild(forged, trace.Options{}); err == nil {
			rebuilt.Close()
		}
	})
}

func TestAFileWrittenAsItIsBuiltHoldsTheSameTrace(t *testing.T) {
	for name, opts := range map[string]trace.Options{"in one pass": {}, "with hints flipped": {Flip: trace.Flip{Share: 0.5}}} {
		for _, source := range []*trace.Trace{read(t, storedText(), trace.Options{}), read(t, "gcsim-trace 2\n#gcsim: runtime jvm\n", trace.Options{}), build(programs[1].run, 30)} {
			want := must(trace.Rebuild(source, opts))
			var file strings.Builder
			opts := opts
			opts.Output = &file
			must(trace.Rebuild(source, opts))
			got := must(readBinary(t, file.String()))
			if written(got.WriteText) != written(want.WriteText) || string(must(got.Digest())) != string(must(want.Digest())) {
				t.Errorf("%s: a trace of %d events has changed", name, want.Events)
			}
			if runtime := must(trace.ReadRuntime(strings.NewReader(file.String()))); runtime != want.Runtime {
				t.Errorf("%s: the file starts with the runtime %q, not %q", name, runtime, want.Runtime)
			}
			if _, err := readBinary(t, file.String()[:file.Len()-13]); err == nil {
				t.Errorf("%s: a file that is cut in its tables is read", name)
			}
			want.Close()
			source.Close()
		}
	}
}

func TestDigestFollowsTheProgramAndNotItsFile(t *testing.T) {
	digest := func(text string) string { return string(must(read(t, text, trace.Options{}).Digest())) }
	want := digest(storedText())
	if digest("# moved down\n"+storedText()) != want ||
		string(must(must(readBinary(t, written(read(t, storedText(), trace.Options{}).WriteBinary))).Digest())) != want {
		t.Error("the same program has another digest")
	}
	for old, changed := range map[string]string{"get 2.7": "get 2.8", "=2us": "=3us", "8MiB": "9MiB"} {
		if digest(strings.Replace(storedText(), old, changed, 1)) == want {
			t.Errorf("%q makes no difference", changed)
		}
	}
}
