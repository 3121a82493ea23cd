package trace

import (
	"fmt"

	"github.com/gcsim-project/gcsim/input"
)

// phases checks that a program reaches the label that it is measured from.
type phases struct {
	labelled []bool // by name
	fromPos  input.Position
}

// Label names this point of the trace.
func (b *Builder) Label(name string) {
	if b.begin() {
		n := b.name(name)
		b.emit(Event{Op: OpLabel, Index: n})
		b.labelled = extend(b.labelled, int(n)+1)
		b.labelled[n] = true
	}
}

// MeasureFrom says that the program has warmed up at a label, which may come
// before or after this call. Finish fails if it never does.
func (b *Builder) MeasureFrom(label string) { b.ledger.From, b.fromPos = label, b.Pos }

// EndSnapshot says that the events so far only rebuilt an imported heap.
func (b *Builder) EndSnapshot() { b.ledger.SnapshotEvents = b.Events() }

func (b *Builder) checkFrom() error {
	from := b.ledger.From
	if from == "" {
		return nil
	}
	var labels []string
	for n, labelled := range b.labelled {
		if name := b.tables.Names[n]; labelled && name == from {
			return nil
		} else if labelled {
			labels = append(labels, name)
		}
	}
	err := fmt.Errorf("cannot measure from %q: the program passes no label at all", from)
	if labels != nil {
		err = fmt.Errorf("cannot measure from a label that the program never passes: %w", input.Unknown("label", from, labels))
	}
	if b.fromPos == (input.Position{}) {
		return err
	}
	return &input.Error{Position: b.fromPos, Err: err}
}
