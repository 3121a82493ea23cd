package slurm

import (
	"strings"
	"testing"
)

func TestShardsAreListedAsSbatchTakesThem(t *testing.T) {
	for want, shards := range map[string][]int{"0": {0}, "0-3": {0, 1, 2, 3}, "1,3-4,7,9-11": {1, 3, 4, 7, 9, 10, 11}} {
		if got := ranges(shards); got != want {
			t.Errorf("%v: got %q, want %q", shards, got, want)
		}
	}
}

func TestAThrottleIsKeptHoweverItIsWritten(t *testing.T) {
	for options, want := range map[string]string{
		"--array=%4": "%4", "--array=0-99%4": "%4", "--array %4": "%4", "-a%4": "%4", "-a 1-2%4": "%4", "--array=0-3": "", "-pgpu": "%9",
	} {
		rest, got := takeThrottle(strings.Fields(options+" --account=a%b"), "0-1%9")
		if got != want || strings.TrimPrefix(strings.Join(rest, " "), "-pgpu ") != "--account=a%b" {
			t.Errorf("%s: got %q beside %q, want %q", options, got, rest, want)
		}
	}
}
