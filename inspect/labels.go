package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Locate returns the event that a user means by a number, a label (where it
// first comes), "start" or "end". It reads a trace only as far as it must.
func Locate(ctx context.Context, t *trace.Trace, place string) (int64, error) {
	return locate(t, place, func() ([]Label, error) { return readLabels(ctx, t, place) })
}

// Locate is the function Locate, for the run's trace.
func (in *Inspector) Locate(ctx context.Context, place string) (int64, error) {
	if in.labels == nil {
		return Locate(ctx, in.trace, place)
	}
	return locate(in.trace, place, func() ([]Label, error) { return in.labels, nil })
}

func locate(t *trace.Trace, place string, read func() ([]Label, error)) (int64, error) {
	if event, err := object.ParseCount(place); err == nil && event > t.Events {
		return 0, noEvent(t, event)
	} else if err == nil {
		return event, nil
	}
	event, isEnd := map[string]int64{"start": 0, "end": t.Events}[lower(place)]
	if isEnd && !slices.Contains(t.Names, place) {
		return event, nil
	}
	labels, err := read()
	if err != nil {
		return 0, err
	}
	label, err := findLabel(labels, place)
	if err != nil && isEnd { // the name was a scope's
		return event, nil
	}
	return label.First, err
}

func noEvent(t *trace.Trace, event int64) error {
	return fmt.Errorf("there is no event %d: the trace has %d", event, t.Events)
}

// A Label is a named point that a trace passes once or more.
type Label struct {
	Name  string `json:"label"`
	Count int64  `json:"count"`
	First int64  `json:"first_event"`
	Last  int64  `json:"last_event"`
}

// Labels lists the labels of the whole trace, in the order in which they first come.
func (in *Inspector) Labels(ctx context.Context) (_ []Label, err error) {
	if in.labels == nil {
		in.labels, err = readLabels(ctx, in.trace)
	}
	return in.labels, err
}

var errFound = errors.New("found")

// readLabels lists a trace's labels, up to the first that is one of those wanted.
func readLabels(ctx context.Context, t *trace.Trace, wanted ...string) ([]Label, error) {
	labels, index, event := []Label{}, map[uint32]int{}, int64(0)
	if len(t.Names) == 0 {
		return labels, nil
	}
	advance, end := watch(ctx, "looking for labels", t)
	defer end()
	err := t.Each(ctx, func(batch []trace.Event) error {
		advance(event)
		for i := range batch {
			e := &batch[i]
			if e.Op.IsEvent() {
				event++
			}
			if e.Op != trace.OpLabel {
				continue
			}
			if _, seen := index[e.Index]; !seen {
				index[e.Index], labels = len(labels), append(labels, Label{Name: t.Names[e.Index], First: event})
			}
			l := &labels[index[e.Index]]
			if l.Count, l.Last = l.Count+1, event; slices.Contains(wanted, l.Name) {
				return errFound
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errFound) {
		return nil, err
	}
	return labels, nil
}

func (in *Inspector) label(ctx context.Context, name string) (Label, error) {
	labels, err := in.Labels(ctx)
	if err != nil {
		return Label{}, err
	}
	return findLabel(labels, name)
}

func findLabel(labels []Label, name string) (Label, error) {
	var names []string
	for _, l := range labels {
		if names = append(names, l.Name); l.Name == name {
			return l, nil
		}
	}
	if names == nil {
		return Label{}, fmt.Errorf("%q is not an event's number, and the trace has no labels", name)
	}
	return Label{}, input.Unknown("label", name, names)
}
