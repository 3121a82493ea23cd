//go:build unix

// Bench measures gcsim beside a bare replay loop and beside GarCoSim, and prints the ratios.
//
//	go run ./internal/bench [-large] BARELOOP GARCOSIM TRACE
//
// BARELOOP and GARCOSIM are programs, and TRACE is GarCoSim's churn1M.trace.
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

// A bench holds the programs, and a folder for their files.
type bench struct {
	gcsim, bareloop, garcosim, trace, dir string
	rounds                                int
}

// A usage is what one process took and printed.
type usage struct {
	cpu, wall float64 // seconds
	memory    float64 // peak resident bytes
	outputs   []string
}

func main() {
	log.SetFlags(0)
	large := flag.Bool("large", false, "also time other scenarios, the runs at scale, and each command: some minutes, and 6 GiB of memory")
	rounds := flag.Int("rounds", 5, "how often each figure is measured")
	if flag.Parse(); flag.NArg() != 3 {
		log.Fatal("usage: go run ./internal/bench [-large] BARELOOP GARCOSIM TRACE")
	}
	dir := must(os.MkdirTemp("", "gcsim-bench"))
	defer os.RemoveAll(dir)
	path := func(i int) string { return must(filepath.Abs(flag.Arg(i))) }
	b := &bench{filepath.Join(dir, "gcsim"), path(0), path(1), path(2), dir, *rounds}
	build(b.gcsim)
	fmt.Println("| what | measured | target |\n|---|---|---|")
	b.againstBareloop()
	b.againstGarCoSim()
	b.cores()
	b.growth()
	b.traceSizes()
	if *large {
		b.scenarios()
		b.scale()
		b.commands()
	}
}

func build(program string, flags ...string) {
	if out, err := exec.Command("go", slices.Concat([]string{"build", "-o", program}, flags, []string{"./cmd/gcsim"})...).CombinedOutput(); err != nil {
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

// once runs a program in the bench's folder.
func (b *bench) once(program string, args ...string) usage {
	cmd := exec.Command(program, args...)
	cmd.Dir = b.dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	// GarCoSim ends every run, good ones too, with a segmentation fault.
	if err != nil && (program != b.garcosim || cmd.ProcessState == nil) {
		log.Panicf("%v: %v\n%s", cmd.Args, err, out)
	}
	state := cmd.ProcessState
	memory := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return usage{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(start).Seconds(), memory, []string{string(out)}}
}

// A command is a program and its arguments.
type command []string

func (b *bench) ours(format string, args ...any) command {
	return append(command{b.gcsim}, strings.Fields(fmt.Sprintf(format, args...))...)
}

// typical runs the commands in turn, for some rounds, and returns the median of what each took, with what it printed in each round.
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
		var outputs []string
		for _, u := range all {
			cpu, wall, memory, outputs = append(cpu, u.cpu), append(wall, u.wall), append(memory, u.memory), append(outputs, u.outputs...)
		}
		medians[i] = usage{median(cpu), median(wall), median(memory), outputs}
	}
	return medians
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (b *bench) run(c command) usage { return b.once(c[0], c[1:]...) }
