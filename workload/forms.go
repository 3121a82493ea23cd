package workload

import (
	"github.com/gcsim-project/gcsim/internal/yamlfile"
)

// This file tells the JSON Schema what the compiler will ask of each scalar. A
// schema can judge a literal; what an expression means depends on other keys.

const (
	foreign        = `[^\x00-\x7f]`
	literalPattern = `[+-]?\s*` + yamlfile.DecimalPattern + `\s*(?:[a-zA-Z]|` + foreign + `)*|` + yamlfile.BoolPattern + `|`
	nullPattern    = `null|nil`
	plainPattern   = `(?:` + yamlfile.DecimalPattern + `|` + yamlfile.SizePattern + `|0x[0-9a-fA-F_]+)`
)

var (
	// A name is used in expressions, and a title only goes into the trace.
	nameText = yamlfile.Written(yamlfile.Form{
		Pattern: `(?:[a-zA-Z]|` + foreign + `)(?:\w|` + foreign + `)*`, Except: yamlfile.BoolPattern + `|` + nullPattern + `|and|or|not|in`,
	})
	titleText = yamlfile.Written(yamlfile.Form{Pattern: `[^\s#]\S*`, Numbers: yamlfile.AnyNumber(), Bools: true})

	placeText   = yamlfile.Written(yamlfile.Form{Except: literalPattern + `|` + nullPattern})
	presentText = yamlfile.Written(yamlfile.Form{Except: literalPattern})
	objectText  = yamlfile.Either(presentText, yamlfile.Nothing)

	// A valueText may be an object too, as a test or an argument may.
	valueText  = expression(yamlfile.Form{Pattern: anyQuantity + `|` + nullPattern, Numbers: yamlfile.AnyNumber(), Bools: true})
	numberText = expression(yamlfile.Form{Pattern: anyQuantity, Numbers: yamlfile.AnyNumber(), Bools: true})
	timeText   = expression(yamlfile.Form{Pattern: `\+?` + yamlfile.TimePattern, Numbers: &yamlfile.Range{}})
	plainText  = expression(yamlfile.Form{Pattern: `[+-]?\s*` + plainPattern + `|` + yamlfile.BoolPattern, Numbers: yamlfile.AnyNumber(), Bools: true})
)

const anyQuantity = `[+-]?\s*(?:` + plainPattern + `|` + yamlfile.TimePattern + `)|` + yamlfile.BoolPattern

// expression is any expression but a literal that is not of this form.
func expression(literal yamlfile.Form) yamlfile.Type {
	literal.When = literalPattern + `|` + nullPattern
	return yamlfile.Written(literal)
}

// between is a count or a size from low, which is not negative, to high.
func between(low, high float64) yamlfile.Type {
	form := yamlfile.Form{Pattern: `\+?` + plainPattern, Numbers: &yamlfile.Range{Min: low, Max: high}}
	if low <= 1 {
		form.Pattern, form.Bools = form.Pattern+`|`+yamlfile.BoolPattern, true
	}
	if low > 0 {
		form.Except = yamlfile.ZeroPattern
	}
	return expression(form)
}

// A dimension says how the values of one unit, and the parameters of their distributions, are written.
type dimension struct {
	unit unit
	// suffix ends the names of its types in the format.
	suffix                    string
	signed, natural, positive yamlfile.Type
}

const tiny = 1e-300 // stands for "above 0"

var (
	plains = dimension{plain, "", plainText, between(0, maxExact), between(tiny, maxExact)}
	times  = dimension{duration, "-of-times", expression(yamlfile.Form{Pattern: `[+-]?\s*` + yamlfile.TimePattern, Numbers: &yamlfile.Range{}}), timeText,
		expression(yamlfile.Form{Pattern: `\+?` + yamlfile.TimePattern, Except: yamlfile.ZeroPattern + `\s*[a-zA-Zµ]*`})}
	quantities = dimension{anyUnit, "-of-any-unit", numberText,
		yamlfile.Either(plains.natural, times.natural), yamlfile.Either(plains.positive, times.positive)}
)

// drawn is a value, or a distribution of them.
func (d dimension) drawn(value yamlfile.Type) yamlfile.Type {
	return yamlfile.Either(value, yamlfile.Ref("distribution"+d.suffix))
}
