package yamlfile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/gcsim-project/gcsim/input"
)

// Limits on a file.
const (
	MaxBytes = 1 << 20
	// maxDepth is the deepest nesting of lists and mappings, aliases expanded.
	maxDepth = 200
	// maxValues is the most values, aliases expanded.
	maxValues = 1_000_000
	// maxKeys is the most keys of a mapping written one to a line, and
	// maxKeyBytes the longest key. The parser's time grows faster than either.
	maxKeys     = 10_000
	maxKeyBytes = 1024

	maxExpandedBytes = 16 * MaxBytes
)

// idleBlanks matches blanks that mean nothing, yet upset the library: it counts
// some CRLFs as two lines, and refuses a tab in an empty line or before a comment.
var idleBlanks = regexp.MustCompile(`(?m)[ \t\r]+$|^ *\t[ \t]*(#)`)

// parse turns text into unchecked nodes, with aliases and merge keys expanded.
func parse(file string, text []byte) (root *Node, err error) {
	r := &reader{file: file, anchors: map[string]subtree{}}
	start := input.Position{File: file, Line: 1}
	defer func() {
		if recover() != nil { // the library panics on some malformed files
			root, err = nil, start.Errorf("this is not valid YAML")
		}
	}()
	text = idleBlanks.ReplaceAll(text, []byte("$1"))
	at := start
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, at.Errorf("this is not text in UTF-8, or in UTF-16 with a byte-order mark")
		}
		at.Line++
	}
	tokens := lexer.Tokenize(string(text))
	if err := r.measure(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, r.syntaxError(err, text)
	}
	for _, doc := range parsed.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		if root != nil {
			return nil, r.at(doc.Body.GetToken()).Errorf("a second YAML document starts here; a file holds one")
		}
		tree, err := r.convert(doc.Body)
		if err != nil {
			return nil, err
		}
		root = tree.node
	}
	if root == nil {
		root = &Node{Position: start}
	}
	return root, nil
}

type reader struct {
	file    string
	anchors map[string]subtree
}

// A subtree is a node with its measures as if its aliases were written out.
type subtree struct {
	node                 *Node
	values, depth, bytes int
}

func (r *reader) at(t *token.Token) input.Position {
	if t == nil {
		return input.Position{File: r.file, Line: 1}
	}
	return input.Position{File: r.file, Line: max(t.Position.Line, 1)}
}

func (r *reader) syntaxError(err error, text []byte) error {
	cause, ok := errors.AsType[yaml.Error](err)
	if !ok {
		return r.at(nil).Errorf("%w", err)
	}
	at, advice := r.at(cause.GetToken()), ""
	lines := strings.Split(string(text), "\n")
	switch line := lines[min(at.Line, len(lines))-1]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		advice = " (YAML is indented with spaces, not tabs)"
	case strings.Contains(cause.GetMessage(), "must be specified"), strings.Contains(cause.GetMessage(), "invalid key"):
		advice = " (inside { } or [ ], put quotes around a value that holds a comma or a bracket)"
	case strings.Contains(line, "\u00a0"):
		advice = " (this line has a no-break space; type a plain one)"
	case strings.Count(line, ": ") > 1 && !strings.Contains(line, "{"):
		advice = " (put quotes around a value that holds a colon)"
	}
	return at.Errorf("%s%s", cause.GetMessage(), advice)
}

// measure refuses, from the tokens alone, what would be slow to parse.
func (r *reader) measure(tokens token.Tokens) error {
	type block struct{ column, keys int }
	var open []block
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			first := t
			if t.Type == token.MappingValueType && t.Prev != nil {
				first = t.Prev
			}
			if len(first.Value) > maxKeyBytes {
				return r.at(t).Errorf("this key is longer than the limit of %d bytes", maxKeyBytes)
			}
			if brackets > 0 {
				continue
			}
			column := first.Position.Column
			for len(open) > 0 && open[len(open)-1].column > column {
				open = open[:len(open)-1]
			}
			if len(open) == 0 || open[len(open)-1].column < column {
				open = append(open, block{column: column})
			}
			if top := &open[len(open)-1]; t.Type == token.MappingValueType {
				if top.keys++; top.keys > maxKeys {
					return r.at(t).Errorf("this mapping has more keys than the limit of %d", maxKeys)
				}
			}
		}
		if brackets+len(open) > maxDepth {
			return tooDeep(r.at(t))
		}
	}
	return nil
}

func tooDeep(at input.Position) error {
	return at.Errorf("this is nested deeper than the limit of %d levels", maxDepth)
}

func (r *reader) convert(from ast.Node) (subtree, error) {
	n := &Node{Position: r.at(from.GetToken()), Kind: Scalar}
	switch from := from.(type) {
	case *ast.AnchorNode:
		tree, err := r.convert(from.Value)
		r.anchors[from.Name.GetToken().Value] = tree
		return tree, err
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		tree, ok := r.anchors[name]
		if !ok {
			return tree, n.Errorf("the alias *%s has no anchor &%[1]s that ends before it", name)
		}
		return tree, nil
	case *ast.TagNode:
		if from.Start.Value != "!!str" {
			return subtree{}, n.Errorf("%.40q is a YAML tag, which has no meaning here; put quotes around text that starts with !", from.Start.Value)
		}
		return r.convert(from.Value)
	case *ast.MappingKeyNode:
		return r.convert(from.Value)
	case *ast.SequenceNode:
		return r.sequence(n, from.Values)
	case *ast.MappingNode:
		return r.mapping(n, from.Values)
	case *ast.MappingValueNode:
		return r.mapping(n, []*ast.MappingValueNode{from})
	case *ast.NullNode:
		n.Kind = Null
	case *ast.LiteralNode:
		n.text = from.Value.Value
	case *ast.StringNode:
		n.text = from.Value
	default: // numbers stay as typed: 010 is not octal, and 1.50 is not 1.5
		n.text = from.GetToken().Value
	}
	return subtree{node: n, values: 1, bytes: len(n.text)}, nil
}

// child converts one element of parent, and keeps parent within the limits.
func (r *reader) child(parent *subtree, from ast.Node) (*Node, error) {
	tree, err := r.convert(from)
	if err != nil {
		return nil, err
	}
	parent.values += tree.values
	parent.bytes += tree.bytes
	parent.depth = max(parent.depth, tree.depth+1)
	at := r.at(from.GetToken())
	switch {
	case parent.values > maxValues || parent.bytes > maxExpandedBytes:
		return nil, at.Errorf("with its aliases written out, the file passes the limit of %d values or %d bytes", maxValues, maxExpandedBytes)
	case parent.depth > maxDepth:
		return nil, tooDeep(at)
	}
	return tree.node, nil
}

func (r *reader) sequence(n *Node, items []ast.Node) (subtree, error) {
	n.Kind = Sequence
	tree := subtree{node: n, values: 1}
	for _, from := range items {
		item, err := r.child(&tree, from)
		if err != nil {
			return tree, err
		}
		n.children = append(n.children, item)
	}
	return tree, nil
}

func (r *reader) mapping(n *Node, pairs []*ast.MappingValueNode) (subtree, error) {
	n.Kind = Mapping
	tree := subtree{node: n, values: 1}
	lines := map[string]int{}
	var merged []*Node
	for _, pair := range pairs {
		key, err := r.child(&tree, pair.Key)
		if err != nil {
			return tree, err
		}
		value, err := r.child(&tree, pair.Value)
		if err != nil {
			return tree, err
		}
		if key.Kind != Scalar {
			return tree, key.Errorf("a key must be a word; put quotes around null")
		}
		if line, repeated := lines[key.text]; repeated {
			return tree, repeatedKey(key.Position, key.text, line)
		}
		lines[key.text] = key.Line
		switch {
		case !pair.Key.IsMergeKey():
			field := *value
			field.Key, field.Position = key.text, key.Position
			n.children = append(n.children, &field)
		case value.Kind == Sequence:
			merged = value.children
		default:
			merged = []*Node{value}
		}
	}
	return tree, merge(n, merged)
}

// merge adds the keys that n lacks, in any letter case. Earlier sources win.
func merge(n *Node, sources []*Node) error {
	has := map[string]bool{}
	for _, source := range append([]*Node{n}, sources...) {
		if source.Kind != Mapping {
			return n.Errorf("<< takes a mapping, or a list of mappings")
		}
		for _, field := range source.children {
			key := strings.ToLower(field.Key)
			if source != n && !has[key] {
				n.children = append(n.children, field)
			}
			has[key] = true
		}
	}
	return nil
}

func repeatedKey(at input.Position, key string, first int) error {
	return at.Errorf("the key %q is repeated (it is first on line %d)", key, first)
}
