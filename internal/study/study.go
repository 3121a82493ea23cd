// Package study turns flags, a study file, or both, into a grid of runs.
//
// Each setting is declared once, in keys.go, as a flag and as a key of the
// file. Both give plain text, which is read in one place.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/gate"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/studies"
	"github.com/gcsim-project/gcsim/trace"
)

// A Study is what to run, and what to do with the results. Close it afterwards.
type Study struct {
	experiment.Grid
	Budgets []gate.Budget
	// Runtime is what all the workloads' programs ran on, if they agree.
	Runtime trace.Runtime
	// Against is the log to compare the runs with, or nil.
	Against *gclog.Log

	Jobs     int
	Memory   object.Bytes
	Format   string // one of Formats
	Out      string // empty for the command's own choice
	NoReport bool
	Report   report.Options

	// Inputs lists every file that the study reads.
	Inputs []string

	// The rest serves Load.
	ctx     context.Context
	request Request
	logs    []string
	// flagParams says which of Params came from flags.
	flagParams map[string]bool
	// afterBareNumber says that the last heap had no unit.
	afterBareNumber bool
	// listed is the length so far of the list that is being read.
	listed  int
	written map[entry]input.Position
}

// An entry is a workload, a collector, a heap, a label or a parameter, by its text.
type entry struct{ kind, text string }

// Blame gives a line of the study file to a setting that a workload refused.
func (s *Study) Blame(err error) error {
	if refused, ok := errors.AsType[*experiment.SettingError](err); ok {
		if at := s.written[entry{refused.Kind, refused.Text}]; at.File != "" {
			return at.Errorf("%w", err)
		}
	}
	return err
}

// A Request is the sources of a study.
type Request struct {
	// File is a study file, the name of a stock study, or empty.
	File string
	// Workloads are from the command line. Like Flags, they override the file.
	Workloads []string
	Flags     *pflag.FlagSet

	Registry collectors.Registry
	// Collectors names those to use if none is given.
	Collectors []string
	// ByRuntime puts the collectors of the workloads' runtime in their place, if they have one.
	ByRuntime bool
	Stdin     io.Reader
}

// A value is one setting's text, and where it is from.
type value struct {
	text string
	at   input.Position // zero for a flag
}

// dir returns the folder that a path in the value starts from.
func (v value) dir() string {
	if v.at.File == "" {
		return ""
	}
	return filepath.Dir(v.at.File)
}

// blame says where a bad value was written, unless the fault is in a file that it names.
func (k key) blame(v value, err error) error {
	inner, inFile := errors.AsType[*input.Error](err)
	switch {
	case inFile && (inner.Line > 0 || v.at.File == ""):
		return err
	case v.at.File != "":
		return v.at.Errorf("%s: %s", k.name, err.Error())
	case k.flag == "":
		return err
	}
	return fmt.Errorf("--%s: %w", k.flag, err)
}

// Load reads and checks a study. It builds no trace.
func Load(ctx context.Context, r Request) (_ *Study, err error) {
	s := &Study{ctx: ctx, request: r, Format: Formats[0], flagParams: map[string]bool{}, written: map[entry]input.Position{}}
	s.Registry = r.Registry
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	root, err := s.readFile()
	if err != nil {
		return nil, err
	}
	s.About = root.Get("about").Text()
	for _, k := range keys {
		values, given := k.fromFlags(r)
		if !given || k.merges {
			inFile, err := k.fromFile(root)
			if err != nil {
				return nil, err
			}
			values = append(values, inFile...)
		}
		s.listed = 0
		for _, v := range k.entries(values) {
			if err := cmp.Or(k.apply(s, v), s.count(1)); err != nil {
				return nil, k.blame(v, err)
			}
		}
	}
	if err := s.fillDefaults(); err != nil {
		return nil, err
	}
	if s.Budgets, err = gate.ReadBudgets(root.Get("budgets")); err != nil {
		return nil, err
	}
	s.Report.Jobs = s.Jobs
	if len(s.Workloads) == 0 && root == nil {
		return s, nil
	}
	err = s.Blame(s.Check())
	_, inFile := errors.AsType[*input.Error](err)
	if refused, ok := errors.AsType[*experiment.SettingError](err); ok && !inFile {
		err = fmt.Errorf("--%s: %w", refused.Kind, err)
	} else if err != nil && root != nil && !inFile {
		err = root.Errorf("%w", err)
	}
	return s, err
}

// Close releases the workloads.
func (s *Study) Close() {
	for _, w := range s.Workloads {
		w.Close()
	}
}

func (s *Study) readFile() (*yamlfile.Node, error) {
	name := s.request.File
	if name == "" {
		return nil, nil
	}
	if text, ok := studies.Source(name); ok {
		return format().Parse(name, text)
	}
	s.Inputs = append(s.Inputs, name)
	root, err := format().Read(name)
	return root, experiment.SuggestStock(err, "study", name, studies.Names())
}

// StockAbout returns the description of a stock study.
func StockAbout(name string) (string, error) {
	root, err := (&Study{request: Request{File: name}}).readFile()
	return root.Get("about").Text(), err
}

func format() *yamlfile.Format {
	f := &yamlfile.Format{Kind: "study", Version: 1, Keys: []yamlfile.Key{{Name: "about", Type: yamlfile.Text, Help: "What the study is for."}}}
	for _, k := range keys {
		help := strings.ToUpper(k.help[:1]) + k.help[1:] + "."
		f.Keys = append(f.Keys, yamlfile.Key{Name: k.name, Type: k.fileType(), Help: help, Required: k.flag == ""})
	}
	f.Keys = append(f.Keys, yamlfile.Key{Name: "budgets", Type: gate.BudgetsType, Help: "For gcsim check: the bounds on each metric."})
	return f
}

// Schema returns the JSON Schema of a study file.
func Schema() []byte { return format().Schema() }

// AddFlags declares the flags of these groups.
func AddFlags(flags *pflag.FlagSet, groups Group) {
	for _, k := range keys {
		if k.group&groups != 0 {
			k.declare(flags)
		}
	}
}

// AddNamedFlags declares single flags.
func AddNamedFlags(flags *pflag.FlagSet, names ...string) {
	for _, k := range keys {
		if slices.Contains(names, k.flag) {
			k.declare(flags)
		}
	}
}

func (k key) declare(flags *pflag.FlagSet) {
	if k.arg == "" {
		flags.BoolP(k.flag, k.short, false, k.help)
	} else {
		flags.VarP(&flagValue{key: k}, k.flag, k.short, k.help)
	}
}

// A flagValue keeps a flag's texts until Load reads them.
type flagValue struct {
	key   key
	texts []string
}

func (f *flagValue) String() string { return strings.Join(f.texts, ",") }
func (f *flagValue) Type() string   { return f.key.arg }

func (f *flagValue) Set(text string) error {
	if len(f.texts) > 0 && !f.key.list && !f.key.merges && text != f.texts[0] {
		return fmt.Errorf("it is given twice, first as %q", f.texts[0])
	}
	f.texts = append(f.texts, text)
	return nil
}

func plain(texts []string) []value {
	var values []value
	for _, text := range texts {
		values = append(values, value{text: text})
	}
	return values
}

func (k key) fromFlags(r Request) (values []value, given bool) {
	if k.flag == "" {
		return plain(r.Workloads), len(r.Workloads) > 0
	}
	flag := r.Flags.Lookup(k.flag)
	if flag == nil || !flag.Changed {
		return nil, false
	}
	if own, ok := flag.Value.(*flagValue); ok {
		return plain(own.texts), true
	}
	if k.arg == "" {
		return plain([]string{flag.Value.String()}), true
	}
	return nil, false // the command has its own use for this name
}

func (k key) fromFile(root *yamlfile.Node) ([]value, error) {
	n := root.Get(k.name)
	switch {
	case n == nil:
		return nil, nil
	case k.arg == "" && !k.list:
		return []value{{fmt.Sprint(n.Bool()), n.Position}}, nil
	case n.Kind == yamlfile.Scalar:
		return []value{{n.Text(), n.Position}}, nil
	case len(n.Items()) == 0 && k.needsEntry:
		if k.flag == "" {
			return nil, n.Errorf("%s: the list is empty, so there is nothing to run", k.name)
		}
		return nil, n.Errorf("%s: the list is empty; leave the key out for the default", k.name)
	}
	var values []value
	for _, item := range n.Items() {
		v := value{item.Text(), item.Position}
		if n.Kind == yamlfile.Mapping {
			v.text = item.Key + "=" + strings.Join(item.Texts(), ", ")
		}
		values = append(values, v)
	}
	return values, nil
}

// entries splits lists at their commas, as the key has it.
func (k key) entries(values []value) []value {
	if !k.list {
		return values
	}
	var entries []value
	for _, v := range values {
		texts := strings.Split(v.text, ",")
		if k.flag == "" || k.flag == "against" {
			texts = SplitPaths(v.text, v.dir(), scenarios.Names())
		}
		for _, text := range texts {
			if k.flag != "" {
				text = strings.TrimSpace(text)
			}
			entries = append(entries, value{text, v.at})
		}
	}
	if k.join != nil {
		return k.join(entries)
	}
	return entries
}
