package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
)

// addFlags gives a command the shared flags of these groups. a.loadStudy reads them.
func (a *app) addFlags(cmd *cobra.Command, groups study.Group) {
	cmd.Flags().SortFlags = false
	study.AddFlags(cmd.Flags(), groups)
	if groups&study.Folder == 0 {
		// So that one set of flags serves every command of a script.
		cmd.Flags().Bool("no-report", false, "changes nothing, as this command writes no folder")
	}
	for flag, words := range map[string][]string{
		"collector": a.collectors.Names(), "format": study.Formats, "ignore-hints": append(object.HintNames(), "all", "none"),
	} {
		// It fails only for a flag that this command lacks.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
	if groups&study.OneTrace != 0 && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = completeStock(scenarios.Names())
	}
}

// completeStock offers the names that fit, and otherwise files.
func completeStock(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, start string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, start) }), cobra.ShellCompDirectiveDefault
	}
}

// loadStudy reads the command's shared flags, over the request's workloads or
// study file. The study is closed when the command ends.
func (a *app) loadStudy(cmd *cobra.Command, r study.Request) (*study.Study, error) {
	r.Flags, r.Registry, r.Stdin = cmd.Flags(), a.collectors, a.stdin
	if r.Collectors == nil {
		r.Collectors = all.Classic
	}
	s, err := study.Load(cmd.Context(), r)
	if err != nil {
		return nil, err
	}
	a.inputs, a.cleanups = append(a.inputs, s.Inputs...), append(a.cleanups, s.Close)
	return s, nil
}

// buildTrace builds the one trace of a study, for a command that has the flags
// of study.OneTrace. The trace is closed when the command ends.
func (a *app) buildTrace(ctx context.Context, s *study.Study) (*trace.Trace, experiment.Recipe, error) {
	recipe, err := onlyRecipe(s)
	if err != nil {
		return nil, recipe, err
	}
	t, release, err := recipe.Build(ctx)
	if err == nil {
		a.cleanups = append(a.cleanups, release)
	}
	return t, recipe, err
}

func onlyRecipe(s *study.Study) (experiment.Recipe, error) {
	recipes := s.Recipes()
	if len(recipes) != 1 {
		return experiment.Recipe{}, errors.New("this command takes one trace: name one workload, and give --set and --flip-hints one value each")
	}
	return recipes[0], nil
}
