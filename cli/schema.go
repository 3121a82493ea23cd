package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/workload"
)

// schemas gives the JSON Schema of each kind of file that users write.
var schemas = map[string]func() []byte{
	"scenario": workload.Schema, "study": study.Schema, "hints": hintfile.Schema, "costs": sim.ProfileSchema, "calibration": calibrate.Schema,
}

func (a *app) schemaCommand() *cobra.Command {
	kinds := slices.Sorted(maps.Keys(schemas))
	return &cobra.Command{
		Use:   "schema " + strings.Join(kinds, "|"),
		Short: "Print the JSON Schema of a kind of file, for an editor",
		Example: `  gcsim schema scenario > scenario.schema.json
  # then start the file with: # yaml-language-server: $schema=scenario.schema.json`,
		Args:      oneArgument("one of " + strings.Join(kinds, ", ")),
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			schema, ok := schemas[strings.ToLower(args[0])]
			if !ok {
				return input.Unknown("kind of file", args[0], kinds)
			}
			_, err := a.stdout.Write(schema())
			return err
		},
	}
}
