package trace

import "math/bits"

// A cellPool holds objects' slots, as runs of cells in one table that has no pointers for Go's collector to follow.
type cellPool struct {
	cells     []ID
	freeCells [smallSlots + 32][]uint32 // where the free runs of each class start
}

// Objects with more slots than this get a power of two of cells, so that runs can be reused.
const smallSlots = 16

func cellClass(slots uint32) (class uint8, cells uint32) {
	if slots <= smallSlots {
		return uint8(slots), slots
	}
	log := bits.Len32(slots - 1)
	return uint8(smallSlots + log), 1 << log
}

// takeCells returns where a run of null cells starts, unless the pool would then have more than limit.
func (p *cellPool) takeCells(slots uint32, limit int) (first uint32, ok bool) {
	class, cells := cellClass(slots)
	if len(p.freeCells[class]) > 0 {
		return pop(&p.freeCells[class]), true
	}
	end := len(p.cells)
	if end+int(cells) > limit {
		return 0, false
	}
	p.cells = extend(p.cells, end+int(cells))
	return uint32(end), true
}

// returnCells takes back a run whose cells are all null.
func (p *cellPool) returnCells(first, slots uint32) {
	class, _ := cellClass(slots)
	p.freeCells[class] = append(p.freeCells[class], first)
}
