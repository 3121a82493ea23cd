package workload

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/gcsim-project/gcsim/object"
)

// Limits on expressions: the bytes of one, and the number and bytes of all, which
// aliases and captures multiply.
const (
	maxExpression      = 2000
	maxExpressions     = 200_000
	maxExpressionBytes = 1 << 20
)

// The parser lacks units and two ways to write a slot, so they are rewritten
// first: 4ms becomes a call of timeLiteral, and a.(i) one of slotMethod.
const (
	timeLiteral = "_ns"
	slotMethod  = "_slot"
)

var (
	word = regexp.MustCompile(`(?i)([\pL_][\pL\pM\pN_]*|[\])])((?:\.\d+)*)` + // a name, and slots after it
		`|0x[\da-f_]+|((?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?)[\s\p{Zs}]*(\pL*)` + // a number, and its unit
		`|'[^']*'|"[^"]*"|\.\(|//|/\*`)
	slotNumber = regexp.MustCompile(`\.(\d+)`)
	keywords   = map[string]string{
		"and": "and", "or": "or", "not": "not", "null": "nil", "nil": "nil",
		"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false",
	}
)

func parseExpression(source string) (ast.Node, error) {
	if len(source) > maxExpression {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", maxExpression)
	}
	var failure error
	plain := word.ReplaceAllStringFunc(source, func(w string) string {
		rewritten, err := rewrite(word.FindStringSubmatch(w))
		if failure == nil {
			failure = err
		}
		return rewritten
	})
	if failure != nil {
		return nil, failure
	}
	tree, err := parser.Parse(plain)
	if cause, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(cause.Message)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not an expression: %w", source, err)
	}
	return tree.Node, nil
}

func rewrite(match []string) (string, error) {
	whole, name, slots, digits, unit := match[0], match[1], match[2], match[3], match[4]
	switch whole {
	case ".(":
		return "." + slotMethod + "(", nil
	case "//", "/*": // the parser would skip a comment
		return "", fmt.Errorf("scenarios have no operator %q (to divide and round down, write floor(a / b))", whole)
	}
	if keyword, ok := keywords[strings.ToLower(name+unit)]; ok {
		return digits + " " + keyword + slots, nil
	}
	if name != "" {
		return name + slotNumber.ReplaceAllString(slots, "[$1]"), nil
	}
	if unit == "" {
		return whole, nil
	}
	if t, err := object.ParseNanos(whole); err == nil {
		return fmt.Sprintf("%s(%d)", timeLiteral, t), nil
	}
	size, err := object.ParseBytes(whole)
	if _, notPrefix := object.ParseBytes(whole + "iB"); err != nil && notPrefix != nil { // 64M has a message of its own
		err = fmt.Errorf("%q is neither a size (4096, 64KiB, 1.5GB) nor a time (250ns, 2us, 4ms, 1.5s)", whole)
	}
	return strconv.FormatInt(int64(size), 10), err
}

// identifier returns the name that source is, if it is just a name.
func identifier(source string) (string, bool) {
	first, _ := utf8.DecodeRuneInString(source)
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }
	if !unicode.IsLetter(first) || strings.ContainsFunc(source, foreign) || utf8.RuneCountInString(source) > 200 {
		return "", false
	}
	tree, _ := parseExpression(source) // it may be a keyword
	if id, ok := tree.(*ast.IdentifierNode); ok && id.Value == source {
		return source, true
	}
	return "", false
}

// slotAccess takes apart holder.field, holder[index], holder.3 and holder.(index).
func slotAccess(tree ast.Node) (holder, slot ast.Node, ok bool) {
	switch tree := tree.(type) {
	case *ast.MemberNode:
		return tree.Node, tree.Property, !tree.Optional
	case *ast.CallNode:
		if method, ok := tree.Callee.(*ast.MemberNode); ok && len(tree.Arguments) == 1 {
			name, ok := method.Property.(*ast.StringNode)
			return method.Node, tree.Arguments[0], ok && name.Value == slotMethod
		}
	}
	return nil, nil, false
}

// functionCall takes apart name(args), whether or not the parser knows the name.
func functionCall(tree ast.Node) (name string, args []ast.Node, ok bool) {
	switch tree := tree.(type) {
	case *ast.BuiltinNode:
		return tree.Name, tree.Arguments, true
	case *ast.CallNode:
		if callee, ok := tree.Callee.(*ast.IdentifierNode); ok {
			return strings.ToLower(callee.Value), tree.Arguments, true
		}
	}
	return "", nil, false
}
