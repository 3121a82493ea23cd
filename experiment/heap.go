package experiment

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

const (
	rangeSteps    = 8
	maxRangeSteps = 1000
	maxMultiple   = 1e9
)

// A Heap is a heap size as a user asks for it: in bytes, or as a multiple of
// the trace's peak live bytes. The zero Heap is the default one.
type Heap struct {
	Bytes    object.Bytes
	Multiple float64
	// OfMin makes Multiple one of the least heap in which any of the grid's collectors finishes.
	OfMin bool
}

// ParseHeaps reads a size (64MiB), a multiple (3x, 2xmin), "default", or a range:
// 1.5x..6x, or 1.5x..6x/12 for twelve sizes. A range has equal ratios between
// its sizes, so it is densest at the tight end, where costs change fastest.
func ParseHeaps(text string) ([]Heap, error) {
	from, rest, isRange := strings.Cut(text, "..")
	low, err := parseHeap(from)
	if err != nil || !isRange {
		return []Heap{low}, err
	}
	to, count, counted := strings.Cut(rest, "/")
	high, err := parseHeap(to)
	if err != nil {
		return nil, err
	}
	steps := int64(rangeSteps)
	if counted {
		if steps, err = object.ParseCount(count); err != nil || steps < 2 || steps > maxRangeSteps {
			return nil, fmt.Errorf("%q: a range has from 2 to %d sizes", text, maxRangeSteps)
		}
	}
	switch {
	case low.IsDefault() || high.IsDefault() || (low.Bytes == 0) != (high.Bytes == 0) || low.OfMin != high.OfMin:
		return nil, fmt.Errorf("%q: both ends of a range must be sizes, or both multiples such as 3x, or both such as 2xmin", text)
	case low.amount() > high.amount():
		return nil, fmt.Errorf("%q: a range goes from the smaller heap to the larger", text)
	}
	return HeapRange(low, high, int(steps)), nil
}

// HeapRange returns at most steps heaps from low to high, which are of one
// kind. Those in between are rounded, to be easy to read and type.
func HeapRange(low, high Heap, steps int) []Heap {
	heaps := []Heap{low}
	for i := 1; i < steps-1; i++ {
		exact := low.amount() * math.Pow(high.amount()/low.amount(), float64(i)/float64(steps-1))
		h := Heap{Bytes: RoundBytes(object.Bytes(exact))}
		if low.Bytes == 0 {
			h = Heap{OfMin: low.OfMin}
			h.Multiple, _ = strconv.ParseFloat(strconv.FormatFloat(exact, 'g', 3, 64), 64)
		}
		if h.amount() > low.amount() && h.amount() < high.amount() {
			heaps = append(heaps, h)
		}
	}
	return slices.Compact(append(heaps, high))
}

// RoundBytes rounds down by less than 1%, to a size with few binary digits.
func RoundBytes(b object.Bytes) object.Bytes {
	unit := object.Bytes(1)
	for b/unit >= 256 {
		unit *= 2
	}
	return b / unit * unit
}

func parseHeap(text string) (Heap, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if word == "default" {
		return Heap{}, nil
	}
	word, ofMin := strings.CutSuffix(strings.Replace(word, "×", "x", 1), "min")
	if number, ok := strings.CutSuffix(strings.TrimSpace(word), "x"); ok {
		m, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || !(m >= 1/maxMultiple && m <= maxMultiple) {
			return Heap{}, fmt.Errorf("%q is not a multiple (write 3x or 1.5x of the live bytes, or 2xmin of the least heap)", text)
		}
		return Heap{Multiple: m, OfMin: ofMin}, nil
	}
	b, err := object.ParseBytes(text)
	switch {
	case err != nil:
		return Heap{}, fmt.Errorf("%w; a multiple of the live bytes is written 3x", err)
	case b < 1 || b > heap.MaxLimit:
		return Heap{}, fmt.Errorf("%q: a heap is from 1 B to %s", text, heap.MaxLimit)
	}
	return Heap{Bytes: b}, nil
}

func (h Heap) amount() float64 { return float64(h.Bytes) + h.Multiple }

// IsDefault reports that gcsim is to choose the size.
func (h Heap) IsDefault() bool { return h == Heap{} }

// String writes the heap so that ParseHeaps gives it back.
func (h Heap) String() string {
	const megabyte = 1_000_000
	switch {
	case h.IsDefault():
		return "default"
	case h.OfMin:
		return Heap{Multiple: h.Multiple}.String() + "min"
	case h.Bytes == 0:
		return strconv.FormatFloat(h.Multiple, 'f', -1, 64) + "x"
	case h.Bytes%megabyte == 0 && h.Bytes%object.MiB != 0:
		return fmt.Sprintf("%dMB", h.Bytes/megabyte)
	}
	return h.Bytes.Exact()
}

// Size returns the bytes of a heap that is not the default, for a trace with
// this peak of live bytes. It refuses a multiple of the least heap, which takes Bench.HeapSize.
func (h Heap) Size(live object.Bytes) (object.Bytes, error) {
	if h.OfMin {
		return 0, fmt.Errorf("%s cannot be used here: give a size, or a multiple of the live bytes", h)
	}
	return h.sizeFrom(live)
}

// sizeFrom takes a multiple as the decimal that was typed: 1.15x of 100 bytes
// is 115, which floating point would make 114.
func (h Heap) sizeFrom(base object.Bytes) (object.Bytes, error) {
	if h.Bytes != 0 {
		return h.Bytes, nil
	}
	m, _ := new(big.Rat).SetString(strconv.FormatFloat(h.Multiple, 'f', -1, 64))
	n := new(big.Int).Mul(m.Num(), big.NewInt(int64(base)))
	if n.Quo(n, m.Denom()).Cmp(big.NewInt(int64(heap.MaxLimit))) > 0 {
		return 0, fmt.Errorf("%s of %s is past the largest heap, %s", h, base, heap.MaxLimit)
	}
	return max(1, object.Bytes(n.Int64())), nil
}
