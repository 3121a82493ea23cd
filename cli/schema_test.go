package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/internal/yamlfile/schematest"
	"github.com/gcsim-project/gcsim/sim"
)

// fromFile makes a parser of text from a reader of files.
func fromFile[T any](t *testing.T, read func(path string) (T, error)) func(string) error {
	path := filepath.Join(t.TempDir(), "file.yaml")
	return func(text string) error {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := read(path)
		return err
	}
}

func TestTheSchemaOfHintsAgreesWithItsReader(t *testing.T) {
	acrossFields := func(err error) bool { return strings.Contains(err.Error(), "this rule does nothing") }
	schematest.Agree(t, schemas["hints"](), fromFile(t, hintfile.Read), acrossFields,
		[]string{"Hints: §", "hints: {Add: §}", "hints: [{remove: [§], class: A}]", "hints: {add: tardy, site: §}", "format: gcsim-hints/1"},
		append(schematest.Values(), "Tardy", "ALL", "tardi"))
}

func TestTheSchemaOfCostsAgreesWithItsReader(t *testing.T) {
	schematest.Agree(t, schemas["costs"](), fromFile(t, sim.ReadProfile), func(error) bool { return false },
		[]string{"Pause_Threshold: §", "costs: §", "costs: {pauses: §}", "costs: {pauses: {Time: §}}", "costs: {Pauses: {time: 1ns, basis: §}}", "costs: {pauses: {basis: measured}}"},
		append(schematest.Values(), "Measured", "240ps"))
}
