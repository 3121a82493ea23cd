package yamlfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
)

// A Format declares one kind of file. Besides its Keys, a file may have
// "format: gcsim-KIND/VERSION".
type Format struct {
	Kind    string // such as "study"
	Version int
	Keys    []Key
	// Types holds the types that Ref names.
	Types map[string]Type
}

// Tag returns the value of the format key, for those who write such a file.
func (f *Format) Tag() string { return fmt.Sprintf("gcsim-%s/%d", f.Kind, f.Version) }

// Read reads and checks a file. Its errors are *input.Error.
func (f *Format) Read(path string) (*Node, error) {
	text, err := input.ReadText(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return f.Parse(path, text)
}

// Parse checks text in UTF-8, as input.ReadText gives it, and calls it file in errors.
func (f *Format) Parse(file string, text []byte) (*Node, error) {
	root, err := parse(file, text)
	if err != nil {
		return nil, err
	}
	// The version goes first: a newer file may have keys that are unknown here.
	for _, n := range root.children {
		if sameWord(n.Key, "format") {
			if err := f.checkTag(n.text); err != nil {
				return nil, n.Wrap(err)
			}
		}
	}
	return f.root().check(f, root)
}

func (f *Format) checkTag(tag string) error {
	kind, number, _ := strings.Cut(strings.TrimSpace(tag), "/")
	version, err := strconv.Atoi(number)
	switch {
	case !sameWord(kind, "gcsim-"+f.Kind) || err != nil || version < 1:
		return fmt.Errorf("expected %s, found %.40q", f.Tag(), tag)
	case version > f.Version:
		return fmt.Errorf("%s is newer than this gcsim, which reads %s", tag, f.Tag())
	}
	return nil
}

func (f *Format) root() Type {
	var tags []string
	for version := range f.Version {
		tags = append(tags, fmt.Sprintf("gcsim-%s/%d", f.Kind, version+1))
	}
	tag := Key{Name: "format", Type: Written(Form{Words: tags}), Help: "The version of this file's format: " + f.Tag() + "."}
	return Record(append([]Key{tag}, f.Keys...)...)
}
