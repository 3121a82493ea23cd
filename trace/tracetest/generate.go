// Package tracetest makes random, valid text traces over cyclic graphs, along
// with the truth about them, which a brute-force twin of the Builder works out.
package tracetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

// Features say what a program may do. The zero value gives 300 events without hints.
type Features struct {
	Events int
	// Live is about the most objects that are live at once. The default is 40.
	Live int
	// MaxSize bounds the size of an object. The default is 128 bytes.
	MaxSize object.Bytes
	// Hints are the adjectives that objects may be born with.
	Hints object.Hints
	// LateHints lets objects gain those after birth too.
	LateHints bool
	// FalseKeystones lets a keystone's claim be false.
	FalseKeystones bool
	// Pragmas are those that scopes may switch on and off, adjectives included.
	Pragmas object.Pragma
	// Collects adds collect events, and Finalizes finalize events.
	Collects, Finalizes bool
	// Finalizers gives class File a finalizer, and Resource a unit of a resource that never runs out.
	Finalizers, Resource bool
	// Queued makes a File survive the collection that finds it dead.
	Queued bool
	// Weak adds classes with weak slots, soft ones and ephemerons, and collections that keep soft references.
	Weak bool
	// Pins adds pin and unpin.
	Pins bool
	// Threads spreads the events over so many, with arrivals, syncs, touches, unseen loads, and work without safepoints.
	Threads int
}

// weakClasses are those that Features.Weak adds, with their cells' kinds.
var weakClasses = []struct{ name, options, kinds string }{
	{"Ref", "weak=0", "W"}, {"Cache", "soft=0", "S"}, {"Entry", "ephemeron=0:1", "KV"}, {"Mixed", "weak=0 soft=4 ephemeron=3:1", "WV-KS"},
}

// Everything switches every feature on.
func Everything() Features {
	return Features{
		Hints: object.AllHints, LateHints: true, FalseKeystones: true, Pragmas: object.Local<<1 - 1,
		Collects: true, Finalizes: true, Finalizers: true, Resource: true,
		Queued: true, Weak: true, Pins: true, Threads: 3,
	}
}

// A Program is a text trace, and what is true of it. It leaves every scope that it enters.
type Program struct {
	// Header has the lines before the first event, and Events one line for each event, after one that names its thread if that changes.
	Header, Events []string
	// Objects are in birth order. The ID of Objects[i] in the text is i+1.
	Objects      []Object
	LiveBytesMax object.Bytes
	// Severed counts the references that finalize events set to null.
	Severed int
}

// An Object is the life of one object. Events are numbered from 1, and 0 is never.
type Object struct {
	Class      string
	Size       object.Bytes
	Slots      int
	Born, Died int64
	// BornWith are its hints at birth, and Hints those at the end.
	BornWith, Hints object.Hints
	// Doomed says that a finalize event took it.
	Doomed bool
	// Withdrawn is the event that made its keystone claim false.
	Withdrawn int64
}

// Text returns the trace. More lines can be added to its end.
func (p *Program) Text() string { return strings.Join(slices.Concat(p.Header, p.Events), "\n") + "\n" }

type generator struct {
	Features
	*rand.Rand
	program   Program
	heap      twin
	scopes    []object.Pragma // what is in force, outermost first
	liveBytes object.Bytes
	// thread is the one that runs, and named the one of the latest event. others holds the scopes of the rest.
	thread, named int
	others        [][]object.Pragma
	open          int // scopes, in all threads
}

const roots = 6

// Generate returns the program for a seed.
func Generate(seed uint64, f Features) *Program {
	f.Events, f.Live, f.MaxSize = cmp.Or(f.Events, 300), cmp.Or(f.Live, 40), cmp.Or(f.MaxSize, 128)
	g := &generator{Features: f, Rand: rand.New(rand.NewPCG(seed, 0)), heap: twin{roots: make([]int, roots)}, scopes: []object.Pragma{0}}
	file := "class File size=32 slots=1"
	if f.Finalizers {
		file += " finalizer=1us"
	}
	if g.program.Header = []string{"gcsim-trace 1"}; f.Queued || f.Weak || f.Pins || f.Threads > 0 {
		g.program.Header = []string{"gcsim-trace 2"}
	}
	if f.Queued {
		file += " finalization=queued"
	}
	for _, c := range weakClasses {
		if f.Weak {
			g.program.Header = append(g.program.Header, fmt.Sprintf("class %s size=32 %s", c.name, c.options))
		}
	}
	for range max(f.Threads, 1) {
		g.others = append(g.others, []object.Pragma{0})
	}
	if f.Resource {
		g.program.Header, file = append(g.program.Header, fmt.Sprint("resource handle ", f.Events)), file+" holds=handle"
	}
	g.program.Header = append(g.program.Header, "class Node size=24 slots=2", file)
	for len(g.program.Events)+g.open < f.Events {
		g.step()
	}
	for thread := range g.others {
		for g.switchTo(thread); len(g.scopes) > 1; {
			g.leave()
		}
	}
	return &g.program
}

func (g *generator) switchTo(thread int) {
	g.others[g.thread] = g.scopes
	g.thread, g.scopes = thread, g.others[thread]
}

// rare makes an event that needs version 2 of the format, now and then, and reports whether it tried.
func (g *generator) rare() bool {
	switch n := g.IntN(100); {
	case n < 6 && g.Pins:
		g.pin()
	case n == 6 && g.Weak && g.Collects:
		g.say("collect %d keep-soft", g.IntN(4))
	case n >= 90 && g.Weak:
		g.chain()
	case n < 7 || n > 25 || g.Threads == 0:
		return false
	case n == 7:
		g.say("touch %d", g.object())
	case n == 8:
		g.say("loads %d", g.IntN(1000))
	case n == 9:
		g.say("work %dns no-safepoint", g.IntN(50_000))
	case n == 10 && g.IntN(4) == 0:
		g.say("%s", []string{"sync", "epoch"}[g.IntN(2)])
	case n < 13:
		g.enter(fmt.Sprintf(" at=%dns", g.IntN(500*len(g.program.Events))))
	default:
		g.switchTo(g.IntN(g.Threads))
	}
	return true
}

func (g *generator) pin() {
	if c := g.heap.find(g.object()); c.pins > 0 && g.IntN(4) > 0 {
		c.pins--
		g.say("unpin %d", c.number)
	} else if g.IntN(2) == 0 {
		c.pins++
		g.say("pin %d", c.number)
	}
}

// chain fills an ephemeron, as chance alone seldom would. Its key is another's value if there is one, so that chains and rings form.
func (g *generator) chain() {
	var holders, values []int
	for _, c := range g.heap.live {
		if _, value := c.ephemeron(); value != 0 {
			values = append(values, value)
		}
		if strings.Contains(c.kinds, "K") {
			holders = append(holders, c.number)
		}
	}
	if len(holders) == 0 {
		return
	}
	c := g.heap.find(holders[g.IntN(len(holders))])
	values = append(values, g.object())
	if key, _ := c.ephemeron(); key == 0 || g.IntN(4) == 0 {
		g.setAt(place{c.number, strings.IndexByte(c.kinds, 'K')}, values[g.IntN(len(values))])
	} else if len(g.heap.live) < g.Live {
		g.allocateAt(place{c.number, strings.IndexByte(c.kinds, 'V')})
	}
}

func (g *generator) step() {
	if (g.Weak || g.Pins || g.Threads > 0) && len(g.heap.live) > 0 && g.rare() {
		return
	}
	switch n := g.IntN(100); {
	case n < 35 && len(g.heap.live) < g.Live || len(g.heap.live) == 0:
		g.allocate()
	case n < 70:
		g.set(g.object())
	case n < 80:
		g.set(0)
	case n < 84:
		g.say("get %v", g.place())
	case n < 86:
		g.say("work %dns", g.IntN(5000))
	case n < 89 && g.LateHints:
		g.hint()
	case n >= 89 && n < 92 && g.Pragmas != 0:
		g.enter("")
	case n >= 92 && n < 96 && len(g.scopes) > 1:
		g.leave()
	case n == 96 && g.Collects:
		g.say("collect %d", g.IntN(4))
	case n == 97 && g.Collects:
		g.say("collect generation=%d", g.IntN(3))
	case n >= 98 && g.Finalizes:
		g.finalize()
	}
}

func (p place) String() string {
	if p.holder == 0 {
		return fmt.Sprint("r", p.slot)
	}
	return fmt.Sprintf("%d.%d", p.holder, p.slot)
}

func (g *generator) object() int { return g.heap.live[g.IntN(len(g.heap.live))].number }

// place favours empty slots, or graphs would stay small.
func (g *generator) place() place {
	for tries := g.IntN(8); tries > 0 && len(g.heap.live) > 0; tries-- {
		if c := g.heap.find(g.object()); len(c.slots) > 0 {
			if slot := g.IntN(len(c.slots)); c.slots[slot] == 0 || tries == 1 {
				return place{c.number, slot}
			}
		}
	}
	return place{0, g.IntN(roots)}
}

// some picks from a set. Immortals are rare, or they would soon be all there is.
func (g *generator) some(from object.Hints, oneIn int) (h object.Hints) {
	for bit := object.Timely; bit <= object.Keystone; bit <<= 1 {
		odds := oneIn
		if bit == object.Immortal {
			odds *= 1 + g.Events/g.Live
		}
		if g.IntN(odds) == 0 {
			h |= bit
		}
	}
	return (h & from).Resolve()
}

func (g *generator) say(format string, args ...any) {
	if g.named != g.thread {
		g.named, format = g.thread, "thread "+threadName(g.thread)+"\n"+format
	}
	g.program.Events = append(g.program.Events, fmt.Sprintf(format, args...))
}

func threadName(n int) string {
	if n == 0 {
		return "main"
	}
	return fmt.Sprint("worker", n)
}

// try makes an event of a change to the heap, unless it makes a claim false that may not be.
func (g *generator) try(line string, born *Object, change func(*twin, *outcome)) {
	heap, out := g.heap.clone(), outcome{}
	change(&heap, &out)
	if heap.settle(&out); len(out.withdrawn) > 0 && !g.FalseKeystones {
		return
	}
	g.heap = heap
	g.say("%s", line)
	p, event := &g.program, int64(len(g.program.Events))
	if born != nil {
		born.Born, born.Hints, g.liveBytes = event, born.BornWith, g.liveBytes+born.Size
		p.Objects, p.LiveBytesMax = append(p.Objects, *born), max(p.LiveBytesMax, g.liveBytes)
	}
	for _, c := range heap.live {
		p.Objects[c.number-1].Hints = c.hints
	}
	for _, n := range out.dead {
		o := &p.Objects[n-1]
		o.Died, o.Doomed, g.liveBytes = event, slices.Contains(out.doomed, n), g.liveBytes-o.Size
	}
	for _, n := range out.withdrawn {
		p.Objects[n-1].Withdrawn = event
	}
	p.Severed += out.severed
}

func (g *generator) allocate() { g.allocateAt(place{slot: -1}) }

// allocateAt picks a place itself if the slot is negative.
func (g *generator) allocateAt(into place) {
	o := Object{Class: "Node", Size: object.Bytes(g.Int64N(int64(g.MaxSize) + 1)), Slots: g.IntN(4)}
	if g.IntN(5) == 0 {
		o.Class = "File"
	}
	if g.IntN(30) == 0 {
		o.Slots = g.IntN(40)
	}
	var kinds string
	if g.Weak && g.IntN(3) == 0 {
		c := weakClasses[g.IntN(len(weakClasses))]
		o.Class, o.Slots, kinds = c.name, max(o.Slots, len(c.kinds)), c.kinds
	}
	if into.slot < 0 {
		into = g.place()
	}
	number, own := len(g.program.Objects)+1, g.some(g.Hints, 6)
	o.BornWith = (own | g.scopes[len(g.scopes)-1].Hints()).Resolve()
	line := fmt.Sprintf("new %d %s %v size=%d slots=%d site=s%d", number, o.Class, into, o.Size, o.Slots, g.IntN(3))
	if own != 0 {
		line += " hints=" + own.String()
	}
	g.try(line, &o, func(t *twin, _ *outcome) {
		t.live = append(t.live, cell{number: number, slots: make([]int, o.Slots), hints: o.BornWith, kinds: kinds})
		t.set(into, number)
	})
}

func (g *generator) set(number int) { g.setAt(g.place(), number) }

func (g *generator) setAt(into place, number int) {
	value := "null"
	if number != 0 {
		value = fmt.Sprint(number)
	}
	g.try(fmt.Sprint("set ", into.String()+" "+value), nil, func(t *twin, _ *outcome) { t.set(into, number) })
}

func (g *generator) hint() {
	if number, hints := g.object(), g.some(g.Hints, 2); hints != 0 {
		g.try(fmt.Sprintf("hint %d %v", number, hints), nil, func(t *twin, _ *outcome) {
			t.find(number).hints = (t.find(number).hints | hints).Resolve()
		})
	}
}

func (g *generator) finalize() {
	number, recursive := g.object(), g.IntN(3) == 0
	line := fmt.Sprint("finalize ", number)
	if recursive {
		line += " recursive"
	}
	g.try(line, nil, func(t *twin, out *outcome) { t.finalize(number, recursive, out) })
}

func (g *generator) enter(at string) {
	others := object.Pragma(g.Uint32()) &^ object.Pragma(object.AllHints)
	on := (object.Pragma(g.some(object.AllHints, 5)) | others) & g.Pragmas
	p := object.Pragmas{On: on, Off: object.Pragma(g.Uint32()) & g.Pragmas &^ on}
	g.say("%s", strings.Join(append([]string{"enter", fmt.Sprint("scope", g.IntN(3), at)}, p.Names()...), " "))
	g.open++
	g.scopes = append(g.scopes, p.Within(g.scopes[len(g.scopes)-1]))
}

func (g *generator) leave() {
	g.say("leave")
	g.open--
	g.scopes = g.scopes[:len(g.scopes)-1]
}
