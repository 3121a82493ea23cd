package parallel

import (
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/object"
)

// A span is a stretch of the young generation.
type span struct{ start, end object.Bytes }

func (s span) size() object.Bytes { return s.end - s.start }

// A youngLayout places the young spaces: eden at the bottom, and the survivor spaces above
// it in either order. Resizing cannot move the one that holds objects, so a new
// size takes two collections to reach, and may leave gaps meanwhile.
type youngLayout struct {
	hotspot.Layout
	eden     object.Bytes
	from, to span
}

func newYoungLayout(l hotspot.Layout, survivor object.Bytes) youngLayout {
	eden := l.Young - 2*survivor
	return youngLayout{Layout: l, eden: eden, to: span{eden, eden + survivor}, from: span{eden + survivor, l.Young}}
}

func (y *youngLayout) swap() { y.from, y.to = y.to, y.from }

// resize moves the empty spaces towards a survivor size, around so many bytes in from-space. Eden takes what is left below.
func (y *youngLayout) resize(survivor, inFrom object.Bytes) {
	if y.from.start < y.to.start {
		y.to = span{y.Young - survivor, y.Young}
		if y.to.start < y.from.end {
			y.from.end = y.from.start + max(y.Up(inFrom), y.Grain)
			y.to.start = max(y.to.start, y.from.end)
		}
	} else {
		// To-space goes where it would if from-space had its new size already.
		y.to.end = min(y.Young-survivor, y.from.start)
		y.to.start = max(y.to.end-survivor, y.Grain)
	}
	y.eden = min(y.from.start, y.to.start)
}

// gaps returns the bytes that belong to no space.
func (y *youngLayout) gaps() object.Bytes { return y.Young - y.eden - y.from.size() - y.to.size() }
