package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
)

// A Shell carries out the words of gcsim inspect, and prints their answers.
type Shell struct {
	*Inspector
	Out io.Writer
	// JSON prints each answer as one line of JSON.
	JSON bool
	// Rows cuts long lists short, unless a command gives limit=N. 0 cuts none.
	Rows int
}

// An answer is what one command found. Its fields are its JSON.
type answer interface{ text() string }

// Do carries out one command. A blank line or a comment does nothing, and quit returns io.EOF.
func (s *Shell) Do(ctx context.Context, line string) error {
	fields := strings.Fields(line)
	if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
		return nil
	}
	w, err := lookUp(fields)
	if err != nil {
		return err
	}
	a, err := w.do(s, ctx, fields[1:])
	if err != nil {
		return err
	}
	if !s.JSON {
		_, err = io.WriteString(s.Out, a.text())
		return err
	}
	e := json.NewEncoder(s.Out)
	e.SetEscapeHTML(false)
	return e.Encode(struct {
		Format  string `json:"format"`
		Command string `json:"command"`
		Event   int64  `json:"event"`
		Answer  answer `json:"answer"`
	}{"gcsim-inspect/1", strings.Join(fields, " "), s.replay.Event(), a})
}

// Words lists the commands.
func Words() []string {
	var names []string
	for _, w := range words() {
		names = append(names, w.name)
	}
	return names
}

// find takes a word in any letter case, with or without Factor's trailing dot.
func find(name string) (word, bool) {
	name = strings.TrimSuffix(lower(name), ".")
	for _, w := range words() {
		if w.name == name || slices.Contains(w.aliases, name) {
			return w, true
		}
	}
	return word{}, false
}

func lookUp(fields []string) (word, error) {
	w, ok := find(fields[0])
	switch n := len(fields) - 1; {
	case !ok:
		return w, fmt.Errorf("%w; help lists them", input.Unknown("command", fields[0], Words()))
	case n < w.least:
		return w, fmt.Errorf("%s needs more: write %s", w.name, w.usage())
	case w.most != many && n > w.most:
		return w, fmt.Errorf("%s cannot take %q: write %s", w.name, fields[w.most+1], w.usage())
	}
	return w, nil
}

// Commands makes commands of a program's arguments, and checks their form. An
// argument with a blank in it is a whole command. Any other goes with the
// command before it, unless it is a command's name and that one can do without it.
func Commands(args []string) ([]string, error) {
	var commands [][]string
	open := false
	for _, arg := range args {
		fields := strings.Fields(arg)
		if last := len(commands) - 1; open && len(fields) == 1 && continues(commands[last], fields[0]) {
			commands[last] = append(commands[last], fields[0])
		} else if len(fields) > 0 {
			commands, open = append(commands, fields), len(fields) == 1
		}
	}
	lines := make([]string, len(commands))
	for i, fields := range commands {
		if _, err := lookUp(fields); err != nil {
			return nil, err
		}
		lines[i] = strings.Join(fields, " ")
	}
	return lines, nil
}

func continues(command []string, arg string) bool {
	w, _ := find(command[0])
	next, isWord := find(arg)
	switch n := len(command) - 1; {
	case n < w.least:
		return true
	case n == w.most:
		return false
	case n == 0 && isWord:
		return w.name == "help" || w.name == "time" && next.acts
	}
	return !isWord
}
