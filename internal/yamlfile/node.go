// Package yamlfile reads the YAML files that users type.
//
// A Format declares the keys of one kind of file. Reading checks a file against
// it and returns a tree of Nodes that know their line, so the caller is left
// with values that are well formed. The JSON Schema for editors comes from the
// same declaration.
package yamlfile

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// A Kind is the shape of a Node.
type Kind uint8

// The shapes.
const (
	Null Kind = iota
	Scalar
	Sequence
	Mapping
)

// A Node is a checked value. Its methods take a nil Node, as Get returns for an
// absent key, for the zero value. Errorf, from its Position, does not.
type Node struct {
	input.Position
	Kind Kind
	// Key is the key that the node is the value of: as declared in a Record, as
	// typed in a Map. Such a node's line is that of its key.
	Key string

	text     string
	children []*Node
	whole    int64
	real     float64
}

// Items returns a list's elements or a mapping's values, in the file's order.
// In one of Variants, the value of the key that names the variant comes first.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for _, c := range n.Items() {
		if c.Key == key {
			return c
		}
	}
	return nil
}

// Text returns a scalar as typed, or an Enum as declared.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Texts returns the Text of each item.
func (n *Node) Texts() []string {
	var texts []string
	for _, c := range n.Items() {
		texts = append(texts, c.text)
	}
	return texts
}

// Int returns the value of a Count.
func (n *Node) Int() int64 {
	if n == nil {
		return 0
	}
	return n.whole
}

// Float returns the value of a Number.
func (n *Node) Float() float64 {
	if n == nil {
		return 0
	}
	return n.real
}

// Bool returns the value of a Bool.
func (n *Node) Bool() bool { return n.Int() != 0 }

// Bytes returns the value of a Size.
func (n *Node) Bytes() object.Bytes { return object.Bytes(n.Int()) }

// Nanos returns the value of a Time.
func (n *Node) Nanos() object.Nanos { return object.Nanos(n.Int()) }

// WithText returns a scalar on the same line, for a value that comes from elsewhere.
func (n *Node) WithText(key, text string) *Node {
	return &Node{Position: n.Position, Kind: Scalar, Key: key, text: text}
}

// Wrap gives an error the node's line and key. It passes nil through.
func (n *Node) Wrap(err error) error {
	switch {
	case err == nil:
		return nil
	case n.Key == "":
		return n.Errorf("%w", err)
	}
	return n.Errorf("%s: %w", n.Key, err)
}

// mismatch words the error for a node of the wrong shape.
func (n *Node) mismatch(t Type) error {
	found := [...]string{"nothing", fmt.Sprintf("%.40q", n.text), "a list", "a mapping"}[n.Kind]
	return n.Wrap(fmt.Errorf("expected %s, found %s", t.expected(), found))
}

// with returns a copy that has other children. Checks work on copies, as an
// alias may put one node under two types.
func (n *Node) with(kind Kind, children []*Node) *Node {
	c := *n
	c.Kind, c.children = kind, children
	return &c
}

func sameWord(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }
