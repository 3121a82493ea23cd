package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
)

// tolerance is how far a thinned line may lie from a point that it dropped.
const tolerance = 0.2

// thin drops the points of a line that make no visible difference.
func thin(points []vg.Point) []vg.Point { return straighten(extremes(points)) }

// extremes keeps the ends of a line, and the lowest and highest point in each column one point wide.
func extremes(points []vg.Point) []vg.Point {
	var kept []vg.Point
	for start, end := 0, 0; start < len(points); start = end {
		low, high := start, start
		for ; end < len(points) && int(points[end].X) == int(points[start].X); end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y >= points[high].Y {
				high = end
			}
		}
		for i := start; i < end; i++ {
			if i == low || i == high || i == 0 || i == len(points)-1 {
				kept = append(kept, points[i])
			}
		}
	}
	return kept
}

// straighten is the Ramer-Douglas-Peucker algorithm.
func straighten(points []vg.Point) []vg.Point {
	if len(points) < 3 {
		return points
	}
	kept := []vg.Point{points[0]}
	for from, ends := 0, []int{len(points) - 1}; len(ends) > 0; {
		to := ends[len(ends)-1]
		farthest, most := 0, tolerance
		for i := from + 1; i < to; i++ {
			if d := distance(points[i], points[from], points[to]); d > most {
				farthest, most = i, d
			}
		}
		if farthest > 0 {
			ends = append(ends, farthest)
		} else {
			kept, from, ends = append(kept, points[to]), to, ends[:len(ends)-1]
		}
	}
	return kept
}

// distance is from p to the segment ab.
func distance(p, a, b vg.Point) float64 {
	along, off := b.Sub(a), p.Sub(a)
	if square := along.Dot(along); square > 0 {
		off = off.Sub(along.Scale(min(max(off.Dot(along)/square, 0), 1)))
	}
	return math.Sqrt(float64(off.Dot(off)))
}

// spaced picks points about gap apart along a line, from first on, and its last.
func spaced(points []vg.Point, gap, first vg.Length) []vg.Point {
	var picked []vg.Point
	left := float64(first)
	for i := 1; i < len(points); i++ {
		if left -= distance(points[i], points[i-1], points[i-1]); left <= 0 || i == len(points)-1 {
			picked, left = append(picked, points[i]), float64(gap)
		}
	}
	return picked
}
