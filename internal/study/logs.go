package study

// This file has the defaults that come from the user's own program: from its log, and from its runtime.

import (
	"cmp"
	"fmt"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/launch"
	"github.com/gcsim-project/gcsim/sim"
)

// mostCompared bounds the runs that are set against a log, as each gets a table and a plot.
const mostCompared = 100

func (s *Study) addLog(v value) error {
	s.logs = append(s.logs, s.path(v))
	s.firstTime("against", "", v)
	return nil
}

// FollowLog gives a grid the log's collector, heap and cores, where it has none of its own.
func FollowLog(g *experiment.Grid, l *gclog.Log) error {
	logged, at := l.Settings(), input.Position{File: l.Name()}
	if g.Collectors == nil {
		if logged.Collector == "" && l.Collector != "" {
			return at.Errorf("this is a log of %s, which gcsim does not have; name the nearest collector with -c", l.Collector)
		} else if logged.Collector == "" {
			return at.Errorf("this log lacks its first lines, and could be Serial's or Parallel's; name its other files too, or the collector with -c")
		}
		spec, err := g.Registry.Parse(logged.Collector)
		if err != nil {
			return at.Errorf("%w", err)
		}
		g.Collectors = []collectors.Spec{spec}
	}
	if g.Heaps == nil {
		g.Heaps = []experiment.Heap{{Bytes: logged.Heap}}
	}
	g.Cores = cmp.Or(g.Cores, min(logged.Cores, mostCores))
	return nil
}

// fillDefaults chooses what neither the flags nor the file gave.
func (s *Study) fillDefaults() (err error) {
	for i, w := range s.Workloads {
		if r := w.Runtime(s.ctx); i == 0 {
			s.Runtime = r
		} else if r != s.Runtime {
			s.Runtime = ""
		}
	}
	if s.logs != nil {
		if s.Against, err = gclog.ReadOne(s.ctx, s.logs...); err == nil {
			err = FollowLog(&s.Grid, s.Against)
		}
		if runs := s.Runs(); err == nil && runs > mostCompared {
			err = fmt.Errorf("this is %.0f runs, and the most that can be set against a log is %d", runs, mostCompared)
		}
		if err != nil {
			return key{name: "against", flag: "against"}.blame(value{at: s.written[entry{"against", ""}]}, err)
		}
		if s.From == "" && s.Against.Whole {
			s.From = sim.FromStart
		}
	}
	if s.Collectors != nil {
		return nil
	}
	names := s.request.Collectors
	if s.request.ByRuntime && s.Runtime != "" {
		names = launch.Collectors(s.Runtime)
	}
	for _, v := range plain(names) {
		if err := s.addCollectors(v); err != nil {
			return err
		}
	}
	return nil
}
