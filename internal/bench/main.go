//go:build unix

// Bench measures gcsim beside its first release and beside GarCoSim, and prints the ratios.
//
//	go run ./internal/bench [-only LIST] [-rounds N] [GARCOSIM TRACE]
//
// GARCOSIM is that program, and TRACE its churn1M.trace. The release is built from this clone's history.
// Every figure is of a whole process, in CPU time unless it says otherwise, and
// is the median of a few rounds in which the contestants take turns.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// firstRelease is the commit that is the yardstick.
const firstRelease = "1862341"

// A bench holds the programs, and a folder for their files.
type bench struct {
	gcsim, released, garcosim, trace, dir string
	rounds                                int
}

// A usage is what one process took and printed.
type usage struct {
	cpu, wall float64 // seconds
	memory    float64 // peak resident bytes
	output    []byte
}

func main() {
	log.SetFlags(0)
	b := &bench{dir: must(os.MkdirTemp("", "gcsim-bench"))}
	defer os.RemoveAll(b.dir)
	parts := map[string]func(){
		"build": b.builds, "sweep": b.sweeps, "minheap": b.minheap, "garcosim": b.againstGarCoSim,
		"memory": b.memory, "growth": b.growth, "scale": b.scale, "commands": b.commands,
	}
	only := flag.String("only", "build,sweep,minheap,garcosim,memory,growth,commands", "the parts to run; scale, which is one more, needs 6 GiB")
	flag.IntVar(&b.rounds, "rounds", 1, "how often each figure is measured")
	if flag.Parse(); flag.NArg() == 2 {
		b.garcosim, b.trace = must(filepath.Abs(flag.Arg(0))), must(filepath.Abs(flag.Arg(1)))
	}
	b.gcsim, b.released = filepath.Join(b.dir, "gcsim"), filepath.Join(b.dir, "released")
	shell(`go build -o "$1/gcsim" ./cmd/gcsim
		cp scenarios/twins/*.yaml "$1"
		mkdir "$1/source"
		git archive "$2" | tar -xC "$1/source"
		cd "$1/source"
		cp scenarios/server.yaml "$1"
		go build -o "$1/released" ./cmd/gcsim`, b.dir, firstRelease)
	fmt.Println("| what | measured | target |\n|---|---|---|")
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil || name == "garcosim" && b.garcosim == "" {
			log.Printf("skipped %s: there is no such part, or it needs GARCOSIM and TRACE", name)
			continue
		}
		parts[name]()
	}
}

func shell(script string, args ...string) {
	if out, err := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func row(what, target, format string, figures ...any) {
	fmt.Printf("| %s | %s | %s |\n", what, fmt.Sprintf(format, figures...), target)
}

// run runs a command in the bench's folder.
func (b *bench) run(c command) usage {
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Dir = b.dir
	start := time.Now()
	var errors strings.Builder
	cmd.Stderr = &errors
	out, err := cmd.Output()
	// GarCoSim ends every run, good ones too, with a segmentation fault.
	if err != nil && (c[0] != b.garcosim || cmd.ProcessState == nil) {
		log.Panicf("%v: %v\n%s", cmd.Args, err, &errors)
	}
	state := cmd.ProcessState
	memory := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return usage{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(start).Seconds(), memory, out}
}

// A command is a program and its arguments.
type command []string

func (b *bench) ours(format string, args ...any) command {
	return append(command{b.gcsim}, strings.Fields(fmt.Sprintf(format, args...))...)
}

func (b *bench) theirs(format string, args ...any) command {
	return append(command{b.released}, b.ours(format, args...)[1:]...)
}

// typical runs the commands in turn, for some rounds, and returns the median of what each took.
func (b *bench) typical(commands ...command) []usage {
	rounds := make([][]usage, len(commands))
	for range b.rounds {
		for i, c := range commands {
			rounds[i] = append(rounds[i], b.run(c))
		}
	}
	medians := make([]usage, len(commands))
	for i, all := range rounds {
		var cpu, wall, memory []float64
		for _, u := range all {
			cpu, wall, memory = append(cpu, u.cpu), append(wall, u.wall), append(memory, u.memory)
		}
		medians[i] = usage{median(cpu), median(wall), median(memory), all[0].output}
	}
	return medians
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
