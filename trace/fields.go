package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gcsim-project/gcsim/input"
)

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// noBreakSpace is the blank of text that was copied from a web page.
var noBreakSpace = []byte("\u00a0")

// ordinary holds the bytes that nearly all fields are made of.
var ordinary = func() (is [256]bool) {
	for c := '!'; c <= '~'; c++ {
		is[c] = c != '"'
	}
	return is
}()

// splitFields returns the fields of a text trace's line, up to a comment, in the memory of fields.
func splitFields(fields [][]byte, line []byte) ([][]byte, error) {
	fields = fields[:0]
	var all byte
	for i := 0; i < len(line); i++ {
		if blank(line[i]) {
			continue
		}
		if line[i] == '#' {
			break
		}
		start := i
		for i < len(line) && ordinary[line[i]] {
			i++
		}
		if i == len(line) || line[i] == ' ' {
			fields = append(fields, line[start:i])
			continue
		}
		var field []byte
		for ; i < len(line) && !blank(line[i]) && field == nil; i++ {
			if all |= line[i]; line[i] == '"' && (i == start || line[i-1] == '=' && bytes.IndexByte(line[start:i], '"') < 0) {
				if text, n := unquote(line[i:]); n > 0 {
					field, all = append(append([]byte{}, line[start:i]...), text...), utf8.RuneSelf
					i += n - 1
				}
			}
		}
		if field == nil {
			field = line[start:i]
		}
		if all >= utf8.RuneSelf && !utf8.Valid(field) {
			return nil, errors.New("the line is not valid UTF-8: save the file as UTF-8")
		}
		if all >= utf8.RuneSelf && bytes.Contains(line[start:i], noBreakSpace) {
			return splitFields(fields, bytes.ReplaceAll(line, noBreakSpace, []byte(" ")))
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// unquote reads a string in Go's double quotes that ends a field. If there is none, length is 0.
func unquote(s []byte) (text string, length int) {
	n := 1
	for ; n < len(s) && s[n] != '"'; n++ {
		if s[n] == '\\' {
			n++
		}
	}
	if n++; n > len(s) || n < len(s) && !blank(s[n]) {
		return "", 0
	}
	text, err := strconv.Unquote(string(s[:n]))
	if err != nil {
		return "", 0
	}
	return text, n
}

// quote writes a name so that splitFields gives it back as one field.
func quote(name string) string {
	plain := name != "" && name[0] != '#' &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) })
	if plain {
		return name
	}
	return strconv.Quote(name)
}

// eachOption calls visit for each key=value in fields. A field without a key
// goes on with the value before it, as in "size=64 MiB".
func eachOption(fields [][]byte, keys []string, visit func(key string, value []byte) error) error {
	var seen uint
	for len(fields) > 0 {
		name, value, ok := bytes.Cut(fields[0], []byte("="))
		if !ok {
			return fmt.Errorf("%.80q is not an option (write key=value, with no blank around the =; keys: %s)",
				fields[0], strings.Join(keys, ", "))
		}
		k := slices.IndexFunc(keys, func(key string) bool { return is(name, key) })
		if k < 0 {
			return input.Unknown("option", string(name), keys)
		}
		if seen&(1<<k) != 0 {
			return fmt.Errorf("%s= is given twice", keys[k])
		}
		seen |= 1 << k
		n := 1
		for keys[k] != "site" && n < len(fields) && bytes.IndexByte(fields[n], '=') < 0 {
			n++
		}
		if n > 1 {
			value = bytes.Join(fields[:n], []byte(" "))[len(name)+1:]
		}
		if err := visit(keys[k], value); err != nil {
			return fmt.Errorf("%s: %w", keys[k], err)
		}
		fields = fields[n:]
	}
	return nil
}

// is compares a field with a keyword, in any letter case.
func is(field []byte, keyword string) bool {
	return len(field) == len(keyword) && (string(field) == keyword || strings.EqualFold(string(field), keyword))
}

// words splits fields at commas and blanks.
func words(fields ...[]byte) []string {
	return strings.FieldsFunc(joined(fields), func(r rune) bool { return r == ',' || r == ' ' })
}

func joined(fields [][]byte) string { return string(bytes.Join(fields, []byte(" "))) }

// decimal reads the plain digits that nearly every number is.
func decimal(field []byte) (v uint64, ok bool) {
	const safeDigits = 18
	for _, c := range field {
		if c-'0' > 9 {
			return 0, false
		}
		v = v*10 + uint64(c-'0')
	}
	return v, len(field) > 0 && len(field) <= safeDigits
}

// quantity reads a field with parse, unless it is plain digits.
func quantity[T ~int64](field []byte, parse func(string) (T, error)) (T, error) {
	if v, ok := decimal(field); ok {
		return T(v), nil
	}
	return parse(string(field))
}
