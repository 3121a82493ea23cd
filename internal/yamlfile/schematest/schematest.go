// Package schematest sets a JSON Schema against the parser of its format.
package schematest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

// Hole marks the place of a value in a template.
const Hole = "§"

// Values are what people type, rightly or not, in YAML that every version reads alike.
func Values() []string {
	return strings.Split(`0|1|2|5|-1|2.5|100000000000000000|"0"|"5"|"-1"|"1e1"|"1_0"|true|"Yes"|null|""|[]|{}|[[1]]|{other: 1}|`+
		`4B|4 kib|1.5KB|1.5B|64M|-4KiB|0s|4ms|2 µs|1.5 US|-4ms|4 parsecs`, "|")
}

// Agree puts each value into each template, and fails the test where only one of schema and parser accepts the file.
// It passes over the errors that excused accepts, which are to be those of checks across fields.
func Agree(t *testing.T, schema []byte, parse func(text string) error, excused func(error) bool, templates, values []string) {
	t.Helper()
	var s jsonschema.Schema
	if err := json.Unmarshal(schema, &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, template := range templates {
		accepted := false
		for _, value := range values {
			text := strings.ReplaceAll(template, Hole, value)
			var tree any
			if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			valid, refusal := resolved.Validate(tree) == nil, parse(text)
			accepted = accepted || refusal == nil
			if valid != (refusal == nil) && (refusal == nil || !excused(refusal)) {
				t.Errorf("%s\n\tvalid by the schema: %v; the parser says: %v", text[strings.LastIndexByte(text, '\n')+1:], valid, refusal)
			}
			if !strings.Contains(template, Hole) {
				accepted = true
				break
			}
		}
		if !accepted {
			t.Errorf("%s: the parser accepts no value, so this tests nothing", template)
		}
	}
}
