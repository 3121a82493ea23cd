package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/gcsim-project/gcsim/internal/texttable"
)

const (
	redrawEvery = 100 * time.Millisecond
	// A log gets a line this often while there is news, and otherwise a sign of life.
	logEvery, repeatEvery = 5 * time.Second, time.Minute
)

// A meter shows how far a command is: as a bar on a terminal, and otherwise as
// plain lines. It is silent while there is neither a count nor a task.
type meter struct {
	w        io.Writer
	terminal bool

	mu          sync.Mutex
	unit        string
	done, total int
	tasks       []*task // oldest first
	bar         *progressbar.ProgressBar

	began, logged time.Time
	line          string // the last that was logged
}

// A task is a build or a replay that is under way.
type task struct {
	what   string
	total  int64
	events atomic.Int64
}

func (t *task) String() string {
	what, events := texttable.Clean(t.what), t.events.Load()
	switch {
	case events == 0:
		return what
	case t.total == 0:
		return fmt.Sprintf("%s: %s events", what, humanize.Comma(events))
	}
	return fmt.Sprintf("%s: %.0f%%", what, 100*float64(events)/float64(t.total))
}

// start shows progress until stop is called.
func (m *meter) start() (stop func()) {
	m.began = time.Now()
	m.logged = m.began
	ticker, stopped := time.NewTicker(redrawEvery), make(chan struct{})
	go func() {
		for {
			select {
			case now := <-ticker.C:
				m.show(now)
			case <-stopped:
				return
			}
		}
	}()
	return func() { ticker.Stop(); close(stopped) }
}

// watch is an experiment.Watcher.
func (m *meter) watch(what string, total int64) (advance func(int64), end func()) {
	t := &task{what: what, total: total}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tasks = append(m.tasks, t)
	return t.events.Store, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.tasks = slices.DeleteFunc(m.tasks, func(other *task) bool { return other == t }); m.idle() {
			m.erase()
		}
	}
}

func (m *meter) idle() bool { return m.total == 0 && len(m.tasks) == 0 }

func (m *meter) erase() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

func (m *meter) show(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.idle() {
		return
	}
	var parts []string
	if m.total > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d %s", m.done, m.total, m.unit))
	}
	if len(m.tasks) > 0 {
		parts = append(parts, m.tasks[0].String())
	}
	line := strings.Join(parts, "; ")
	if m.terminal {
		m.draw(line)
	} else if quiet := now.Sub(m.logged); quiet >= repeatEvery || quiet >= logEvery && line != m.line {
		m.logged, m.line = now, line
		fmt.Fprintf(m.w, "[%s] %s\n", now.Sub(m.began).Round(time.Second), line)
	}
}

func (m *meter) draw(line string) {
	length := m.total
	if length == 0 {
		length = -1 // a spinner
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions(length, progressbar.OptionSetWriter(m.w), progressbar.OptionSetWidth(10),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	}
	// A line that wraps cannot be redrawn, so a long one loses its middle.
	const room = 50
	if letters := []rune(line); len(letters) > room {
		line = string(letters[:room-19]) + "…" + string(letters[len(letters)-18:])
	}
	m.bar.Describe(line)
	_ = m.bar.Set(m.done)
}

// count sets how many of the command's units are done.
func (m *meter) count(unit string, done, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if total != m.total || done < m.done {
		m.erase()
	}
	m.unit, m.done, m.total = unit, done, total
}

// progress returns a function that shows how many units of a job are done.
func (a *app) progress(unit string) func(done, total int) {
	return func(done, total int) { a.meter.count(unit, done, total) }
}

// clearProgress ends the count, before the command prints.
func (a *app) clearProgress() { a.meter.count("", 0, 0) }
