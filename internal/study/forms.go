package study

// This file tells the JSON Schema how each setting is written. A test holds it to the parsers.

import (
	"math"
	"regexp"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
)

const (
	number   = `\+?` + yamlfile.DecimalPattern
	size     = `\+?` + yamlfile.SizePattern
	multiple = number + `\s*(?:x|×)`
	zero     = `\+?` + yamlfile.ZeroPattern + `\s*[a-zA-Z]*`
	steps    = `(?:\s*/\s*` + yamlfile.CountPattern + `)?`
	anyText  = `[\s\S]*`
)

var (
	nameForm      = &yamlfile.Form{Except: `\s*`, Numbers: yamlfile.AnyNumber(), Bools: true}
	collectorForm = &yamlfile.Form{Pattern: commaList(`[^\s:,|=]+\s*(?::[^:,=]+=[^:,]+)*`)}
	heapForm      = &yamlfile.Form{
		Pattern: commaList(`default|` + rangeOf(size) + `|` + rangeOf(multiple) + `|` + rangeOf(multiple+`\s*min`)),
		Except:  `(?:.*,\s*)?` + zero + `(?:\s*(?:,|\.\.).*)?`,
		Numbers: &yamlfile.Range{Min: 1, Max: float64(heap.MaxLimit), Whole: true},
	}
	paramForm  = &yamlfile.Form{Pattern: `[^=,]+=` + anyText}
	seedForm   = &yamlfile.Form{Pattern: `\+?` + yamlfile.CountPattern, Numbers: &yamlfile.Range{Max: math.MaxInt64, Whole: true}}
	memoryForm = &yamlfile.Form{Pattern: size, Except: zero, Numbers: &yamlfile.Range{Min: 1, Max: math.MaxInt64, Whole: true}}
	shareForm  = &yamlfile.Form{Pattern: commaList(`0*\.[0-9]+|0+\.?|1(?:\.0*)?|[0-9.]+e-[0-9]+|(?:100(?:\.0*)?|[0-9]{1,2}(?:\.[0-9]*)?|\.[0-9]+)\s*%`), Numbers: &yamlfile.Range{Max: 1}}
	widthForm  = &yamlfile.Form{Pattern: number + `\s*(?:cm|mm|in|pt)|[0-9]{3,4}(?:\.[0-9]*)?|`, Numbers: &yamlfile.Range{Min: 2 * 72, Max: 20 * 72}} // a bare number is points
)

func countForm(most int64) *yamlfile.Form {
	return &yamlfile.Form{Pattern: seedForm.Pattern, Except: zero, Numbers: &yamlfile.Range{Min: 1, Max: float64(most), Whole: true}}
}

func rangeOf(end string) string { return end + `(?:\s*\.\.\s*` + end + steps + `)?` }

func commaList(entry string) string { return `(?:` + entry + `)(?:\s*,\s*(?:` + entry + `))*` }

// wordsForm is some of the words, with one of the characters of between between them.
func wordsForm(between string, words []string) *yamlfile.Form {
	var quoted []string
	for _, w := range words {
		quoted = append(quoted, regexp.QuoteMeta(w))
	}
	word := `(?:` + strings.Join(quoted, "|") + `)`
	return &yamlfile.Form{Words: words, Pattern: word + `(?:\s*[` + between + `]\s*` + word + `)*`}
}

func ignoreWords() []string { return append(object.HintNames(), "all", "none") }

// fileType declares the key for a study file.
func (k key) fileType() yamlfile.Type {
	if k.arg == "" && !k.list {
		return yamlfile.Bool
	}
	t := yamlfile.Written(*k.form)
	switch {
	case k.merges:
		return yamlfile.Either(yamlfile.Map(yamlfile.List(yamlfile.Text)), yamlfile.List(t))
	case k.needsEntry:
		return yamlfile.Several(t)
	case k.list:
		return yamlfile.List(t)
	}
	return t
}
