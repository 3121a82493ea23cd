package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A census is what a trace says of the classes in Subject.
type census struct {
	*trace.Trace
	born map[string]int
	// live has the counts at each System.gc(), and then at the end.
	live  []map[string]int
	sites map[string]string
	ops   map[trace.Op]int64 // the sum of their amounts
	gets  int
}

func takeCensus(t *testing.T, r *Recording) *census {
	t.Helper()
	defer r.Close()
	c := &census{Trace: must(r.Trace(t.Context(), nil)), born: map[string]int{}, sites: map[string]string{}, ops: map[trace.Op]int64{}}
	t.Cleanup(func() { c.Close() })
	classes := map[trace.ID]string{}
	count := func() {
		live := map[string]int{}
		for _, class := range classes {
			live[class]++
		}
		c.live = append(c.live, live)
	}
	err := c.Each(t.Context(), func(events []trace.Event) error {
		for _, e := range events {
			switch e.Op {
			case trace.OpNew:
				if class, ok := strings.CutPrefix(c.Classes[c.Sites[e.Index].Class].Name, "Subject$"); ok || class == weakEntry {
					classes[e.Object], c.sites[class] = class, c.Sites[e.Index].Name
					c.born[class]++
				}
			case trace.OpDeath:
				delete(classes, e.Object)
			case trace.OpCollectGently:
				count()
			case trace.OpGet:
				c.gets++
			case trace.OpLoads, trace.OpArrive:
				c.ops[e.Op] += e.Amount
			}
		}
		return nil
	})
	if count(); err != nil {
		t.Fatal(err)
	}
	return c
}

// GCSIM_TEST_JAVA names a second launcher to test, such as that of the newest JDK.
func TestRecording(t *testing.T) {
	classes := compile(t, "java", "testdata/Subject.java")
	subject := func(java, mode string, options ...string) Options {
		return Options{Command: slices.Concat([]string{java}, options, []string{"-cp", classes, "Subject", mode}), Stderr: os.Stderr}
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, java := range slices.DeleteFunc([]string{"java", os.Getenv("GCSIM_TEST_JAVA")}, func(s string) bool { return s == "" }) {
		// The verifier checks the rewriting of the JDK's own classes too.
		t.Run("lifetimes", func(t *testing.T) { checkLifetimes(t, subject(java, "lifetimes", "-Xverify:all")) })
		t.Run("threads", func(t *testing.T) { checkThreads(t, subject(java, "threads")) })
	}
	t.Run("weak", func(t *testing.T) { checkWeakMap(t, subject("java", "weak")) })
	t.Run("loads", func(t *testing.T) { checkLoads(t, subject("java", "loads")) })
	t.Run("streams", func(t *testing.T) { checkStreams(t, subject("java", "echo", "-Xmx48m")) })
	t.Run("limit", func(t *testing.T) { checkLimit(t, subject("java", "endless")) })
	t.Run("interrupt", func(t *testing.T) { checkInterrupt(t, subject("java", "endless")) })
	if left := must(filepath.Glob(temporary + "/gcsim*")); left != nil {
		t.Errorf("these files stay: %v", left)
	}
}

const (
	treeNodes = 1<<10 - 1
	weakEntry = "java.util.WeakHashMap$Entry"
)

func checkLifetimes(t *testing.T, o Options) {
	c := takeCensus(t, must(Run(t.Context(), o)))
	if len(c.live) != 3 || c.Runtime != trace.JVM {
		t.Fatalf("there are %d collections, and the runtime is %q", len(c.live)-1, c.Runtime)
	}
	for class, held := range map[string]int{
		"Tree": treeNodes, "Field": 1, "Static": 1, "Element": 1, "Copied": 1, "Cloned": 1, "Swapped": 1,
		"Captured": 1, "Reflected": 1, "Value": 1, "Revived": 1, "Weak": 0, "Soft": 0,
	} {
		if c.born[class] != max(held, 1) || c.live[0][class] != held || c.live[1][class] != 0 {
			t.Errorf("%s: %d are born, %d live while %d are held, and %d live afterwards", class, c.born[class], c.live[0][class], held, c.live[1][class])
		}
	}
	lines := strings.Split(string(must(os.ReadFile("testdata/Subject.java"))), "\n")
	line := 1 + slices.IndexFunc(lines, func(s string) bool { return strings.Contains(s, "new Tree()") })
	if want := fmt.Sprint("Subject.tree:", line); c.sites["Tree"] != want {
		t.Errorf("trees come from %s, not %s", c.sites["Tree"], want)
	}
	// The rest is the JVM's start, and the first use of lambdas and reflection.
	if c.AllocatedBytes < 24*object.MiB || c.AllocatedBytes > 26*object.MiB {
		t.Errorf("it allocates %v, and 24 MiB of its own", c.AllocatedBytes)
	}
	for class, want := range map[string]string{"java.lang.ref.SoftReference": "soft=0", "java.lang.ref.WeakReference": "weak=0"} {
		site := slices.IndexFunc(c.Sites, func(s trace.Site) bool { return c.Classes[s.Class].Name == class })
		if got := c.LayoutOf(uint32(site)).String(); got != want {
			t.Errorf("%s has the layout %q", class, got)
		}
	}
}

func checkThreads(t *testing.T, o Options) {
	c := takeCensus(t, must(Run(t.Context(), o)))
	// On one core, a worker may be done before the next starts, which then takes its place.
	if !slices.ContainsFunc(c.Threads, func(name string) bool { return strings.HasPrefix(name, "worker") }) || len(c.Threads) > 3 {
		t.Errorf("the threads are %q", c.Threads)
	}
	if c.born["Job"] != 100_000 || c.live[0]["Tree"] != treeNodes {
		t.Errorf("%d jobs are born, and %d nodes of the waiting thread's tree are live", c.born["Job"], c.live[0]["Tree"])
	}
	if waited := object.Nanos(c.ops[trace.OpArrive]); waited < 290*object.Millisecond || c.Work > 290*object.Millisecond {
		t.Errorf("a program that mostly sleeps for 300 ms waits for %v and works for %v", waited, c.Work)
	}
}

func checkWeakMap(t *testing.T, o Options) {
	c := takeCensus(t, must(Run(t.Context(), o)))
	if live := c.live[0]; live["Value"] != 1000 || live[weakEntry] < 1000 || live[weakEntry] > 5000 {
		t.Errorf("of 100,000 entries, 1,000 have live keys, but %d are live, with %d values", live[weakEntry], live["Value"])
	}
}

func checkLoads(t *testing.T, o Options) {
	counted := takeCensus(t, must(Run(t.Context(), o)))
	o.Loads = true
	logged := takeCensus(t, must(Run(t.Context(), o)))
	for _, loads := range []int{int(counted.ops[trace.OpLoads]), logged.gets} {
		if loads < 500_000 || loads > 550_000 {
			t.Errorf("there are %d loads; the program has 500,000, and the launcher a few", loads)
		}
	}
	if counted.gets != 0 || logged.ops[trace.OpLoads] != 0 {
		t.Error("loads are both counted and logged")
	}
}

func checkStreams(t *testing.T, o Options) {
	var stdout, stderr strings.Builder
	o.Stdin, o.Stdout, o.Stderr = strings.NewReader("heap "), &stdout, &stderr
	r := must(Run(t.Context(), o))
	if stdout.String() != "HEAP 50331648\n" || !strings.HasSuffix(stderr.String(), "on standard error\n") || r.Status != 7 || r.Ending != Exited {
		t.Errorf("it prints %q and %q, and exits with %d", &stdout, &stderr, r.Status)
	}
	if c := takeCensus(t, r); len(c.Notes) != 2 || !strings.Contains(c.Notes[1], "-Xmx48m") {
		t.Errorf("the notes are %q", c.Notes)
	}
}

func checkLimit(t *testing.T, o Options) {
	var stdout strings.Builder
	o.Stdout, o.Limit = &stdout, 20*object.MiB
	r := must(Run(t.Context(), o))
	c := takeCensus(t, r)
	if r.Ending != ReachedLimit || c.AllocatedBytes < o.Limit || c.AllocatedBytes > o.Limit+2*object.MiB {
		t.Errorf("the ending is %d, after %v", r.Ending, c.AllocatedBytes)
	}
	if c.live[0]["Tree"] != treeNodes || stdout.String() != "shut down\n" {
		t.Errorf("%d nodes are live at the end, and it prints %q", c.live[0]["Tree"], &stdout)
	}
}

func checkInterrupt(t *testing.T, o Options) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Progress = func(allocated object.Bytes) {
		if allocated > 5*object.MiB {
			cancel()
		}
	}
	r := must(Run(ctx, o))
	if c := takeCensus(t, r); r.Ending != Interrupted || c.AllocatedBytes < 5*object.MiB {
		t.Errorf("the ending is %d, after %v", r.Ending, c.AllocatedBytes)
	}
}

func TestNoRecordingOfAProgramThatNeverStarts(t *testing.T) {
	testenv.Program(t, "java")
	for _, arg := range []string{"NoSuchClass", "-XX:+NoSuchOption"} {
		_, err := Run(t.Context(), Options{Command: []string{"java", arg}})
		if exit, ok := errors.AsType[ExitError](err); !ok || exit.Status != 1 || !strings.Contains(err.Error(), "did not start") {
			t.Errorf("%s: %v", arg, err)
		}
	}
}

// Real programs have old class files, generated ones and class loaders of their own.
func TestRealProgramsPrintWhatTheyDoUnrecorded(t *testing.T) {
	for _, args := range [][]string{
		{"-jar", debianJar(t, "js"), "-e", "function f(n) { return n < 2 ? [n] : f(n - 1).concat(f(n - 2)) } print(f(12).join(''))"},
		{"-cp", debianJar(t, "h2"), "org.h2.tools.RunScript", "-url", "jdbc:h2:mem:", "-showResults", "-script",
			writeFile(t, filepath.Join(t.TempDir(), "a.sql"), "create table t as select x from system_range(1, 500); select sum(x) from t;")},
	} {
		want := must(exec.Command(testenv.Program(t, "java"), args...).Output())
		var got strings.Builder
		r := must(Run(t.Context(), Options{Command: append([]string{"java"}, args...), Stdout: &got, Stderr: os.Stderr}))
		if c := takeCensus(t, r); got.String() != string(want) || len(c.Notes) != 1 {
			t.Errorf("%s prints %q, not %q; the notes are %q", args[1], &got, want, c.Notes)
		}
	}
}
