// Package v8 reads the .heapsnapshot files of Node and Chrome.
package v8

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/internal/snapshot"
)

type header struct {
	Meta struct {
		NodeFields []string          `json:"node_fields"`
		NodeTypes  []json.RawMessage `json:"node_types"`
		EdgeFields []string          `json:"edge_fields"`
		EdgeTypes  []json.RawMessage `json:"edge_types"`
	} `json:"meta"`
	Nodes int64 `json:"node_count"`
	Edges int64 `json:"edge_count"`
}

// A table is the layout of one of the two flat arrays.
type table struct {
	name    string
	rows    int64
	width   int
	columns []int // where the wanted fields are
	types   []string
}

type reader struct {
	nodes, edges table
	g            snapshot.Graph
	ids          []uint64
	edgeNames    []uint32 // for internal edges, the name's index; else weakEdge or snapshot.Null
	// A class is a node type, or the name of an object's constructor.
	classByName map[uint64]uint32
	// weakMaps gives, for an edge name that is about a WeakMap's entry, the id of its table.
	weakMaps map[uint32]uint64
	outside  object.Bytes // of memory that is not in V8's heap
	// shapes gives the name's index for each node that may be a string's map, and externalNames those that say "external".
	shapes        map[uint32]uint64
	externalNames map[uint64]bool
}

// Read streams a snapshot. Of its strings it keeps only constructors' names.
func Read(r io.Reader) (*snapshot.Graph, error) {
	s := &reader{classByName: map[uint64]uint32{}, weakMaps: map[uint32]uint64{}, shapes: map[uint32]uint64{}, externalNames: map[uint64]bool{}}
	parts := []struct {
		key  string
		read func(*jx.Decoder) error
	}{{"snapshot", s.header}, {"nodes", s.readNodes}, {"edges", s.readEdges}, {"strings", s.readStrings}}
	next := 0
	err := jx.Decode(r, 1<<16).Obj(func(d *jx.Decoder, key string) error {
		for i, part := range parts {
			if key == part.key && i != next {
				return invalid("%q is out of place: the order must be snapshot, nodes, edges, strings", key)
			} else if key == part.key {
				next++
				return part.read(d)
			}
		}
		return d.Skip()
	})
	if own, ok := errors.AsType[invalidError](err); ok {
		return nil, own
	} else if err != nil {
		return nil, fmt.Errorf("the heap snapshot is cut short, or is not valid JSON: %w", err)
	}
	if next < len(parts) {
		return nil, invalid("it has no %q", parts[next].key)
	}
	s.sortEdges()
	s.dropOutsideMemory()
	return &s.g, nil
}

// An invalidError is reported as it is, without what the JSON decoder wraps around it.
type invalidError string

func (e invalidError) Error() string { return "the heap snapshot is not valid: " + string(e) }

func invalid(format string, args ...any) error { return invalidError(fmt.Sprintf(format, args...)) }

func (s *reader) header(d *jx.Decoder) error {
	raw, err := d.Raw()
	if err != nil {
		return err
	}
	var h header
	if err := json.Unmarshal(raw, &h); err != nil {
		return err
	}
	if err := snapshot.CheckSize(h.Nodes, h.Edges); err != nil {
		return invalid("%v", err)
	}
	s.nodes, s.edges = table{name: "nodes", rows: h.Nodes}, table{name: "edges", rows: h.Edges}
	if err := s.nodes.layout(h.Meta.NodeFields, h.Meta.NodeTypes, "type", "name", "id", "self_size", "edge_count"); err != nil {
		return err
	}
	for _, name := range s.nodes.types {
		s.g.Classes = append(s.g.Classes, "("+name+")")
	}
	return s.edges.layout(h.Meta.EdgeFields, h.Meta.EdgeTypes, "type", "name_or_index", "to_node")
}

func (t *table) layout(fields []string, types []json.RawMessage, wanted ...string) error {
	t.width = len(fields)
	for _, name := range wanted {
		i := slices.Index(fields, name)
		if i < 0 {
			return invalid("its %s have no field %q", t.name, name)
		}
		t.columns = append(t.columns, i)
	}
	if len(types) == 0 || json.Unmarshal(types[0], &t.types) != nil {
		return invalid("it does not list the types of its %s", t.name)
	}
	return nil
}

// each calls visit with the type and the other wanted fields of each row.
func (t *table) each(d *jx.Decoder, visit func(kind string, fields []uint64) error) error {
	row, fields := make([]uint64, 0, t.width), make([]uint64, len(t.columns))
	left := t.rows
	err := d.Arr(func(d *jx.Decoder) error {
		v, err := d.UInt64()
		if row = append(row, v); err != nil || len(row) < t.width {
			return err
		}
		for i, column := range t.columns {
			fields[i] = row[column]
		}
		if row, left = row[:0], left-1; left < 0 {
			return invalid("it has more %s than the %d that it announces", t.name, t.rows)
		}
		if fields[0] >= uint64(len(t.types)) {
			return invalid("one of its %s has the unknown type %d", t.name, fields[0])
		}
		return visit(t.types[fields[0]], fields)
	})
	if err == nil && (left != 0 || len(row) != 0) {
		return invalid("it does not have the %d %s that it announces", t.rows, t.name)
	}
	return err
}

func (s *reader) readNodes(d *jx.Decoder) error {
	var edges uint64
	err := s.nodes.each(d, func(kind string, f []uint64) error {
		class, name, id, size, slots := uint32(f[0]), f[1], f[2], f[3], f[4]
		if size > uint64(object.MaxSize) || slots > object.MaxSlots {
			return invalid("node %d is larger than the limit of %v and %d edges", id, object.MaxSize, object.MaxSlots)
		}
		// The name of any other node may be the program's data.
		if kind == "object" || kind == "native" {
			var ok bool
			if class, ok = s.classByName[name]; !ok {
				class = uint32(len(s.g.Classes))
				s.classByName[name], s.g.Classes = class, append(s.g.Classes, "("+kind+")")
			}
		}
		switch kind {
		case "native", "synthetic": // they stay, as references lead through them
			s.leaveOut(object.Bytes(size))
			size = 0
		case "object shape", "hidden":
			s.shapes[uint32(len(s.g.Objects))] = name
		}
		s.g.Objects = append(s.g.Objects, snapshot.Object{Size: object.Bytes(size), Class: class, First: uint32(edges), Slots: uint32(slots)})
		s.ids = append(s.ids, id)
		edges += slots
		return nil
	})
	if err == nil && int64(edges) != s.edges.rows {
		return invalid("its nodes have %d edges in all, but it announces %d", edges, s.edges.rows)
	}
	if len(s.g.Objects) > 0 {
		s.g.Roots = []uint32{0}
	}
	return err
}

func (s *reader) readEdges(d *jx.Decoder) error {
	width := uint64(s.nodes.width)
	return s.edges.each(d, func(kind string, f []uint64) error {
		if f[2]%width != 0 || f[2]/width >= uint64(len(s.g.Objects)) {
			return invalid("an edge leads to offset %d, where no node starts", f[2])
		}
		name, to := snapshot.Null, uint32(f[2]/width)
		switch kind {
		case "internal":
			name = uint32(f[1])
		case "weak":
			name = weakEdge
		case "shortcut":
			to = snapshot.Null
		}
		s.g.Targets, s.edgeNames = append(s.g.Targets, to), append(s.edgeNames, name)
		return nil
	})
}

var weakMapEntry = lazy.Regexp(`pair in WeakMap \(table @(\d+)\)$`)

func (s *reader) readStrings(d *jx.Decoder) error {
	var text []byte
	var n uint64
	err := d.Arr(func(d *jx.Decoder) (err error) {
		if text, err = d.StrAppend(text[:0]); err != nil {
			return err
		}
		if class, ok := s.classByName[n]; ok && len(text) > 0 {
			s.g.Classes[class] = className(string(text))
		}
		delete(s.classByName, n)
		if bytes.Contains(text, []byte("pair in WeakMap")) {
			if m := weakMapEntry().FindSubmatch(text); m != nil {
				s.weakMaps[uint32(n)], _ = strconv.ParseUint(string(m[1]), 10, 64) // too large an id matches no table
			}
		}
		if bytes.HasPrefix(text, []byte("system / Map (")) && externalMap().Match(text) {
			s.externalNames[n] = true
		}
		n++
		return nil
	})
	if err == nil && len(s.classByName) > 0 {
		return invalid("a node's name is not among its %d strings", n)
	}
	return err
}

// className leaves out the data that a browser adds to names: an element's attributes, and a page's address.
func className(name string) string {
	if open := strings.IndexByte(name, '<'); open == 0 || open > 0 && name[:open] == "Detached " {
		if blank := strings.IndexByte(name[open:], ' '); blank > 0 {
			return name[:open+blank] + ">"
		}
	}
	if kind, rest, ok := strings.Cut(name, " / "); ok && strings.Contains(rest, "://") {
		return kind
	}
	return name
}
