// Package launch writes a collector and a heap as the flags that a real JVM or Go program takes.
package launch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Collectors names the collectors that a runtime has, or none for no runtime.
func Collectors(r trace.Runtime) []string {
	return map[trace.Runtime][]string{trace.JVM: {"serial", "parallel", "g1", "shenandoah", "zgc"}, trace.Go: {"go"}}[r]
}

var use = map[string]string{"serial": "Serial", "parallel": "Parallel", "g1": "G1", "shenandoah": "Shenandoah", "zgc": "Z"}

const (
	experimental = "-XX:+UnlockExperimentalVMOptions"
	diagnostic   = "-XX:+UnlockDiagnosticVMOptions"
)

// A flag is what a JVM calls an option.
type flag struct {
	name   string
	unlock string       // what must come before it
	unit   object.Nanos // of a time
}

// flags is by option, or by COLLECTOR:option where that differs.
var flags = map[string]flag{
	"young": {name: "-Xmn"}, "new-ratio": {name: "NewRatio"}, "tenure": {name: "MaxTenuringThreshold"}, "survivor-ratio": {name: "SurvivorRatio"},
	"target-survivor": {name: "TargetSurvivorRatio"}, "dead-ratio": {name: "MarkSweepDeadRatio"},
	"initial-tenure": {name: "InitialTenuringThreshold"}, "adaptive": {name: "UseAdaptiveSizePolicy"},
	"threads": {name: "ParallelGCThreads"}, "background": {name: "ConcGCThreads"},

	"pause": {name: "MaxGCPauseMillis", unit: object.Millisecond}, "region": {name: "G1HeapRegionSize"},
	"min-young": {name: "G1NewSizePercent", unlock: experimental}, "max-young": {name: "G1MaxNewSizePercent", unlock: experimental},
	"g1:reserve": {name: "G1ReservePercent"}, "ihop": {name: "InitiatingHeapOccupancyPercent"}, "adaptive-ihop": {name: "G1UseAdaptiveIHOP"},
	"waste": {name: "G1HeapWastePercent"}, "mixed-count": {name: "G1MixedGCCountTarget"}, "preventive": {name: "G1UsePreventiveGC", unlock: diagnostic},

	"min-free": {name: "ShenandoahMinFreeThreshold", unlock: experimental}, "init-free": {name: "ShenandoahInitFreeThreshold", unlock: experimental},
	"shenandoah:spike": {name: "ShenandoahAllocSpikeFactor", unlock: experimental}, "garbage": {name: "ShenandoahGarbageThreshold", unlock: experimental},
	"immediate": {name: "ShenandoahImmediateThreshold", unlock: experimental}, "shenandoah:reserve": {name: "ShenandoahEvacReserve", unlock: experimental},
	"pacing": {name: "ShenandoahPacing", unlock: experimental}, "max-delay": {name: "ShenandoahPacingMaxDelay", unlock: experimental, unit: object.Millisecond},

	"zgc:spike": {name: "ZAllocationSpikeTolerance"}, "fragmentation": {name: "ZFragmentationLimit"},
	"interval": {name: "ZCollectionInterval", unit: object.Second}, "proactive": {name: "ZProactive"},
}

// notFlags are options that describe the run, and no setting of the JVM.
var notFlags = []string{"warm"}

// goOwn is about what Go's runtime holds beside the heap, which GOMEMLIMIT counts too.
const goOwn = 10 * object.MiB

// Flags returns what makes a program of this runtime run under the collector, in a heap of this size. For Go,
// 0 is a heap without a limit. It returns "" if the runtime lacks the collector or one of its given options.
func Flags(r trace.Runtime, c collectors.Spec, heap object.Bytes) string {
	name := c.Definition.Name
	if !slices.Contains(Collectors(r), name) {
		return ""
	}
	given := slices.DeleteFunc(c.Definition.AllOptions(), func(o collectors.Option) bool {
		return !c.Options.Given(o.Name) || slices.Contains(notFlags, o.Name)
	})
	if r == trace.Go {
		return goFlags(c.Options, given, heap)
	}
	size := jvmSize(roundUp(heap, 2*object.MiB))
	words := []string{"-XX:+Use" + use[name] + "GC", "-Xmx" + size, "-Xms" + size}
	for _, o := range given {
		f, known := flags[name+":"+o.Name]
		if !known {
			f, known = flags[o.Name]
		}
		if !known {
			return ""
		}
		if f.unlock != "" && !slices.Contains(words, f.unlock) {
			words = append(words, f.unlock)
		}
		words = append(words, f.write(o, c.Options))
	}
	return strings.Join(words, " ")
}

func (f flag) write(o collectors.Option, values collectors.Options) string {
	var value string
	switch o.Type {
	case collectors.Switch:
		return "-XX:" + map[bool]string{true: "+", false: "-"}[values.Switch(o.Name)] + f.name
	case collectors.Size:
		value = jvmSize(values.Size(o.Name))
	case collectors.Time:
		value = fmt.Sprint(int64((values.Time(o.Name) + f.unit - 1) / f.unit))
	case collectors.Number:
		value = strconv.FormatFloat(values.Number(o.Name), 'f', -1, 64)
	default:
		value = strconv.Itoa(values.Whole(o.Name))
	}
	if strings.HasPrefix(f.name, "-") {
		return f.name + value
	}
	return "-XX:" + f.name + "=" + value
}

func goFlags(values collectors.Options, given []collectors.Option, heap object.Bytes) string {
	gogc := strconv.Itoa(values.Whole("gogc"))
	for _, o := range given {
		switch {
		case o.Name == "gogc" && values.Whole("gogc") == int(o.Max):
			gogc = "off"
		case o.Name == "limit" && (heap == 0 || values.Size("limit") < heap):
			heap = values.Size("limit")
		case o.Name != "gogc" && o.Name != "limit":
			return ""
		}
	}
	if heap == 0 {
		return "GOGC=" + gogc
	}
	return "GOGC=" + gogc + " GOMEMLIMIT=" + roundUp(heap+goOwn, object.MiB).Exact()
}

func roundUp(n, grain object.Bytes) object.Bytes { return (n + grain - 1) / grain * grain }

func jvmSize(n object.Bytes) string {
	return strings.ToLower(strings.TrimSuffix(roundUp(n, object.KiB).Exact(), "iB"))
}
