package experiment

import (
	"context"
	"errors"
	"io"

	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

// A Recipe is all that determines one trace.
type Recipe struct {
	Workload *Workload
	Params   map[string]string
	Seed     int64
	Hints    *hintfile.File // or nil
	Flip     float64
}

// Subject names the trace in results.
func (r Recipe) Subject() Subject {
	s := Subject{Workload: r.Workload.Name, Params: r.Params, Seed: r.Seed, Flipped: r.Flip}
	if r.Hints != nil {
		s.Hints = r.Hints.Name
	}
	return s
}

// A recipeKey is the same for recipes that give the same trace.
type recipeKey struct {
	workload *Workload
	rest     string
}

// lasting is the key as other processes would have it too.
func (k recipeKey) lasting() (string, error) {
	input, err := k.workload.digest()
	return digest(input, k.rest), err
}

func (r Recipe) key() recipeKey {
	w, seed := r.Workload, r.Seed
	if r.Flip == 0 && (w.Scenario == nil || !w.Scenario.Random(r.Params)) {
		seed = 0
	}
	return recipeKey{w, digest(w.Name, r.Params, seed, r.Hints.For(w.Name), r.Flip)}
}

// Build makes the trace. Call release when done with it, in place of its Close.
func (r Recipe) Build(ctx context.Context) (t *trace.Trace, release func(), err error) {
	return r.build(ctx, nil)
}

// WriteBinary builds the trace into a binary file. A scenario's goes there directly, with no temporary copy.
func (r Recipe) WriteBinary(ctx context.Context, file io.Writer) error {
	t, release, err := r.build(ctx, file)
	if err != nil {
		return err
	}
	defer release()
	if r.Workload.Scenario != nil {
		return nil
	}
	return t.WriteBinary(file)
}

// build writes a scenario's trace to scenarioFile, unless that is nil. Its events then cannot be read.
func (r Recipe) build(ctx context.Context, scenarioFile io.Writer) (t *trace.Trace, release func(), err error) {
	w, rules := r.Workload, r.Hints.For(r.Workload.Name)
	advance, end := Watch(ctx, "building the trace of "+w.Name, 0)
	defer end()
	options := trace.Options{Context: ctx, Progress: advance, Flip: trace.Flip{Share: r.Flip, Seed: uint64(r.Seed)}}
	if rules != nil {
		options.Overlay = func(class, site string, _ object.Hints) (add, remove object.Hints) { return rules.Change(class, site) }
	}
	switch {
	case w.Scenario != nil:
		options.Output = scenarioFile
		t, err = w.Scenario.Build(ctx, uint64(r.Seed), r.Params, options)
	case w.loaded == nil:
		var loader formats.Loader
		if loader, err = dumpLoader(r.Params); err == nil {
			t, err = loader.Load(ctx, w.Path, nil, options)
		}
	case rules != nil || r.Flip != 0:
		t, err = trace.Rebuild(w.loaded, options)
	default:
		return w.loaded, func() {}, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(rules.Check(w.Name, &t.Tables), w.unchanged()); err != nil {
		t.Close()
		return nil, nil, err
	}
	return t, func() { t.Close() }, nil
}

// Record describes the recipe's trace for results. A recording's digest is that
// of its events, so its format and its line ends make no difference.
func (r Recipe) Record(ctx context.Context, t *trace.Trace) (record Trace, err error) {
	record = Trace{Subject: r.Subject(), About: r.Workload.About(), Digest: r.Workload.meaning, Notes: t.Notes, Audit: t.Audit}
	if record.Snapshot, err = isSnapshot(ctx, t); err != nil {
		return record, err
	}
	if record.Digest == "" {
		record.Digest, err = digestTrace(t)
	} else if rules := r.Hints.For(r.Workload.Name); rules != nil {
		record.Digest = digest(record.Digest, rules)
	}
	return record, err
}
