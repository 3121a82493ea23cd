package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A word declares one command, for parsing and for help.
type word struct {
	name, args, help string
	aliases          []string
	least, most      int  // arguments
	acts             bool // it takes simulated time
	do               func(s *Shell, ctx context.Context, args []string) (answer, error)
}

const many = -1

func (w word) usage() string { return strings.TrimSpace(w.name + " " + w.args) }

// plain makes a command of a question that takes nothing and cannot fail.
func plain(ask func(*Shell) answer) func(*Shell, context.Context, []string) (answer, error) {
	return func(s *Shell, _ context.Context, _ []string) (answer, error) { return ask(s), nil }
}

func words() []word {
	return []word{
		{name: "room", help: "total, used and free bytes of each space", do: plain(func(s *Shell) answer { return s.Room() })},
		{name: "heap-stats", args: "[limit=N]", most: 1, help: "count and bytes of each class", do: (*Shell).heapStats},
		{name: "instances", args: "[FILTER...]", most: many, help: "the objects that pass every filter", do: (*Shell).instances},
		{name: "each-object", args: "[limit=N]", most: many, help: "every object, in address order", do: (*Shell).instances},
		{name: "roots", args: "[limit=N]", most: 1, help: "the roots that hold an object", do: (*Shell).roots},
		{name: "show", args: "OBJECT [limit=N]", least: 1, most: 2, help: "an object, and what it refers to", do: (*Shell).show},
		{name: "address", args: "OBJECT", least: 1, most: 1, help: "where it is now", do: (*Shell).address},
		{name: "size", args: "OBJECT", least: 1, most: 1, help: "its bytes; 0 for null", do: (*Shell).size},
		{name: "references", args: "OBJECT [limit=N]", least: 1, most: 2, help: "what refers to it", do: (*Shell).references},
		{name: "path", args: "OBJECT [limit=N]", least: 1, most: 2, help: "a shortest path from a root to it", do: (*Shell).path},
		{name: "retained", args: "[OBJECT] [limit=N]", most: 2, help: "what it, or else the roots, alone keep alive", do: (*Shell).retained},
		{name: "finalize", args: "OBJECT [recursive]", least: 1, most: 2, help: "what that call would finalize", do: (*Shell).finalize},
		{name: "type", help: "the collector's name", do: plain(func(s *Shell) answer { return typeAnswer{s.Type()} })},
		{name: "generations", help: "how many it has", do: plain(func(s *Shell) answer { return generationsAnswer{s.Generations()} })},
		{name: "gc-time", help: "GC time so far", do: plain(func(s *Shell) answer { return gcTimeAnswer{s.GCTime()} })},
		{name: "metrics", args: "[NAME...]", most: many, help: "the run's metrics so far", do: (*Shell).metrics},
		{name: "where", help: "how far the run has come", do: plain(func(s *Shell) answer { return s.Position() })},
		{name: "labels", help: "the trace's labels", do: (*Shell).listLabels},
		{name: "step", aliases: []string{"next"}, args: "[N|label [NAME]|collection]", most: 2, acts: true,
			help: "go on: one event, N, or to the next such", do: (*Shell).step},
		{name: "goto", args: "PLACE", least: 1, most: 1, acts: true, help: "go on, or back", do: (*Shell).goTo},
		{name: "time", args: "[[PLACE] PLACE|COMMAND]", most: many, help: "run and GC time over a stretch", do: (*Shell).time},
		{name: "gc", args: "[N]", most: 1, acts: true, help: "collect generations 0 to N, or all", do: (*Shell).gc},
		{name: "collect", args: "[DEPTH|generation=N]", most: 1, acts: true, help: "collect, as the program's call does", do: (*Shell).call},
		{name: "request", args: "COLLECTOR key=value...", least: 2, most: many, help: "change the collector's options", do: (*Shell).request},
		{name: "begin-scan", acts: true, help: "tenure everything; switch collection off", do: (*Shell).beginScan},
		{name: "next-object", help: "the scan's next object", do: (*Shell).nextObject},
		{name: "end-scan", help: "switch collection on", do: (*Shell).endScan},
		{name: "help", aliases: []string{"?"}, args: "[COMMAND]", most: 1, help: "this list", do: (*Shell).help},
		{name: "quit", aliases: []string{"exit"}, help: "leave", do: func(*Shell, context.Context, []string) (answer, error) { return nil, io.EOF }},
	}
}

// limit takes limit=N out of a command's arguments.
func (s *Shell) limit(args []string) (rows int, rest []string, err error) {
	rows = s.Rows
	for _, arg := range args {
		text, ok := strings.CutPrefix(lower(arg), "limit=")
		if !ok {
			rest = append(rest, arg)
		} else if text == "all" {
			rows = 0
		} else if n, err := object.ParseCount(text); err == nil && n > 0 {
			rows = int(min(n, math.MaxInt32))
		} else {
			return 0, nil, fmt.Errorf("%s: a limit is a number from 1, or all", arg)
		}
	}
	if rows == 0 {
		rows = math.MaxInt
	}
	return rows, rest, nil
}

// shorten cuts a list to the limit that args give, which may hold nothing else.
func shorten[T any](s *Shell, list *[]T, args []string) (cut, error) {
	rows, rest, err := s.limit(args)
	if err == nil && rest != nil {
		err = fmt.Errorf("%q is not limit=N", rest[0])
	}
	left := max(len(*list)-rows, 0)
	*list = (*list)[:len(*list)-left]
	return cut{left}, err
}

func (s *Shell) heapStats(_ context.Context, args []string) (_ answer, err error) {
	a := statsAnswer{HeapStats: s.HeapStats()}
	a.cut, err = shorten(s, &a.Classes, args)
	return a, err
}

func (s *Shell) roots(_ context.Context, args []string) (_ answer, err error) {
	a := rootsAnswer{Roots: s.Roots()}
	a.cut, err = shorten(s, &a.Roots, args)
	return a, err
}

func (s *Shell) instances(_ context.Context, args []string) (answer, error) {
	rows, terms, err := s.limit(args)
	if err != nil {
		return nil, err
	}
	test, err := s.Filter(terms...)
	if err != nil {
		return nil, err
	}
	found := s.passing(test)
	a := instancesAnswer{Instances: make([]Object, min(len(found), rows)), cut: cut{max(len(found)-rows, 0)}}
	for i, r := range found {
		if a.add(s.replay.Heap().Object(r).Size); i < rows {
			a.Instances[i] = s.object(r)
		}
	}
	return a, nil
}

func (s *Shell) show(_ context.Context, args []string) (answer, error) {
	r, err := s.resolveObject(args[0])
	if err != nil {
		return nil, err
	}
	referents, err := s.Referents(args[0])
	if err != nil {
		return nil, err
	}
	a := showAnswer{Object: s.object(r), Referents: []Holding{}}
	for slot, o := range referents {
		if o.Number != 0 {
			a.Referents = append(a.Referents, s.holding(s.target(r, slot), heap.Slot{Holder: r, Index: uint32(slot)}))
		}
	}
	a.cut, err = shorten(s, &a.Referents, args[1:])
	return a, err
}

func (s *Shell) address(_ context.Context, args []string) (answer, error) {
	o, err := s.Find(args[0])
	return addressAnswer{o.Address}, err
}

func (s *Shell) size(_ context.Context, args []string) (answer, error) {
	o, err := s.Find(args[0])
	return sizeAnswer{o.Size}, err
}

func (s *Shell) references(_ context.Context, args []string) (_ answer, err error) {
	var a referencesAnswer
	if a.Referrers, err = s.References(args[0]); err == nil {
		a.cut, err = shorten(s, &a.Holders, args[1:])
	}
	return a, err
}

func (s *Shell) path(_ context.Context, args []string) (_ answer, err error) {
	var a pathAnswer
	if a.Path, err = s.Path(args[0]); err == nil {
		a.cut, err = shorten(s, &a.Through, args[1:])
	}
	return a, err
}

func (s *Shell) finalize(_ context.Context, args []string) (answer, error) {
	if len(args) == 2 && lower(args[1]) != "recursive" {
		return nil, input.Unknown("option", args[1], []string{"recursive"})
	}
	taken, err := s.Finalizing(args[0], len(args) == 2)
	return finalizeAnswer{taken}, err
}

func (s *Shell) metrics(_ context.Context, names []string) (answer, error) {
	all := s.Result().Metrics
	if len(names) == 0 {
		return metricsAnswer(all), nil
	}
	chosen := metricsAnswer{}
	for _, name := range names {
		if _, ok := all[name]; !ok {
			return nil, input.Unknown("metric", name, slices.Sorted(maps.Keys(all)))
		}
		chosen[name] = all[name]
	}
	return chosen, nil
}

func (s *Shell) listLabels(ctx context.Context, _ []string) (answer, error) {
	labels, err := s.Labels(ctx)
	return labelsAnswer{labels}, err
}

func (s *Shell) step(ctx context.Context, args []string) (answer, error) {
	stop, err := s.stop(ctx, args)
	if err == nil {
		err = s.Advance(ctx, stop)
	}
	return s.Position(), err
}

func (s *Shell) stop(ctx context.Context, args []string) (sim.Stop, error) {
	what, now := "event", s.replay.Event()
	if len(args) > 0 {
		what = lower(args[0])
	}
	n, notCount := object.ParseCount(what)
	switch {
	case len(args) == 2 && what == "label":
		l, err := s.label(ctx, args[1])
		if err == nil && l.Last <= now {
			err = fmt.Errorf("the label %s does not come again; goto %[1]s goes back to it", l.Name)
		}
		return sim.Stop{Label: func(name string) bool { return name == l.Name }}, err
	case len(args) == 2:
		return sim.Stop{}, fmt.Errorf("step %s cannot take %q", args[0], args[1])
	case what == "label":
		return sim.Stop{Label: func(string) bool { return true }}, nil
	case what == "collection":
		return sim.Stop{Collection: true}, nil
	case what == "event":
		return sim.Stop{Event: now + 1}, nil
	case notCount != nil || n == 0:
		return sim.Stop{}, fmt.Errorf("%w; a number of events, from 1, will also do", input.Unknown("step", args[0], []string{"event", "label", "collection"}))
	}
	return sim.Stop{Event: now + min(n, s.trace.Events+1)}, nil
}

func (s *Shell) goTo(ctx context.Context, args []string) (answer, error) {
	event, err := s.Locate(ctx, args[0])
	if err == nil {
		err = s.Seek(ctx, event)
	}
	return s.Position(), err
}

func (s *Shell) time(ctx context.Context, args []string) (answer, error) {
	if len(args) == 0 {
		return s.Elapsed(), nil
	}
	if w, _ := find(args[0]); !w.acts || w.name == "goto" {
		return s.timeStretch(ctx, slices.DeleteFunc(args, func(arg string) bool { return lower(arg) == w.name && w.acts }))
	}
	w, err := lookUp(args)
	if err != nil {
		return nil, err
	}
	return s.Time(func() error {
		_, err := w.do(s, ctx, args[1:])
		return err
	})
}

// timeStretch times the run from one place, or from here, to another.
func (s *Shell) timeStretch(ctx context.Context, places []string) (answer, error) {
	if len(places) == 0 || len(places) > 2 {
		return nil, errors.New("time takes one place or two, or a command such as step or gc")
	}
	events := []int64{s.replay.Event()}
	for _, place := range places {
		event, err := s.Locate(ctx, place)
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	from, to := events[len(events)-2], events[len(events)-1]
	if to < from {
		return nil, fmt.Errorf("the stretch from event %d to %d goes backwards; write time FROM TO", from, to)
	}
	if err := s.Seek(ctx, from); err != nil {
		return nil, err
	}
	return s.Time(func() error { return s.Seek(ctx, to) })
}

func (s *Shell) gc(_ context.Context, args []string) (answer, error) {
	return s.collectBy(s.GC, math.MaxInt64, args)
}

func (s *Shell) call(_ context.Context, args []string) (answer, error) {
	if n, ok := strings.CutPrefix(lower(strings.Join(args, "")), "generation="); ok {
		return s.collectBy(s.GC, 0, []string{n})
	}
	return s.collectBy(s.Collect, 1, args)
}

func (s *Shell) collectBy(collect func(int64) (object.Bytes, error), n int64, args []string) (_ answer, err error) {
	if len(args) > 0 {
		if n, err = object.ParseCount(args[0]); err != nil {
			return nil, err
		}
	}
	freed, err := collect(n)
	return s.freed(freed), err
}

func (s *Shell) freed(bytes object.Bytes) freedAnswer {
	held := s.replay.Runtime().Pragmas & (object.NoFinalization | object.Local)
	return freedAnswer{bytes, object.Pragmas{On: held}.Names()}
}

func (s *Shell) request(_ context.Context, args []string) (answer, error) {
	taken, err := s.Request(args[0], args[1:]...)
	return requestAnswer{taken, s.Type()}, err
}

func (s *Shell) beginScan(context.Context, []string) (answer, error) {
	freed, err := s.BeginScan()
	return scanAnswer{s.freed(freed), len(s.unseen)}, err
}

func (s *Shell) nextObject(context.Context, []string) (answer, error) {
	o, err := s.NextObject()
	return nextAnswer{o}, err
}

func (s *Shell) endScan(context.Context, []string) (answer, error) { return silence{}, s.EndScan() }

func (s *Shell) help(_ context.Context, args []string) (answer, error) {
	if len(args) == 0 {
		return helpAnswer{Help()}, nil
	}
	w, ok := find(args[0])
	if !ok {
		return nil, input.Unknown("command", args[0], Words())
	}
	return helpAnswer{describe(w)}, nil
}
