package trace

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// A remark declares what only a converted trace needs. It looks like a
// comment, so a simple reader of the format can skip it.
const remarkPrefix = "#gcsim: "

var remarks = []statement{
	{"root", "NAME", 1, 1, (*textReader).root},
	{"made-up-roots", "", 0, 0, (*textReader).madeUpRoots},
	{"note", "SENTENCE", 1, many, (*textReader).note},
	{"code", "size=BYTES capacity=BYTES", 1, many, (*textReader).code},
	{"from", "LABEL", 1, 1, (*textReader).from},
	{"runtime", "jvm|go", 1, 1, (*textReader).runtime},
	{"end-of-snapshot", "", 0, 0, (*textReader).endSnapshot},
}

var classKeys = append([]string{"size", "slots", "hints", "finalizer", "finalization", "holds"}, object.LayoutKeys...)

func (t *textReader) class(args [][]byte) error {
	c, sized := object.Class{Name: string(args[0])}, false
	err := eachOption(args[1:], classKeys, func(key string, value []byte) (err error) {
		switch key {
		case "size":
			c.Size, err = object.ParseBytes(string(value))
			sized = true
		case "slots":
			c.Slots, err = slotCount(value)
		case "hints":
			c.Hints, err = parseHints(words(value))
		case "finalizer":
			c.Finalizer, err = object.ParseNanos(string(value))
			c.HasFinalizer = true
		case "finalization":
			if c.Queued = is(value, "queued"); !c.Queued && !is(value, "immediate") {
				err = input.Unknown("value", string(value), []string{"immediate", "queued"})
			}
		case "holds":
			c.Holds, err = t.holds(string(value))
		default:
			c.Layout, err = c.Layout.Parse(key, string(value))
		}
		return err
	})
	if err == nil {
		t.b.Class(c)
		t.sized = append(t.sized, sized)
	}
	return err
}

func (t *textReader) holds(list string) (holds []object.Hold, err error) {
	for item := range strings.SplitSeq(list, ",") {
		h := object.Hold{Resource: strings.TrimSpace(item), Units: 1}
		if _, whole := t.b.resourceIDs[h.Resource]; !whole {
			if colon := strings.LastIndexByte(h.Resource, ':'); colon >= 0 {
				if h.Units, err = object.ParseCount(h.Resource[colon+1:]); err != nil {
					return nil, err
				}
				h.Resource = h.Resource[:colon]
			}
		}
		holds = append(holds, h)
	}
	return holds, nil
}

func (t *textReader) resource(args [][]byte) error {
	units, err := object.ParseCount(string(args[1]))
	if err != nil {
		return err
	}
	r := object.Resource{Name: string(args[0]), Units: units}
	err = eachOption(args[2:], []string{"on-empty"}, func(_ string, value []byte) error {
		if r.Deadlocks = is(value, "deadlock"); r.Deadlocks || is(value, "collect") {
			return nil
		}
		return input.Unknown("value", string(value), []string{"collect", "deadlock"})
	})
	if err == nil {
		t.b.Resource(r)
	}
	return err
}

func (t *textReader) root(args [][]byte) error {
	if !isRootName(string(args[0])) {
		return fmt.Errorf("%.80q cannot name a root: it must start with a letter, and not be null", args[0])
	}
	t.b.Root(string(args[0]))
	return nil
}

func (t *textReader) madeUpRoots([][]byte) error {
	t.b.MadeUpRoots()
	return nil
}

func (t *textReader) from(args [][]byte) error {
	t.b.MeasureFrom(string(args[0]))
	return nil
}

func (t *textReader) runtime(args [][]byte) error {
	t.b.SetRuntime(Runtime(strings.ToLower(string(args[0]))))
	return nil
}

func (t *textReader) endSnapshot([][]byte) error {
	t.b.EndSnapshot()
	return nil
}

func (t *textReader) note(args [][]byte) error {
	t.b.Note(joined(args))
	return nil
}

func (t *textReader) code(args [][]byte) error {
	sizes := map[string]object.Bytes{}
	err := eachOption(args, []string{"size", "capacity"}, func(key string, value []byte) (err error) {
		sizes[key], err = object.ParseBytes(string(value))
		return err
	})
	t.b.SetCode(sizes["size"], sizes["capacity"])
	return err
}
