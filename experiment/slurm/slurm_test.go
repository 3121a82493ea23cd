package slurm

import "testing"

func TestShardsAreListedAsSbatchTakesThem(t *testing.T) {
	for want, shards := range map[string][]int{"0": {0}, "0-3": {0, 1, 2, 3}, "1,3-4,7,9-11": {1, 3, 4, 7, 9, 10, 11}} {
		if got := ranges(shards); got != want {
			t.Errorf("%v: got %q, want %q", shards, got, want)
		}
	}
}
