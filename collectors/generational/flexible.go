package generational

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// leastNursery is one word, as a nursery of 0 stands for having none.
const leastNursery = 8

// flexibleRoom returns the most that the nursery could take in, if the old generation must have room for it all to survive.
func (c *collector) flexibleRoom() object.Bytes {
	free := c.heap.Uncommitted() + c.eden.Room()
	if c.tenured.Accounts().Reserve {
		return free / 3 &^ 7
	}
	return free / 2 &^ 7
}

// flex gives a flexible nursery its size for the next cycle.
func (c *collector) flex() {
	size, o := c.eden.Filled()+c.flexibleRoom(), c.env.Options
	c.resizeNursery(min(size, choose(o, "nursery", o.Size, size)))
}

// resizeNursery comes as near to a size as the objects in the nursery allow.
func (c *collector) resizeNursery(size object.Bytes) {
	if size = max(size, c.eden.Top(), leastNursery); c.eden.Resize(size) {
		c.nursery = size
	}
	c.trigger, c.largeSize = c.policy.limits(c)
}

// nurseryIsSqueezed reports whether a full collection is due. Without one, the nursery would
// shrink for ever. At a quarter of its size, young collections come four times as often.
func (c *collector) nurseryIsSqueezed() bool {
	return 4*(c.flexibleRoom()+c.eden.Filled()/2) < c.nurseryAfterFull
}

// placeInNurserysStead is the last resort for an object that is born old: it takes the nursery's unused memory.
func (c *collector) placeInNurserysStead(r heap.Ref) bool {
	c.resizeNursery(0)
	defer c.flex()
	return c.placeOld(r)
}
