package gate

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
)

// A group is the runs that differ only in their seed, in the grid's order.
type group []*experiment.Run

// settingOf names a run's group.
func settingOf(r experiment.Run) string {
	r.Seed = 0
	return strings.Replace(r.Label(), fmt.Sprintf(", seed 0, %s,", r.Collector), fmt.Sprintf(", %s,", r.Collector), 1)
}

func groups(runs []experiment.Run) []group {
	var all []group
	index := map[string]int{}
	for i := range runs {
		key := settingOf(runs[i])
		if _, seen := index[key]; !seen {
			index[key], all = len(all), append(all, nil)
		}
		all[index[key]] = append(all[index[key]], &runs[i])
	}
	return all
}

// heap is the mean of the runs' heaps, which differ where they are multiples of the live bytes.
func (g group) heap() object.Bytes {
	sum := 0.0
	for _, r := range g {
		sum += float64(r.HeapBytes)
	}
	return object.Bytes(sum / float64(len(g)))
}

// pair finds the baseline's run for each of now. Where only parameters, the
// hints file or the first seed differ, and there is no doubt, that is a change
// to the workload, which the gate is there to measure.
func pair(base, now []experiment.Run) map[*experiment.Run]*experiment.Run {
	loosely := func(r experiment.Run) string {
		r.Params, r.Hints = nil, ""
		return settingOf(r)
	}
	baseGroups, nowGroups := groups(base), groups(now)
	matches := make([]group, len(nowGroups))
	for _, name := range []func(experiment.Run) string{loosely, settingOf} {
		candidates, rivals := map[string][]group{}, map[string]int{}
		for _, g := range baseGroups {
			candidates[name(*g[0])] = append(candidates[name(*g[0])], g)
		}
		for _, g := range nowGroups {
			rivals[name(*g[0])]++
		}
		for i, g := range nowGroups {
			if key := name(*g[0]); rivals[key] == 1 && len(candidates[key]) == 1 {
				matches[i] = candidates[key][0]
			}
		}
	}
	partners := map[*experiment.Run]*experiment.Run{}
	for i, g := range nowGroups {
		bySeed := map[int64]*experiment.Run{}
		for _, before := range matches[i] {
			bySeed[before.Seed] = before
		}
		for j, run := range g {
			if len(matches[i]) == len(g) {
				partners[run] = matches[i][j]
			} else if before := bySeed[run.Seed]; before != nil {
				partners[run] = before
			}
		}
	}
	return partners
}
