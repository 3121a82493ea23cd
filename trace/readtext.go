package trace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/internal/lines"
)

// TextMagic is the first word of a text trace.
const TextMagic = "gcsim-trace"

var errNoHeader = fmt.Errorf("a text trace must start with the line \"%s %d\"", TextMagic, latestVersion)

// A statement is one kind of line.
type statement struct {
	word        string
	usage       string
	least, most int // fields after the word
	read        func(*textReader, [][]byte) error
}

const many = math.MaxInt

// The commonest come first.
var statements = []statement{
	{"set", "PLACE ID|null", 2, 2, (*textReader).set},
	{"new", "ID CLASS PLACE [size=BYTES] [slots=N] [hints=LIST] [site=NAME] [weak=LIST] [soft=LIST] [ephemeron=LIST]", 3, many, (*textReader).new},
	{"get", "PLACE", 1, 1, (*textReader).get},
	{"work", "TIME [no-safepoint]", 1, 3, (*textReader).work},
	{"enter", "NAME [at=TIME] [PRAGMA...]", 1, many, (*textReader).enter},
	{"leave", "", 0, 0, bare((*Builder).Leave)},
	{"thread", "NAME", 1, 1, (*textReader).thread},
	{"touch", "ID", 1, 1, onObject((*Builder).Touch)},
	{"loads", "N", 1, 1, (*textReader).loads},
	{"pin", "ID", 1, 1, onObject((*Builder).Pin)},
	{"unpin", "ID", 1, 1, onObject((*Builder).Unpin)},
	{"sync", "", 0, 0, bare((*Builder).Sync)},
	{"epoch", "", 0, 0, bare((*Builder).Epoch)},
	{"hint", "ID HINT...", 2, many, (*textReader).hint},
	{"collect", "[DEPTH] [keep-soft], or collect generation=N", 0, 2, (*textReader).collect},
	{"finalize", "ID [recursive]", 1, 2, (*textReader).finalize},
	{"request", "COLLECTOR KEY=VALUE...", 1, many, (*textReader).request},
	{"label", "NAME", 1, 1, (*textReader).label},
	{"class", "NAME size=BYTES [slots=N] [hints=LIST] [finalizer=TIME] [finalization=queued] [holds=RESOURCE[:UNITS]] [weak=LIST] [soft=LIST] [ephemeron=LIST]", 1, many, (*textReader).class},
	{"resource", "NAME UNITS [on-empty=collect|deadlock]", 2, 3, (*textReader).resource},
}

type textReader struct {
	b       *Builder
	objects *Directory
	version uint64 // 0 before the header
	fields  [][]byte
	sized   []bool // by class: it declares a size
	// Most allocations are at the site of the one before.
	lastClass, lastSite []byte
	classID             ClassID
	siteID              SiteID
	times               map[string]object.Nanos
}

// ReadText builds a trace from the text format. Errors start with name and a line.
func ReadText(ctx context.Context, r io.Reader, name string, opts Options) (*Trace, error) {
	opts.Context = ctx
	b := NewBuilder(opts)
	defer b.Close()
	b.Pos.File = name
	t := &textReader{b: b, objects: NewDirectory(b), times: map[string]object.Nanos{}}
	if err := lines.Each(ctx, r, &b.Pos, t.line); err != nil {
		return nil, err
	}
	if t.version == 0 {
		return nil, input.Position{File: name, Line: 1}.Errorf("the trace is empty: %w", errNoHeader)
	}
	return b.Finish()
}

func (t *textReader) line(line []byte) (err error) {
	known := statements
	if t.version > 0 && bytes.HasPrefix(line, []byte(remarkPrefix)) {
		known, line = remarks, line[len(remarkPrefix):]
	}
	if t.fields, err = splitFields(t.fields, line); len(t.fields) == 0 {
		return err
	}
	if t.version == 0 {
		return t.header(t.fields)
	}
	word, args := t.fields[0], t.fields[1:]
	for i := range known {
		s := &known[i]
		if !is(word, s.word) {
			continue
		}
		if len(args) < s.least || len(args) > s.most {
			return fmt.Errorf("wrong number of fields (write: %s)", strings.TrimSpace(s.word+" "+s.usage))
		}
		if err = s.read(t, args); t.b.err != nil {
			return t.b.err
		}
		if err == nil && t.version == 1 && t.b.ledger.Extended {
			return fmt.Errorf("this line needs version 2 of the format: change the first line to \"%s 2\"", TextMagic)
		}
		return err
	}
	var names []string
	for _, s := range known {
		names = append(names, s.word)
	}
	return input.Unknown("keyword", string(word), names)
}

func (t *textReader) header(fields [][]byte) error {
	if len(fields) != 2 || !is(fields[0], TextMagic) {
		return errNoHeader
	}
	version, ok := decimal(fields[1])
	if !ok {
		return errNoHeader
	}
	t.version = version
	return checkVersion(version)
}

func (t *textReader) number(field []byte) (n uint64, err error) {
	if n, ok := decimal(field); ok {
		t.objects.format = "object %d"
		return n, nil
	}
	if len(field) > 2 && is(field[:2], "0x") {
		t.objects.format = "object %#x"
		n, err = strconv.ParseUint(string(field), 0, 64)
	} else {
		n, err = strconv.ParseUint(strings.ReplaceAll(string(field), "_", ""), 10, 64)
	}
	if err != nil {
		return 0, fmt.Errorf("%.80q is not an object's ID (write a number below 2^64, in decimal or as 0x1f)", field)
	}
	return n, nil
}

func (t *textReader) object(field []byte) (ID, error) {
	n, err := t.number(field)
	if err != nil {
		return 0, err
	}
	return t.objects.Find(n)
}

func isRootName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsLetter(first) && !strings.EqualFold(name, "null")
}

func (t *textReader) place(field []byte) (Place, error) {
	if len(field) > 0 && field[0]-'0' > 9 {
		if n, ok := t.b.rootIDs[string(field)]; ok {
			return Place{Slot: n}, nil
		}
		if isRootName(string(field)) {
			return t.b.Root(string(field)), nil
		}
	} else if dot := bytes.IndexByte(field, '.'); dot > 0 {
		holder, err := t.object(field[:dot])
		if err != nil {
			return Place{}, err
		}
		slot, err := slotCount(field[dot+1:])
		return holder.Slot(slot), err
	}
	return Place{}, fmt.Errorf("%.80q is not a place (write ID.SLOT, or a root's name, which starts with a letter and is not null)", field)
}

func slotCount(field []byte) (uint32, error) {
	n, err := quantity(field, object.ParseCount)
	if err != nil {
		return 0, err
	}
	return uint32(n), checkShape(0, n)
}

func (t *textReader) set(args [][]byte) error {
	into, err := t.place(args[0])
	var id ID
	if err == nil && !is(args[1], "null") {
		id, err = t.object(args[1])
	}
	if err == nil {
		t.b.Set(into, id)
	}
	return err
}

var newKeys = append([]string{"size", "slots", "hints", "site"}, object.LayoutKeys...)

func (t *textReader) new(args [][]byte) error {
	number, err := t.number(args[0])
	if err != nil {
		return err
	}
	sameClass := len(t.lastClass) > 0 && bytes.Equal(args[1], t.lastClass)
	if !sameClass {
		class, ok := t.b.classIDs[string(args[1])]
		if !ok {
			return input.Unknown("class", string(args[1]), namesOf(t.b.classIDs))
		}
		t.classID, t.lastClass = class, append(t.lastClass[:0], args[1]...)
	}
	class, sized := &t.b.tables.Classes[t.classID], t.sized[t.classID]
	o, site := Object{Size: class.Size, Slots: class.Slots}, []byte(nil)
	var layout object.Layout
	err = eachOption(args[3:], newKeys, func(key string, value []byte) (err error) {
		switch key {
		case "size":
			o.Size, err = quantity(value, object.ParseBytes)
			sized = true
		case "slots":
			o.Slots, err = slotCount(value)
		case "hints":
			o.Hints, o.Without, err = parseHintChanges(words(value))
		case "site":
			site = value
		default:
			layout, err = layout.Parse(key, string(value))
		}
		return err
	})
	if err != nil {
		return err
	}
	if !sized {
		return fmt.Errorf("no size: write size=BYTES here, or where class %q is declared", class.Name)
	}
	if !sameClass || !bytes.Equal(site, t.lastSite) || layout != nil || t.b.tables.Sites[t.siteID].Layout != nil {
		t.siteID, t.lastSite = t.b.SiteWithLayout(t.classID, string(site), layout), append(t.lastSite[:0], site...)
	}
	o.Site = t.siteID
	into, err := t.place(args[2])
	if err == nil {
		t.objects.Alloc(number, o, into)
	}
	return err
}

// parseHints reads the adjectives of one declaration.
func parseHints(names []string) (object.Hints, error) {
	hints, err := object.ParseHints(names...)
	if err != nil {
		return 0, err
	}
	return hints, hints.Check()
}

// parseHintChanges also takes no-tardy and the like.
func parseHintChanges(names []string) (add, without object.Hints, err error) {
	p, err := object.ParsePragmas(names...)
	if err != nil || p.On|p.Off > object.Pragma(object.AllHints) {
		_, unknown := parseHints(names)
		return 0, 0, cmp.Or(unknown, err)
	}
	return p.On.Hints(), p.Off.Hints(), nil
}

func (t *textReader) get(args [][]byte) error {
	from, err := t.place(args[0])
	if err == nil {
		t.b.Get(from)
	}
	return err
}
