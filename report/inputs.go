package report

// Results name files as they were typed, so that they are the same wherever they were made.
// This file finds those files again, for the commands that the page gives.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gcsim-project/gcsim/experiment"
)

// An Input is a file by the name that results give it, and the folder that the name starts from.
type Input struct {
	Name   string `json:"name"`
	Folder string `json:"folder"` // empty for the current one
}

// InputsOf returns the Inputs that were recorded with the results in dir or, failing
// that, the files that they name in the current folder.
func InputsOf(dir string, results *experiment.Results) []Input {
	m, _ := readManifest(dir) // without it, the commands only lack their folder
	for i, in := range m.Inputs {
		if folder := filepath.FromSlash(in.Folder); !filepath.IsAbs(folder) {
			m.Inputs[i].Folder = filepath.Join(resolved(dir), folder)
		}
	}
	if m.Inputs != nil {
		return m.Inputs
	}
	names := slices.Concat(
		each(results.Traces, func(t experiment.Trace) string { return t.Workload }),
		each(results.Traces, func(t experiment.Trace) string { return t.Hints }),
		each(results.Costs, func(c experiment.Costs) string { return c.Name }))
	return each(keep(distinct(names), func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.Mode().IsRegular()
	}), func(name string) Input { return Input{Name: name} })
}

// RecordInputs keeps them in a folder that gets results but no report, as a shard's does.
func RecordInputs(dir string, inputs []Input) error {
	m, err := readManifest(dir)
	if inputs = seenFrom(dir, inputs); err != nil || len(inputs) == 0 {
		return err
	}
	return writeManifest(dir, m.Files, inputs)
}

// seenFrom gives the inputs whose names are relative, with their folders relative to dir.
// So a project can be moved with its reports, and a page that is shared names no home folder.
func seenFrom(dir string, inputs []Input) []Input {
	return each(keep(inputs, func(in Input) bool { return !filepath.IsAbs(in.Name) }), func(in Input) Input {
		folder := resolved(in.Folder)
		if relative, err := filepath.Rel(resolved(dir), folder); err == nil {
			folder = relative
		}
		return Input{in.Name, filepath.ToSlash(folder)}
	})
}

// resolved makes a path absolute, and follows the links in as much of it as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// workFolder is where the page's commands run, or empty if that does not matter.
func workFolder(inputs []Input) string {
	if len(inputs) == 0 {
		return ""
	}
	return inputs[0].Folder
}

// relocate mends a command for the work folder: hints or costs given by a flag may start from another than a study's workloads.
func relocate(command string, inputs []Input) string {
	for _, in := range inputs {
		path, err := filepath.Rel(workFolder(inputs), filepath.Join(in.Folder, in.Name))
		if err != nil { // the work folder lies above the report, and its name is not known here
			continue
		}
		for _, flag := range []string{" --hints ", " --costs "} {
			if in.Folder != workFolder(inputs) {
				command = strings.ReplaceAll(command, flag+shellescape.Quote(in.Name), flag+shellescape.Quote(filepath.ToSlash(path)))
			}
		}
	}
	return command
}
