package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func (a *app) traceCommand() *cobra.Command {
	var out, format string
	var top int
	cmd := &cobra.Command{
		Use:   "trace WORKLOAD [-o FILE]",
		Short: "Generate, convert or describe a trace",
		Example: `  gcsim trace server                       # sizes, lifetimes and live bytes, by class and site
  gcsim trace server --seed 7 -o server.gct
  gcsim trace app.heapsnapshot -o app.txt
  gcsim trace cycles -o - | head`,
		Args: oneArgument("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format = strings.ToLower(format); format != "table" && format != "json" {
				return input.Unknown("format", format, []string{"table", "json"})
			}
			write, err := traceWriter(out)
			if err != nil && cmd.Flags().Changed("out") {
				return err
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args})
			if err != nil {
				return err
			}
			if err := a.claim(out); err != nil {
				return err
			}
			if isBinaryName(out) {
				recipe, err := onlyRecipe(s)
				if err != nil {
					return err
				}
				return a.write(out, func(w io.Writer) error { return recipe.WriteBinary(cmd.Context(), interruptible{cmd.Context(), w}) })
			}
			t, recipe, err := a.buildTrace(cmd.Context(), s)
			if err != nil {
				return err
			}
			if out == "" {
				return a.describeTrace(cmd.Context(), t, recipe.Workload.Name, format, top)
			}
			return a.write(out, func(w io.Writer) error { return write(t, interruptible{cmd.Context(), w}) })
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the trace to `FILE`: .gct is binary, .txt text (also .txt.gz, .txt.zst), - text on standard output")
	cmd.Flags().StringVar(&format, "format", "table", "of the description: table or json")
	cmd.Flags().IntVar(&top, "top", 15, "list the `N` classes and sites that allocate most; 0 lists all, as json does")
	cmd.MarkFlagsMutuallyExclusive("out", "format")
	a.addFlags(cmd, study.OneTrace)
	return cmd
}

func isBinaryName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gct") }

// traceWriter chooses the format that a file's name asks for.
func traceWriter(path string) (func(*trace.Trace, io.Writer) error, error) {
	packed := func(t *trace.Trace, w io.WriteCloser) error { return cmp.Or(t.WriteText(w), w.Close()) }
	switch name := strings.ToLower(filepath.Base(path)); {
	case isBinaryName(path):
		return (*trace.Trace).WriteBinary, nil
	case strings.HasSuffix(name, ".txt") || path == toStdout:
		return (*trace.Trace).WriteText, nil
	case strings.HasSuffix(name, ".txt.gz"):
		return func(t *trace.Trace, w io.Writer) error { return packed(t, gzip.NewWriter(w)) }, nil
	case strings.HasSuffix(name, ".txt.zst"):
		return func(t *trace.Trace, w io.Writer) error {
			z, err := zstd.NewWriter(w)
			if err != nil {
				return err
			}
			return packed(t, z)
		}, nil
	}
	return nil, fmt.Errorf("cannot tell the format from the name %q: end it with .gct, .txt, .txt.gz or .txt.zst, or give - for standard output", path)
}

// interruptible lets Ctrl-C stop a long write.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.w.Write(p)
}

// traceDescription is the JSON of `gcsim trace`. Its totals have the names of a run's metrics.
type traceDescription struct {
	Format           string           `json:"format"`
	Workload         string           `json:"workload"`
	Events           int64            `json:"events"`
	AllocatedObjects int64            `json:"allocated_objects"`
	AllocatedBytes   object.Bytes     `json:"allocated_bytes"`
	LiveObjectsMax   int64            `json:"live_objects_max"`
	LiveBytesMax     object.Bytes     `json:"live_bytes_max"`
	LiveObjectsEnd   int64            `json:"live_objects_end"`
	LiveBytesEnd     object.Bytes     `json:"live_bytes_end"`
	Work             object.Nanos     `json:"work_ns"`
	Notes            []string         `json:"notes,omitempty"`
	Audit            []trace.AuditRow `json:"audit,omitempty"`
	*trace.Description
}

func (a *app) describeTrace(ctx context.Context, t *trace.Trace, name, format string, top int) error {
	d, err := trace.Describe(ctx, t)
	if err != nil {
		return err
	}
	if format == "json" {
		return a.printJSON(traceDescription{
			"gcsim-description/1", name, t.Events, t.AllocatedObjects, t.AllocatedBytes, t.LiveObjectsMax, t.LiveBytesMax,
			t.LiveObjectsEnd, t.LiveBytesEnd, t.Work, t.Notes, t.Audit, d,
		})
	}
	fmt.Fprintf(a.stdout, "%s: %s events, %v of work\n", texttable.Clean(name), humanize.Comma(t.Events), t.Work)
	for _, note := range t.Notes {
		fmt.Fprint(a.stdout, texttable.Wrap("Note: "+note, "  "))
	}
	totals := texttable.New("", ">objects", ">bytes")
	totals.Add("allocated", humanize.Comma(t.AllocatedObjects), t.AllocatedBytes.String())
	totals.Add("live at most", humanize.Comma(t.LiveObjectsMax), t.LiveBytesMax.String())
	totals.Add("live at the end", humanize.Comma(t.LiveObjectsEnd), t.LiveBytesEnd.String())
	fmt.Fprint(a.stdout, "\n", totals)
	if t.AllocatedObjects == 0 {
		return nil
	}
	// A bare snapshot has just one event of its own, and its ages are made up.
	aged := t.SnapshotEvents == 0 || t.Events > t.SnapshotEvents+1
	tables := []*texttable.Table{sizeTable(d)}
	if aged {
		tables = append(tables, survivalTable(d), liveTable(d))
	}
	tables = append(tables, groupTable("class", d.Classes, top, aged))
	if slices.ContainsFunc(d.Sites, func(g trace.Group) bool { return g.Site != d.Sites[0].Site }) {
		tables = append(tables, groupTable("site", d.Sites, top, aged))
	}
	if len(t.Audit) > 0 {
		tables = append(tables, traceAuditTable(t.Audit))
	}
	for _, table := range tables {
		fmt.Fprint(a.stdout, "\n", table)
	}
	if aged {
		fmt.Fprintln(a.stdout, "\nAges and lifetimes are in bytes allocated since an object's birth.")
	}
	return nil
}

func traceShare(part float64) string { return fmt.Sprintf("%.1f%%", 100*part) }

func sizeTable(d *trace.Description) *texttable.Table {
	t := texttable.New(">size up to", ">objects", ">share", ">bytes")
	for _, b := range d.Sizes {
		t.Add(b.UpTo.String(), humanize.Comma(b.Objects), traceShare(float64(b.Objects)/float64(d.All.Objects)), b.Bytes.String())
	}
	return t
}

// survivalTable shows every fourfold age, from the first at which an object has died.
func survivalTable(d *trace.Description) *texttable.Table {
	t := texttable.New(">age", ">dead by then", ">objects surviving", ">bytes surviving")
	var dead int64
	lifetimes := d.All.Lifetimes
	for i, s := range d.Survival {
		for ; len(lifetimes) > 0 && lifetimes[0].UpTo <= s.Age; lifetimes = lifetimes[1:] {
			dead += lifetimes[0].Objects
		}
		if i == len(d.Survival)-1 || dead > 0 && i%2 == 0 && s.Age >= 64 {
			t.Add(s.Age.String(), humanize.Comma(dead), traceShare(s.Objects), traceShare(s.Bytes))
		}
	}
	return t
}

func liveTable(d *trace.Description) *texttable.Table {
	t := texttable.New(">after event", ">allocated", ">live objects", ">live bytes")
	every := (len(d.Live) + 9) / 10
	for i, s := range d.Live {
		if (len(d.Live)-1-i)%every == 0 {
			t.Add(humanize.Comma(s.Event), s.Allocated.String(), humanize.Comma(s.Objects), s.Bytes.String())
		}
	}
	return t
}

func siteTitle(class, site string) string {
	if site == "" {
		return class
	}
	return class + " at " + site
}

func groupTable(title string, groups []trace.Group, top int, aged bool) *texttable.Table {
	t := texttable.New(title, ">objects", ">bytes", ">live at end", ">half dead by")
	for i, g := range groups {
		if i == top && top > 0 {
			t.Add(fmt.Sprintf("and %s more (--top 0 lists all)", humanize.Comma(int64(len(groups)-top))))
			break
		}
		median := "never"
		if !aged {
			median = "-"
		} else if age, ok := g.MedianLifetime(); ok {
			median = age.String()
		}
		t.Add(siteTitle(g.Class, g.Site), humanize.Comma(g.Objects), g.Bytes.String(), (g.Bytes - g.DeadBytes).String(), median)
	}
	return t
}

func traceAuditTable(rows []trace.AuditRow) *texttable.Table {
	t := texttable.New("hinted site", "hint", ">objects", ">bytes", ">wrong")
	for _, r := range rows {
		t.Add(siteTitle(r.Class, r.Site), r.Hint, humanize.Comma(r.Objects), r.Bytes.String(), humanize.Comma(r.Wrong))
		if r.Detail != "" {
			t.Add("  " + r.Detail)
		}
	}
	return t
}
