package report

// This file lists what the page's script can show.

import (
	"context"
	"slices"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// A catalogue lists the choices, each with its part.
type catalogue struct {
	Collectors []collectorChoice `json:"collectors"`
	Workloads  []*workloadChoice `json:"workloads"`
	Heaps      []*heapChoice     `json:"heaps"` // across workloads
	Overall    packed            `json:"overall"`
	// PauseFacts has the titles of pauseData's facts.
	PauseFacts []string `json:"pauseFacts"`
	// LaTeX has each character that LaTeX needs escaped, and then its escape.
	LaTeX []string `json:"latex"`
	// Folder is where commands run, as seen from the page.
	Folder string `json:"folder"`
}

type collectorChoice struct {
	Name  string      `json:"name"`
	Spec  string      `json:"spec"`
	Style chart.Style `json:"style"`
}

type workloadChoice struct {
	Name  string        `json:"name"`
	Part  packed        `json:"part"`
	Heaps []*heapChoice `json:"heaps"`
}

type heapChoice struct {
	Name    string `json:"name"`
	Label   string `json:"label"`
	Typical bool   `json:"typical,omitempty"`
	Part    packed `json:"part"`
}

// packed is a part as gzipped JSON.
type packed []byte

type part struct {
	HTML       string               `json:"html"`
	chart.Data                      // in the order of the HTML's figures
	Pauses     map[string]pauseData `json:"pauses,omitempty"`
}

// catalogue packs every part, in about so many bytes of the page.
func (s *study) catalogue(ctx context.Context, drawings []*drawing, inputs []Input, room, jobs int) (*catalogue, error) {
	c := &catalogue{Workloads: []*workloadChoice{}, Heaps: []*heapChoice{}, LaTeX: latexEscapes, Folder: workFolder(inputs)}
	c.Collectors = each(s.collectors, func(by *collector) collectorChoice { return collectorChoice{by.name, by.spec, by.style} })
	for _, fact := range pauseFacts {
		c.PauseFacts = append(c.PauseFacts, fact.title)
	}
	figures, trials := map[place][]*drawing{}, map[*setting][]trial{}
	for _, d := range drawings {
		figures[d.place] = append(figures[d.place], d)
	}
	for _, t := range s.trials() {
		trials[t.with], trials[t.without] = append(trials[t.with], t), append(trials[t.without], t)
	}
	whole := func(to *packed, of place, content func() section) packing {
		return packing{to: to, pack: func(detail) (packed, error) { return pack(content(), figures[of], nil) }}
	}
	parts := []packing{whole(&c.Overall, place{}, s.overallPart)}
	for _, size := range s.heapSizes() {
		h := &heapChoice{Name: size[0].heap, Label: size.label()}
		c.Heaps, parts = append(c.Heaps, h), append(parts, whole(&h.Part, place{heap: h.Name}, size.part))
	}
	for _, v := range s.variants {
		w, typical := &workloadChoice{Name: v.brief}, slices.Index(v.settings, mostTypical(v.settings))
		c.Workloads, parts = append(c.Workloads, w), append(parts, whole(&w.Part, place{variant: v}, v.part))
		for i, at := range v.settings {
			h := &heapChoice{Name: at.heap, Label: at.heapWithBytes(), Typical: i == typical}
			if v.at(at.heap) != at { // merged results may have two sizes under one name
				h.Name = at.heapBytes().Exact()
			}
			w.Heaps = append(w.Heaps, h)
			parts = append(parts, packing{to: &h.Part, remoteness: 1 + max(i-typical, typical-i), pack: func(level detail) (packed, error) {
				return at.pack(level, trials[at], figures[place{variant: v, setting: at}], inputs)
			}})
		}
	}
	return c, packWithin(ctx, parts, room, jobs)
}
