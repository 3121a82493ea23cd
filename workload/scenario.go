// Package workload turns scenario files into traces.
//
// A scenario is a small program over real object graphs, written in YAML; the
// language is in docs/scenarios.md. The file is checked against a declared
// grammar, compiled to instructions and closures with its parameters as constants,
// and run on a trace.Builder. A scenario reaches objects only from its variables,
// so it can never use a dead one.
package workload

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

// A Scenario is a checked scenario file. Any number of goroutines may build traces from it.
type Scenario struct {
	About  string
	Params []Param
	// Seed is the seed to use when the user gives none.
	Seed uint64
	// Runtime is what the program runs on, if it says, or if it starts from a JVM dump.
	Runtime trace.Runtime
	// Files lists the other files that the scenario reads.
	Files []string

	root *node
}

// A Param is a number that the user can set. Default is as the file has it.
type Param struct{ Name, Default, Help string }

// Schema returns the JSON Schema of scenario files.
func Schema() []byte { return format.Schema() }

// Read reads and checks a scenario file.
func Read(path string) (*Scenario, error) {
	source, err := input.ReadText(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, source)
}

// Stock returns one of the scenarios that package scenarios lists.
func Stock(name string) (*Scenario, error) {
	source, ok := scenarios.Source(name)
	if !ok {
		return nil, input.Unknown("scenario", name, scenarios.Names())
	}
	return Parse(strings.ToLower(name)+".yaml", source)
}

// Parse checks a scenario, given in UTF-8. Errors call it file, and the files
// that it names are relative to that.
func Parse(file string, source []byte) (*Scenario, error) {
	root, err := format.Parse(file, source)
	if err != nil {
		return nil, err
	}
	s := &Scenario{About: strings.TrimSpace(root.Get("about").Text()), Seed: 1, Runtime: trace.Runtime(root.Get("runtime").Text()), root: root}
	if seed := root.Get("seed"); seed != nil {
		s.Seed = uint64(seed.Int())
	}
	for _, n := range root.Get("params").Items() {
		s.Params = append(s.Params, Param{n.Key, longForm(n, "default").Text(), n.Get("help").Text()})
	}
	if snapshot := root.Get("snapshot"); snapshot != nil {
		path := filepath.FromSlash(snapshot.Text())
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(file), path)
		}
		kind, err := formats.Detect(path)
		if err != nil {
			return nil, snapshot.Wrap(err)
		}
		if kind == formats.HPROF {
			s.Runtime = trace.JVM
		}
		s.Files = []string{path}
	}
	// The length is not judged yet: other parameters may make it fit.
	if _, err := s.declared(nil); err != nil {
		return nil, err
	}
	return s, nil
}

// Check reports the mistakes that show with these parameters before anything runs.
func (s *Scenario) Check(params map[string]string) error {
	c, err := s.declared(params)
	if err != nil {
		return err
	}
	return c.checkLength()
}

// declared compiles the scenario, and tries its declarations on a Builder.
func (s *Scenario) declared(params map[string]string) (*compiler, error) {
	c, err := compile(s.root, params)
	if err != nil {
		return nil, err
	}
	b := trace.NewBuilder(trace.Options{})
	defer b.Close()
	c.m.declare(b)
	return c, b.Err()
}

// Random reports whether the seed can make any difference to the trace.
func (s *Scenario) Random(params map[string]string) bool {
	c, err := compile(s.root, params)
	return err != nil || c.random
}

// Digest returns a hash of what the scenario says, and of the files that it reads.
// Layout, comments and about do not count.
func (s *Scenario) Digest() (string, error) {
	all := sha256.New()
	for _, n := range s.root.Items() {
		if n.Key != "about" {
			spell(all, n)
		}
	}
	for _, path := range s.Files {
		f, err := input.Open(path)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(all, f)
		if f.Close(); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(all.Sum(nil)), nil
}

// spell writes a tree in one fixed form.
func spell(w io.Writer, n *node) {
	fmt.Fprintf(w, "%q%q(", n.Key, n.Text())
	for _, item := range n.Items() {
		spell(w, item)
	}
	fmt.Fprint(w, ")")
}

// Build runs the scenario, with params in place of the defaults that they name.
// The caller closes the trace.
func (s *Scenario) Build(ctx context.Context, seed uint64, params map[string]string, opts trace.Options) (*trace.Trace, error) {
	c, err := compile(s.root, params)
	if err == nil {
		err = c.checkLength()
	}
	if err != nil {
		return nil, err
	}
	opts.Context = ctx
	b := trace.NewBuilder(opts)
	defer b.Close()
	c.m.progress = opts.Progress
	c.m.declare(b)
	err = catch(func() {
		if n := s.root.Get("snapshot"); n != nil {
			b.Pos = n.Position
			check(n, formats.BuildSnapshot(ctx, b, s.Files[0], global(c.globals[snapshotName].index)))
		}
		c.m.run(ctx, seed, c.main)
	})
	// A Builder that has failed answers null, which the program may have tripped on.
	if err != nil && b.Err() == nil {
		return nil, err
	}
	return b.Finish()
}
