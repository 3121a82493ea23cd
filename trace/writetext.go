package trace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

// WriteText writes the trace in the format that ReadText reads. An object's ID there counts births from 1.
func (t *Trace) WriteText(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16)
	tw := &textWriter{t: t, births: make([]int64, t.IDs), roots: t.rootNames(), scopes: make([][]object.Pragma, max(len(t.Threads), 1))}
	tw.declare(out)
	err := t.Each(context.Background(), func(batch []Event) error {
		tw.buf = tw.buf[:0]
		for i := range batch {
			if batch[i].Op == OpThread {
				tw.thread = batch[i].Index
				tw.text("thread ", quote(t.Threads[tw.thread]), "\n")
			} else if batch[i].Op.IsEvent() {
				tw.event(&batch[i])
				tw.buf = append(tw.buf, '\n')
				if tw.events++; tw.events == t.SnapshotEvents {
					tw.text(remarkPrefix, "end-of-snapshot\n")
				}
			}
		}
		_, err := out.Write(tw.buf)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

type textWriter struct {
	t              *Trace
	buf            []byte
	events, born   int64
	births         []int64           // by ID
	roots          []string          // as written
	classes, sites []string          // by site, as written
	scopes         [][]object.Pragma // what is in force in each open one, by thread
	thread         uint32
}

func (w *textWriter) pragma() object.Pragma {
	if open := w.scopes[w.thread]; len(open) > 0 {
		return open[len(open)-1]
	}
	return 0
}

// rootNames gives a name to each root that has none that the format allows.
func (t *Trace) rootNames() []string {
	taken := map[string]bool{}
	for _, name := range t.Tables.Roots {
		taken[name] = true
	}
	names := make([]string, len(t.Tables.Roots))
	for i, name := range t.Tables.Roots {
		if !isRootName(name) {
			for name = "r" + strconv.Itoa(i); taken[name]; {
				name += "_"
			}
		}
		names[i] = quote(name)
	}
	return names
}

func (w *textWriter) declare(out *bufio.Writer) {
	t := w.t
	fmt.Fprintln(out, TextMagic, t.version())
	if t.Runtime != "" {
		fmt.Fprintf(out, "%sruntime %s\n", remarkPrefix, t.Runtime)
	}
	for _, note := range t.Notes {
		fmt.Fprintf(out, "%snote %s\n", remarkPrefix, quote(note))
	}
	if t.MadeUpRoots {
		fmt.Fprintf(out, "%smade-up-roots\n", remarkPrefix)
	}
	if t.CodeBytes != 0 || t.CodeCapacity != 0 {
		fmt.Fprintf(out, "%scode size=%d capacity=%d\n", remarkPrefix, t.CodeBytes, t.CodeCapacity)
	}
	if t.From != "" {
		fmt.Fprintf(out, "%sfrom %s\n", remarkPrefix, quote(t.From))
	}
	for _, name := range w.roots {
		fmt.Fprintf(out, "%sroot %s\n", remarkPrefix, name)
	}
	for _, r := range t.Resources {
		fmt.Fprintf(out, "resource %s %d", quote(r.Name), r.Units)
		if r.Deadlocks {
			fmt.Fprint(out, " on-empty=deadlock")
		}
		fmt.Fprintln(out)
	}
	for i := range t.Classes {
		writeClass(out, &t.Classes[i])
	}
	for _, s := range t.Sites {
		option := ""
		if s.Name != "" {
			option = " site=" + quote(s.Name)
		}
		if s.Layout != nil {
			option += " " + s.Layout.String()
		}
		w.classes, w.sites = append(w.classes, quote(t.Classes[s.Class].Name)), append(w.sites, option)
	}
}

func writeClass(out *bufio.Writer, c *object.Class) {
	fmt.Fprintf(out, "class %s size=%d slots=%d", quote(c.Name), c.Size, c.Slots)
	if c.HasFinalizer {
		fmt.Fprint(out, " finalizer="+c.Finalizer.Exact())
	}
	if c.Queued {
		fmt.Fprint(out, " finalization=queued")
	}
	if len(c.Layout) > 0 {
		fmt.Fprint(out, " ", c.Layout)
	}
	var holds []string
	for _, h := range c.Holds {
		holds = append(holds, fmt.Sprintf("%s:%d", h.Resource, h.Units))
	}
	if holds != nil {
		fmt.Fprint(out, " holds="+quote(strings.Join(holds, ",")))
	}
	if c.Hints != 0 {
		fmt.Fprint(out, " hints="+c.Hints.Resolve().String())
	}
	fmt.Fprintln(out)
}

func (w *textWriter) text(parts ...string) {
	for _, s := range parts {
		w.buf = append(w.buf, s...)
	}
}

func (w *textWriter) number(before string, n int64) {
	w.buf = strconv.AppendInt(append(w.buf, before...), n, 10)
}

func (w *textWriter) place(before string, p Place) {
	if p.Holder == 0 {
		w.text(before, w.roots[p.Slot])
		return
	}
	w.number(before, w.births[p.Holder])
	w.number(".", int64(p.Slot))
}

func (w *textWriter) event(e *Event) {
	switch e.Op {
	case OpNew:
		w.birth(e)
	case OpSet:
		if w.place("set ", e.Place); e.Object == 0 {
			w.text(" null")
		} else {
			w.number(" ", w.births[e.Object])
		}
	case OpGet:
		w.place("get ", e.Place)
	case OpHint:
		w.number("hint ", w.births[e.Object])
		w.text(" ", cmp.Or(e.Hints.String(), noHints))
	case OpEnter, OpArrive:
		if w.text("enter ", quote(w.t.Names[e.Index])); e.Op == OpArrive {
			w.text(" at=", object.Nanos(e.Amount).Exact())
		}
		for _, name := range e.Pragmas().Names() {
			w.text(" ", name)
		}
		w.scopes[w.thread] = append(w.scopes[w.thread], e.Pragmas().Within(w.pragma()))
	case OpLeave:
		w.text("leave")
		pop(&w.scopes[w.thread])
	case OpWork:
		w.text("work ", object.Nanos(e.Amount).Exact())
	case OpSpin:
		w.text("work ", object.Nanos(e.Amount).Exact(), " ", noSafepoint)
	case OpEpoch:
		w.text("epoch")
	case OpSync:
		w.text("sync")
	case OpTouch:
		w.number("touch ", w.births[e.Object])
	case OpLoads:
		w.number("loads ", e.Amount)
	case OpPin:
		w.number("pin ", w.births[e.Object])
	case OpUnpin:
		w.number("unpin ", w.births[e.Object])
	case OpCollect:
		w.number("collect ", e.Amount)
	case OpCollectGently:
		w.number("collect ", e.Amount)
		w.text(" ", keepSoft)
	case OpCollectGeneration:
		w.number("collect generation=", e.Amount)
	case OpFinalize:
		if w.number("finalize ", w.births[e.Object]); e.Amount == 1 {
			w.text(" recursive")
		}
	case OpRequest:
		w.text("request ", quote(w.t.Requests[e.Index].Collector))
		for _, setting := range w.t.Requests[e.Index].Settings {
			w.text(" ", quote(setting))
		}
	case OpLabel:
		w.text("label ", quote(w.t.Names[e.Index]))
	}
}

func (w *textWriter) birth(e *Event) {
	w.born++
	w.number("new ", w.born)
	w.text(" ", w.classes[e.Index])
	w.place(" ", e.Place)
	w.births[e.Object] = w.born
	c := &w.t.Classes[w.t.Sites[e.Index].Class]
	if e.Amount != int64(c.Size) {
		w.number(" size=", e.Amount)
	}
	if e.Slots != c.Slots {
		w.number(" slots=", int64(e.Slots))
	}
	implied := c.Hints.Resolve() | w.pragma().Hints()
	change := object.Pragmas{On: object.Pragma(e.Hints &^ implied)}
	if (implied | e.Hints).Resolve() != e.Hints {
		change.Off = object.Pragma(implied &^ e.Hints)
	}
	if change != (object.Pragmas{}) {
		w.text(" hints=", strings.Join(change.Names(), ","))
	}
	w.text(w.sites[e.Index])
}
