package study

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gcsim-project/gcsim/internal/yamlfile/schematest"
)

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	templates := []string{"Workloads: §"}
	for _, k := range keys[1:] {
		templates = append(templates, "workloads: cycles\n"+k.name+": §")
		if k.list {
			templates = append(templates, "workloads: cycles\n"+k.name+": [§]")
		}
	}
	values := append(schematest.Values(), "Cycles", "xml", "CSV", `"csv, LaTeX"`, "Pdf", "Tardy+timely", `"none,ALL"`, "tardy+", "5%", "101%", "0.05", `"0,5 %"`,
		"3X", "2xMin", "1xmin..6xmin/3", "1xmin..6x", "2min", "0x", "1.5x..6x/4", "2x..64MiB", `"2x, 1GiB..2GiB"`, "Default", "8.5CM", "240", "8.5 furlongs", "rounds=4", "{rounds: [4, 5]}",
		`"Copying,generational:tenure=1|4"`, `"copying:threads"`, "hints.yaml", "costs.yaml", "gc.log", "Pauses")
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("hints.yaml", "hints: [{add: tardy}]")
	write("costs.yaml", "pause_threshold: 1us")
	write("gc.log", "Using G1\nGC(0) Pause Young 9M->1M(64M) 1ms")
	// No schema knows which files, plug-ins, metrics and parameters exist.
	elsewhere := regexp.MustCompile(`unknown (workload|collector|parameter|cost profile|metric)|(?i)no such file|cannot find|(hints|costs)\.yaml|gc\.log|is a directory`)
	schematest.Agree(t, Schema(), func(text string) error {
		s, err := tryLoad(t, write("study.yaml", text))
		if err == nil {
			s.Close()
		}
		return err
	}, func(err error) bool { return elsewhere.MatchString(err.Error()) }, templates, values)
}
