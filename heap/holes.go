package heap

import "github.com/gcsim-project/gcsim/object"

// holes is an address-ordered free list, kept as a treap whose nodes know the
// largest hole below them, so that first fit takes logarithmic time
// (Stephenson, "Fast Fits", 1983).
type holes struct {
	root  *hole
	spare *hole // reused nodes, linked through left
	seed  uint64
	steps int64 // nodes visited since they were last charged
	total object.Bytes
}

type hole struct {
	start, size, largest object.Bytes
	priority             uint64
	left, right          *hole
}

func (n *hole) update() *hole {
	n.largest = n.size
	if n.left != nil {
		n.largest = max(n.largest, n.left.largest)
	}
	if n.right != nil {
		n.largest = max(n.largest, n.right.largest)
	}
	return n
}

// split parts a tree into the holes below an offset, and the rest.
func (l *holes) split(n *hole, at object.Bytes) (low, high *hole) {
	if n == nil {
		return nil, nil
	}
	l.steps++
	if n.start < at {
		n.right, high = l.split(n.right, at)
		return n.update(), high
	}
	low, n.left = l.split(n.left, at)
	return low, n.update()
}

func join(low, high *hole) *hole {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.priority > high.priority:
		low.right = join(low.right, high)
		return low.update()
	}
	high.left = join(low, high.left)
	return high.update()
}

// push adds a hole above all those in the tree low, and returns the tree.
func (l *holes) push(low *hole, start, size object.Bytes) *hole {
	n := l.spare
	if n == nil {
		n = new(hole)
	}
	l.spare = n.left
	l.seed = l.seed*6364136223846793005 + 1442695040888963407
	*n = hole{start: start, size: size, largest: size, priority: l.seed}
	l.total += size
	return join(low, n)
}

// discard drops a whole tree, and keeps its nodes.
func (l *holes) discard(n *hole) {
	if n != nil {
		l.discard(n.left)
		l.discard(n.right)
		l.total -= n.size
		n.left, l.spare = l.spare, n
	}
}

// take cuts size bytes from the lowest hole that has them.
func (l *holes) take(size object.Bytes) (start object.Bytes, ok bool) {
	if l.root == nil || l.root.largest < size {
		return 0, false
	}
	l.root, start = l.cut(l.root, size)
	l.total -= size
	return start, true
}

func (l *holes) cut(n *hole, size object.Bytes) (tree *hole, start object.Bytes) {
	l.steps++
	switch {
	case n.left != nil && n.left.largest >= size:
		n.left, start = l.cut(n.left, size)
	case n.size < size:
		n.right, start = l.cut(n.right, size)
	case n.size == size:
		tree = join(n.left, n.right)
		n.left, l.spare = l.spare, n
		return tree, n.start
	default:
		start = n.start
		n.start, n.size = n.start+size, n.size-size
	}
	return n.update(), start
}

// give frees a stretch, and coalesces it with its neighbours. If it then
// reaches top it is no hole, and give returns the lower top.
func (l *holes) give(start, size, top object.Bytes) object.Bytes {
	end := start + size
	low, high := l.split(l.root, start)
	before := low
	for before != nil && before.right != nil {
		before = before.right
	}
	if before != nil && before.start+before.size == start {
		start = before.start
		low, before = l.split(low, start)
		l.discard(before)
	}
	after, high := l.split(high, end+1)
	if after != nil {
		end += after.size
		l.discard(after)
	}
	if end == top {
		l.root = low
		return start
	}
	l.root = join(l.push(low, start, end-start), high)
	return top
}
