package trace_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const start = "gcsim-trace 1\nclass N size=16 slots=2\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(t testing.TB, text string, opts trace.Options) *trace.Trace {
	t.Helper()
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "t.txt", opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

func refusal(t testing.TB, text string) string {
	t.Helper()
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "t.txt", trace.Options{})
	if err == nil {
		tr.Close()
		return "no error"
	}
	return err.Error()
}

func written(write func(io.Writer) error) string {
	var out bytes.Buffer
	return must(&out, write(&out)).String()
}

func replay(tr *trace.Trace, visit func(*trace.Event)) error {
	return tr.Each(context.Background(), func(batch []trace.Event) error {
		for i := range batch {
			visit(&batch[i])
		}
		return nil
	})
}

// lives reads a trace's records back into the twin's terms, and checks their order.
func lives(t testing.TB, tr *trace.Trace) (objects []tracetest.Object, severed int) {
	t.Helper()
	births := make([]int, tr.IDs)
	var event int64
	var last trace.Op
	err := replay(tr, func(e *trace.Event) {
		if e.Op.IsEvent() {
			event++
		} else if last == trace.OpWithdraw && e.Op != last || last == trace.OpDeath && e.Op != last && e.Op != trace.OpWithdraw && e.Op != trace.OpThread {
			t.Errorf("event %d: record %d comes after record %d", event, e.Op, last)
		}
		switch last = e.Op; e.Op {
		case trace.OpNew:
			births[e.Object] = len(objects)
			objects = append(objects, tracetest.Object{
				Class: tr.Classes[tr.Sites[e.Index].Class].Name, Size: object.Bytes(e.Amount), Slots: int(e.Slots),
				Born: event, BornWith: e.Hints, Hints: e.Hints,
			})
		case trace.OpHint:
			o := &objects[births[e.Object]]
			o.Hints = (o.Hints | e.Hints).Resolve()
		case trace.OpDeath:
			objects[births[e.Object]].Died = event
		case trace.OpDoom:
			objects[births[e.Object]].Doomed = true
		case trace.OpWithdraw:
			objects[births[e.Object]].Withdrawn = event + 1
		case trace.OpSever:
			severed++
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return objects, severed
}
