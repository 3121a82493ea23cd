//go:build unix

package record

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

var keep = flag.String("keep", "", "leave BenchmarkRealPrograms' traces and logs in this `folder`")

// keepSoft stops HotSpot from clearing soft references before it must.
const keepSoft = "-XX:SoftRefLRUPolicyMSPerMB=100000000"

// BenchmarkRealPrograms prints the tables of docs/own-program.md, for the java on PATH.
func BenchmarkRealPrograms(b *testing.B) {
	m := measurement{
		java: testenv.Program(b, "java"), dir: *keep,
		costs: texttable.New("program", ">allocated", ">error", ">without C2", ">live", ">plain CPU", ">recorded", ">elapsed", ">own time", ">events", ">converted"),
		runs:  texttable.New("program", "collector", ">heap", ">young", ">full", ">promoted", ">pauses"),
	}
	if m.dir == "" {
		m.dir = b.TempDir()
	}
	for _, p := range programs {
		b.Run(p.name, func(b *testing.B) { m.measure(b, p) })
	}
	fmt.Print("\n", m.costs, "\nPredicted / real:\n", m.runs, "\n")
	b.Run("calibrate", func(b *testing.B) {
		path := writeFile(b, filepath.Join(m.dir, "plan.yaml"), "format: gcsim-calibration/1\nwithin: 2\nruns:\n"+strings.Join(m.plan, ""))
		plan := must(calibrate.Read(b.Context(), path, all.Collectors()))
		fit, err := calibrate.Calibrate(b.Context(), plan, calibrate.Options{})
		if err != nil {
			b.Fatalf("%v\nOn a busy machine, the real pauses are too long to fit.", err)
		}
		for _, r := range fit.Document().Runs {
			fmt.Printf("%s: pauses %v, and %+.0f%% by a fit to the other programs\n", r.Name, r.Measured, percent(r.LeftOut, r.Measured))
		}
	})
}

type measurement struct {
	java, dir   string
	costs, runs *texttable.Table
	plan        []string
}

func percent[T ~int64](got, want T) float64 { return 100 * (float64(got)/float64(want) - 1) }

// cpu returns that of this process and of its children.
func cpu() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var u syscall.Rusage
		_ = syscall.Getrusage(who, &u)
		total += time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
	return total
}

func (m *measurement) measure(b *testing.B, p program) {
	args := p.prepare(b, m.dir)
	must(Run(b.Context(), Options{Command: []string{m.java, "-version"}})).Close() // so that the agent is compiled
	began := cpu()
	r := must(Run(b.Context(), Options{Command: append([]string{m.java}, args...), Stderr: os.Stderr}))
	defer r.Close()
	recorded := cpu()
	t := must(r.Trace(b.Context(), nil))
	defer t.Close()
	converted := cpu()
	if err := atomicfile.Write(filepath.Join(m.dir, p.name+".gct"), t.WriteBinary); err != nil {
		b.Fatal(err)
	}
	times := func(factor float64) object.Bytes {
		return (object.Bytes(factor*float64(t.LiveBytesMax))/(2*object.MiB) + 1) * 2 * object.MiB
	}
	before := cpu()
	roomy := m.real(b, p.name, args, "Serial", times(4))
	plain := cpu() - before
	m.costs.Add(p.name, roomy.Allocated.String(), fmt.Sprintf("%+.1f%%", percent(t.AllocatedBytes, roomy.Allocated)),
		fmt.Sprintf("%+.1f%%", percent(t.AllocatedBytes, m.allocatedWithoutC2(b, args))), t.LiveBytesMax.String(),
		fmt.Sprintf("%.1f s", plain.Seconds()), fmt.Sprintf("%.1fx", float64(recorded-began)/float64(plain)), roomy.Elapsed.String(), t.Work.String(),
		fmt.Sprintf("%.0f M", float64(t.Events)/1e6), fmt.Sprintf("%.1f M/s", float64(t.Events)/1e6/(converted-recorded).Seconds()))

	m.compare(b, p.name, t, roomy, true)
	m.compare(b, p.name, t, m.real(b, p.name, args, "Serial", times(2), keepSoft), true)
	m.compare(b, p.name, t, m.real(b, p.name, args, "Serial", times(1.3), keepSoft), false)
	m.compare(b, p.name+", clearing soft", t, m.real(b, p.name+"-soft", args, "Serial", times(1.3)), false)
	m.compare(b, p.name, t, m.real(b, p.name, args, "G1", times(4)), false)
}

// allocatedWithoutC2 is exact. A GC log's figure includes what allocation buffers waste, and lacks what escape analysis removes.
func (m *measurement) allocatedWithoutC2(b *testing.B, args []string) object.Bytes {
	options := []string{"-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-XX:-UseTLAB", "-XX:TieredStopAtLevel=1", "-Xlog:gc*"}
	out := must(exec.CommandContext(b.Context(), m.java, append(options, args...)...).Output())
	bounds := regexp.MustCompile(`used \[(0x\w+), (0x\w+)`).FindSubmatch(out)
	return object.Bytes(must(strconv.ParseInt(string(bounds[2]), 0, 64)) - must(strconv.ParseInt(string(bounds[1]), 0, 64)))
}

// real runs the program as it is. It returns nil if that fails, as it may in a small heap.
func (m *measurement) real(b *testing.B, name string, args []string, collector string, heap object.Bytes, options ...string) *gclog.Log {
	path := filepath.Join(m.dir, fmt.Sprintf("%s-%s-%d.log", name, collector, heap/object.MiB))
	options = append(options, "-XX:+Use"+collector+"GC", fmt.Sprintf("-Xms%d", int64(heap)), fmt.Sprintf("-Xmx%d", int64(heap)),
		"-XX:+ExitOnOutOfMemoryError", "-Xlog:gc*:file="+path+"::filecount=0")
	if err := exec.CommandContext(b.Context(), m.java, append(options, args...)...).Run(); err != nil {
		m.runs.Add(name, strings.ToLower(collector), heap.String(), "JVM fails")
		return nil
	}
	return must(gclog.ReadOne(b.Context(), path))
}

func (m *measurement) compare(b *testing.B, name string, t *trace.Trace, l *gclog.Log, calibrates bool) {
	if l == nil {
		return
	}
	s := l.Settings()
	r := must(sim.Run(b.Context(), t, sim.Config{Collector: must(all.Collectors().Parse(l.Collector)), Heap: s.Heap, Cores: s.Cores, Thrashing: 1000}))
	if r.Status != sim.OK {
		m.runs.Add(name, l.Collector, s.Heap.String(), string(r.Status))
		b.Log(r.Detail)
		return
	}
	promoted, _ := l.Promoted()
	pauses, _ := l.PauseTotal()
	m.runs.Add(name, l.Collector, s.Heap.String(),
		fmt.Sprintf("%v / %d", r.Metrics["young_collections"], l.Count(gclog.Young, gclog.Mixed)),
		fmt.Sprintf("%v / %d", r.Metrics["full_collections"], l.Count(gclog.Full)),
		fmt.Sprintf("%v / %v", object.Bytes(r.Metrics["promoted_bytes"].Int()), promoted),
		fmt.Sprintf("%v / %v", object.Nanos(r.Metrics["pause_total_ns"].Int()), pauses))
	if calibrates {
		m.plan = append(m.plan, fmt.Sprintf("  - {name: %s in %v, workload: %[1]s.gct, pauses: %[3]s}\n", name, s.Heap, filepath.Base(l.Files[0])))
	}
}
