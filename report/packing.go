package report

// This file compresses each part on its own, so that a large study's page is small, and a choice unpacks only what it needs.

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"
)

// A detail says how much of a setting is in its part. Each leaves out more than the one before.
type detail int

const (
	everything detail = iota
	noMetricsTable
	noTimelines
	noFigures
)

func (at *setting) pack(level detail, trials []trial, drawings []*drawing, inputs []Input) (packed, error) {
	content := at.part(trials, level < noMetricsTable)
	kept := keep(drawings, func(d *drawing) bool { return level < noTimelines || level < noFigures && !d.figure.Timeline })
	if len(kept) < len(drawings) {
		content.Notes = append(content.Notes, fmt.Sprintf("to keep this page small, it lacks %s of this setting. gcsim report %s draws them.",
			count(len(drawings)-len(kept), "figure"), shellescape.QuoteCommand([]string{"--workload", at.variant.workload, "--heap", at.heap})))
	}
	if level >= noTimelines || drawings == nil {
		return pack(content, kept, nil)
	}
	return pack(content, kept, at.pauseData(inputs))
}

// A packing makes one part.
type packing struct {
	to   *packed
	pack func(detail) (packed, error)
	// remoteness is 0 for a part that stays whole, and grows with a setting's distance from its workload's typical heap.
	remoteness int
}

// packWithin takes detail from the remotest settings first, a level at a time, until the parts fit.
func packWithin(ctx context.Context, parts []packing, room, jobs int) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for _, p := range parts {
		group.Go(func() (err error) {
			if err = inner.Err(); err == nil {
				*p.to, err = p.pack(everything)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	size := func(p packing) int { return base64.StdEncoding.EncodedLen(len(*p.to)) }
	for _, p := range parts {
		room -= size(p)
	}
	parts = keep(parts, func(p packing) bool { return p.remoteness > 0 })
	slices.SortStableFunc(parts, func(a, b packing) int { return b.remoteness - a.remoteness })
	for level := noMetricsTable; level <= noFigures; level++ {
		for i := 0; i < len(parts) && room < 0; i++ {
			leaner, err := parts[i].pack(level)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			room += size(parts[i])
			*parts[i].to = leaner
			room -= size(parts[i])
		}
	}
	return nil
}

func pack(content section, drawings []*drawing, pauses map[string]pauseData) (packed, error) {
	content.Figures = each(drawings, func(d *drawing) pageFigure { return d.shown(nil) })
	if content.About == "" && len(content.Notes)+len(content.Tables)+len(content.Figures)+len(content.Later) == 0 {
		return nil, nil
	}
	var html strings.Builder
	if err := pageTemplate().ExecuteTemplate(&html, "part", content); err != nil {
		return nil, err
	}
	p := part{HTML: html.String(), Pauses: pauses}
	for _, d := range drawings {
		p.Add(d.figure)
	}
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	text := json.NewEncoder(z)
	text.SetEscapeHTML(false)
	if err := text.Encode(p); err != nil {
		return nil, err
	}
	err := z.Close()
	return out.Bytes(), err
}
