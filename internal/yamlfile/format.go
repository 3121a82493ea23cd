package yamlfile

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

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
	tag := Key{Name: "format", Type: Text, Help: "The version of this file's format: " + f.Tag() + "."}
	return Record(append([]Key{tag}, f.Keys...)...)
}

// Schema returns the format's JSON Schema. It has keys and keywords as they are
// declared, though the reader takes any letter case.
func (f *Format) Schema() []byte {
	s := f.root().schema()
	s.Schema, s.Title = "https://json-schema.org/draft/2020-12/schema", "gcsim "+f.Kind
	s.Defs = map[string]*jsonschema.Schema{}
	for name, t := range f.Types {
		s.Defs[name] = t.schema()
	}
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		panic(err) // only a wrong declaration can do this
	}
	return append(text, '\n')
}
