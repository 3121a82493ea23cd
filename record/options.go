package record

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
)

// reservedHeap is address space only. Above 4 GiB, references count words, and below 32 they fit 32 bits.
const reservedHeap = 28 * object.GiB

// recordingOptions make the heap the log of allocation: nothing moves or is freed, and each object follows the last.
func recordingOptions(feature int) []string {
	options := []string{
		"-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-XX:-UseTLAB", "-Xms64m", fmt.Sprintf("-Xmx%d", int64(reservedHeap)),
		"-XX:-ExitOnOutOfMemoryError", "-Xlog:gc+init=off,pagesize=off", "-XX:+DisplayVMOutputToStderr",
		// The optimizing compiler would spend longer on the hooks than it saves.
		"-XX:TieredStopAtLevel=1", "-XX:-DontCompileHugeMethods", "-XX:ReservedCodeCacheSize=240m",
		// Compiled, it leaves out a class's static fields.
		"-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_getObjectSize",
		// An archived heap has objects whose classes are not loaded.
		"-Xshare:off",
	}
	if runtime.GOOS == "linux" {
		options = append(options, "-XX:+UseTransparentHugePages")
	}
	if feature >= 24 {
		options = append(options, "-XX:-UseCompactObjectHeaders")
	}
	return options
}

var conflicts = []struct {
	option func() *regexp.Regexp
	why    string
}{
	{lazy.Regexp(`^-XX:\+Use(Serial|Parallel|G1|Shenandoah|Z)GC$|^-XX:-UseEpsilonGC$|^-XX:\+AggressiveHeap$`),
		"a recording is made without a collector, and serves for all. Choose one when you replay it, with gcsim run -c"},
	{lazy.Regexp(`^-XX:\+UseTLAB$`), "a recording needs all objects in the order of their birth"},
	{lazy.Regexp(`^-XX:-UseCompressed(Oops|ClassPointers)$|^-XX:\+UseCompactObjectHeaders$|^-XX:ObjectAlignmentInBytes=\d\d`),
		"a recording needs the default layout of objects"},
	{lazy.Regexp(`^-Xshare:on$|^-XX:AOTMode=on$|^-XX:ArchiveClassesAtExit=|^--patch-module=java\.base=`), "the recorder adds its own classes to java.base"},
}

var (
	heapOption = lazy.Regexp(`^-Xm[xsn]\d|^-XX:(MaxHeapSize|InitialHeapSize|MinHeapSize|SoftMaxHeapSize)=|^-XX:\+AlwaysPreTouch$`)
	maxHeap    = lazy.Regexp(`^(?:-Xmx|-XX:MaxHeapSize=)(\d+)([kKmMgGtT]?)$`)
	// takesValue lists the launcher's options whose value is the next argument.
	takesValue = []string{
		"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules",
		"--add-reads", "--add-exports", "--add-opens", "--patch-module", "--enable-native-access", "--source",
	}
)

// A commandLine is the user's arguments to java, fit for recording.
type commandLine struct {
	args []string
	// variables are the environment's options, as NAME=VALUE, where they had to change.
	variables []string
	// heap is what -Xmx said, or 0.
	heap object.Bytes
	// setAside lists the options that sized the heap.
	setAside      []string
	noExplicitGCs bool
}

// parseCommandLine looks at the JVM's options, and leaves the program's own arguments alone.
func parseCommandLine(args []string) (*commandLine, error) {
	c := &commandLine{}
	for _, name := range optionVariables {
		options := strings.Fields(os.Getenv(name))
		kept, err := c.sift(options, " in "+name)
		if err != nil {
			return nil, err
		}
		if len(kept) < len(options) {
			c.variables = append(c.variables, name+"="+strings.Join(kept, " "))
		}
	}
	kept, _, err := c.siftArguments(args, "")
	c.args = kept
	return c, err
}

// siftArguments sifts those before the program's name, and reports whether that is among them.
func (c *commandLine) siftArguments(args []string, where string) (kept []string, named bool, err error) {
	for len(args) > 0 && !named && err == nil {
		var these []string
		arg, n := args[0], 1
		switch {
		case slices.Contains(takesValue, arg):
			n = min(2, len(args))
			these = args[:n]
		case strings.HasPrefix(arg, "@") && where == "":
			these, named, err = c.siftFile(arg[1:])
		case !strings.HasPrefix(arg, "-") || arg == "-m" || arg == "--module" || strings.HasPrefix(arg, "--module="):
			n, named = 0, true
		default:
			these, err = c.sift(args[:1], where)
		}
		kept, args = append(kept, these...), args[n:]
	}
	return append(kept, args...), named, err
}

var (
	// argument matches a comment or an argument in a file.
	argument = lazy.Regexp(`#.*|(?:"[^"\n]*"|'[^'\n]*'|\S)+`)
	quoted   = lazy.Regexp(`"([^"]*)"|'([^']*)'`)
)

// siftFile leaves an argument file to java, unless something has to come out of it.
func (c *commandLine) siftFile(path string) (kept []string, named bool, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, false, fmt.Errorf("java's argument file: %w", err)
	}
	var args []string
	for _, arg := range argument().FindAllString(string(text), -1) {
		if arg[0] != '#' {
			args = append(args, quoted().ReplaceAllString(arg, "$1$2"))
		}
	}
	if kept, named, err = c.siftArguments(args, " in "+path); len(kept) == len(args) {
		kept = []string{"@" + path}
	}
	return kept, named, err
}

// sift refuses the options that conflict, and takes out those that size the heap.
func (c *commandLine) sift(options []string, where string) (kept []string, err error) {
	for _, option := range options {
		for _, conflict := range conflicts {
			if conflict.option().MatchString(option) {
				return nil, fmt.Errorf("the option %s%s conflicts with recording, so take it off: %s", option, where, conflict.why)
			}
		}
		if size := maxHeap().FindStringSubmatch(option); size != nil {
			n, _ := strconv.ParseInt(size[1], 10, 64)
			c.heap = object.Bytes(n) << (10 * strings.Index(" kmgt", strings.ToLower(size[2])))
		}
		if strings.HasSuffix(option, "DisableExplicitGC") {
			c.noExplicitGCs = option == "-XX:+DisableExplicitGC"
		}
		if heapOption().MatchString(option) {
			c.setAside = append(c.setAside, option)
		} else {
			kept = append(kept, option)
		}
	}
	return kept, nil
}
