package experiment

// This file names builds and inputs, for results and for the keys of a Store.

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gcsim-project/gcsim/input"
)

const module = "github.com/gcsim-project/gcsim"

// version is set by the linker in a release.
var version string

// Version returns the version of gcsim in this program, which may be a plug-in's.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	if version == "" {
		return "(devel)"
	}
	return version
}

// Commit returns the commit that gcsim was built from, with "+dirty" if files were
// changed since. It is empty if Go recorded none, as under -buildvcs=false.
func Commit() string {
	info, _ := debug.ReadBuildInfo()
	return commitOf(info)
}

func commitOf(info *debug.BuildInfo) string {
	if info == nil || info.Main.Path != module { // a plug-in's program has its own commit
		return ""
	}
	var commit, dirty string
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			commit = s.Value
		} else if s.Key == "vcs.modified" && s.Value == "true" {
			dirty = "+dirty"
		}
	}
	return commit + dirty
}

// buildDigest tells this program from every other build. A version would not:
// a collector under development changes while its version stays.
var buildDigest = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return digestFile(path)
})

func digestFile(path string) (string, error) {
	f, err := input.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := xxhash.New() // SHA-256 would take as long as importing the file does
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

// digest names plain values by their content.
func digest(values ...any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(values); err != nil {
		panic(err) // no caller passes what JSON cannot hold
	}
	return shortHex(h.Sum(nil))
}

func shortHex(sum []byte) string { return hex.EncodeToString(sum[:16]) }
