package collectortest

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A shrinker looks for a shorter trace on which a collector breaks the rules, by delta debugging (Zeller, 2002).
type shrinker struct {
	best   trial
	header string
	events []string // of best
	// budget is how many more events it may replay.
	budget int
}

// shrink returns the shortest failing trial that it finds within its budget.
func shrink(ctx context.Context, failed trial) trial {
	s := &shrinker{best: failed, budget: 150_000}
	for line := range strings.Lines(failed.text) {
		if verb, _, _ := strings.Cut(line, " "); verb == "gcsim-trace" || verb == "resource" || verb == "class" {
			s.header += line
		} else {
			s.events = append(s.events, strings.TrimSpace(line))
		}
	}
	c := failed.config
	c.Objects, c.Finalizer = nil, nil
	// The barriers of a run depend on the hints in all of its trace, so cutting off the end can hide the failure.
	if !s.try(ctx, s.upToFailure(), c) && !s.try(ctx, s.events, c) {
		return failed
	}
	if c.Stress {
		c.Stress = false // which the command line lacks
		s.try(ctx, collectingAlways(s.events), c)
	}
	// Often the middle is only garbage that brings on a collection, and a call can stand for that.
	for n := 16; 2*n < len(s.events); n *= 4 {
		ends := slices.Concat(s.events[:n], s.events[len(s.events)-n:], []string{"collect", "collect 2"})
		if s.try(ctx, ends, s.best.config) {
			break
		}
	}
	for chunk := len(s.events) / 2; chunk > 0; chunk /= 2 {
		for end := len(s.events); end > 0 && s.budget > 0; end = min(end-chunk, len(s.events)) {
			s.try(ctx, slices.Concat(s.events[:max(end-chunk, 0)], s.events[end:]), s.best.config)
		}
	}
	return s.best
}

// try keeps a trace if it is valid and the collector still breaks the rules on it.
func (s *shrinker) try(ctx context.Context, events []string, c sim.Config) bool {
	events = renumber(events)
	s.budget -= len(events) + 100 // starting a run costs about as much as that many events
	text := s.header + strings.Join(events, "\n") + "\n"
	t, err := trace.ReadText(ctx, strings.NewReader(text), "case", trace.Options{})
	if err != nil {
		return false
	}
	defer t.Close()
	r, err := sim.Run(ctx, t, c)
	if err != nil || r.Status != sim.Failed {
		return false
	}
	s.best, s.events = trial{text, c, r}, events
	return true
}

func (s *shrinker) upToFailure() []string {
	n := 0
	for left := s.best.result.Metrics["events"].Int(); left > 0 && n < len(s.events); n++ {
		if !strings.HasPrefix(s.events[n], "thread ") { // which is no event
			left--
		}
	}
	return s.events[:n]
}

func collectingAlways(events []string) (with []string) {
	for _, e := range events {
		if strings.HasPrefix(e, "new ") {
			with = append(with, "collect")
		}
		with = append(with, e)
	}
	return with
}

// renumber drops the events that name an object whose birth is gone, and numbers the births from 1, as messages do.
func renumber(events []string) (kept []string) {
	ids := map[string]string{}
	// rename takes an object, a slot or a root.
	rename := func(word *string) bool {
		id, _, _ := strings.Cut(*word, ".")
		if id[0] < '0' || id[0] > '9' {
			return true
		}
		*word = ids[id] + (*word)[len(id):]
		return ids[id] != ""
	}
	for _, e := range events {
		words, known := strings.Fields(e), true
		switch words[0] {
		case "new":
			if known = rename(&words[3]); known {
				ids[words[1]] = strconv.Itoa(len(ids) + 1)
				words[1] = ids[words[1]]
			}
		case "set":
			known = rename(&words[1]) && rename(&words[2])
		case "get", "hint", "finalize", "pin", "unpin", "touch":
			known = rename(&words[1])
		}
		if known {
			kept = append(kept, strings.Join(words, " "))
		}
	}
	return kept
}
