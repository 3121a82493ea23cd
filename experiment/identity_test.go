package experiment

import (
	"runtime/debug"
	"testing"
)

func TestCommitIsGcsimsOwnAndSaysIfFilesChanged(t *testing.T) {
	for want, build := range map[string][2]string{"abc": {module, "false"}, "abc+dirty": {module, "true"}, "": {"example.com/plugin", "true"}} {
		info := &debug.BuildInfo{
			Main:     debug.Module{Path: build[0]},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: build[1]}},
		}
		if got := commitOf(info); got != want {
			t.Errorf("%v gives %q, want %q", build, got, want)
		}
	}
}
