package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// finishHelp adds cobra's own commands, which as they come take a misspelt name for success.
func finishHelp(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Example, cmd.Args = "  source <(gcsim completion bash)", subcommandOf("shell", cmd)
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case "help":
			cmd.Example, cmd.Args = "  gcsim help run", subcommandOf("command", root)
		}
	}
}

// subcommandOf takes no argument, or the name of a command of parent.
func subcommandOf(what string, parent *cobra.Command) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		var names []string
		for _, cmd := range parent.Commands() {
			names = append(names, cmd.Name())
		}
		if len(args) > 0 && !slices.Contains(names, args[0]) {
			return input.Unknown(what, args[0], names)
		}
		return nil
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print gcsim's version", Example: "  gcsim version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			version := experiment.Version()
			if commit := experiment.Commit(); commit != "" {
				version += ", commit " + commit
			}
			fmt.Fprintln(a.stdout, "gcsim version", version)
		},
	}
}

// A count is a flag's whole number, written as in a file: 1000, 1_000 or 1e3.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) Type() string   { return "N" }

func (c *count) Set(text string) error {
	n, err := object.ParseCount(text)
	*c = count(n)
	return err
}

func suggestFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, "--"+f.Name)
			}
		})
		err = input.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// someArguments asks for one argument or more. What says what one is.
func someArguments(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s; see %s --help", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// oneArgument asks for exactly one argument.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one argument, %s, but was also given %q", cmd.Name(), what, args[1])
		}
		return someArguments(what)(cmd, args)
	}
}
