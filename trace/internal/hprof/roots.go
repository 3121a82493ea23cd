package hprof

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/internal/snapshot"
)

// A dump does not say whether a collection came before it, and it omits some
// references: from a loader to its classes, from the JVM's own tables, and
// all the instance fields of java.lang.Class. What it shows as unreachable is
// garbage, unless it is of a kind that those hold.

// classCaches are held by fields of java.lang.Class, and made for nothing else.
var classCaches = []string{
	"java.lang.ClassValue$ClassValueMap", "java.lang.Class$AnnotationData",
	"sun.reflect.annotation.AnnotationType", "sun.reflect.generics.repository.ClassRepository",
}

// commonKinds start the names of classes that the JVM holds a few of, and that
// a program may leave any number of: a class's name, reflection data, enum
// constants and class data, and the compiler's threads.
var commonKinds = []string{
	"java.lang.String;", "java.lang.ref.SoftReference;", "[L", "java.util.HashMap;", "java.util.ImmutableCollections$", "java.lang.Thread;",
}

// mostPerClass is how many bytes of one common kind the JVM is believed to hold for each
// class. For javac it holds about 50, of all kinds together.
const mostPerClass = 128

// supplyRoots adds the roots that a dump lacks.
func (h *reader) supplyRoots(numbers map[uint64]uint32) {
	g, recorded := &h.g, len(h.g.Roots)
	walk := snapshot.NewWalk(g)
	byLoader := map[uint32][]uint32{}
	for _, id := range slices.Sorted(maps.Keys(h.classes)) {
		if n, dumped := numbers[id]; dumped {
			loader, ok := numbers[h.classes[id].loader]
			if !ok {
				loader = snapshot.Null
			}
			byLoader[loader] = append(byLoader[loader], n)
		}
	}
	supply := func(objects ...uint32) {
		for _, n := range objects {
			if walk.From(n) {
				g.Roots = append(g.Roots, n)
			}
		}
	}
	walk.From(g.Roots...)
	shown := len(walk.Reached)
	supply(byLoader[snapshot.Null]...)
	for n, o := range g.Objects {
		if !walk.Seen[n] && slices.Contains(classCaches, g.Classes[o.Class]) {
			supply(uint32(n))
		}
	}
	for i := 0; i < len(walk.Reached); i++ {
		supply(byLoader[walk.Reached[i]]...)
	}
	for _, objects := range h.unreferenced(walk) {
		reached, roots := len(walk.Reached), len(g.Roots)
		if supply(objects...); g.Bytes(walk.Reached[reached:]) > mostPerClass*object.Bytes(len(h.classes)) {
			walk.Forget(reached)
			g.Roots = g.Roots[:roots]
		}
	}
	if kept := walk.Reached[shown:]; len(kept) > 0 {
		h.note("A dump omits some of what the JVM holds, such as classes and their caches: %d extra roots keep %d objects (%v) alive.",
			len(g.Roots)-recorded, len(kept), g.Bytes(kept))
	}
}

// unreferenced lists the objects of each common kind to which nothing at all refers.
func (h *reader) unreferenced(walk *snapshot.Walk) [][]uint32 {
	held := slices.Clone(walk.Seen)
	for _, to := range h.g.Targets {
		if to != snapshot.Null {
			held[to] = true
		}
	}
	kinds := make([]int, len(h.g.Classes))
	for class, name := range h.g.Classes {
		kinds[class] = slices.IndexFunc(commonKinds, func(kind string) bool { return strings.HasPrefix(name+";", kind) })
	}
	objects := make([][]uint32, len(commonKinds))
	for n, o := range h.g.Objects {
		if kind := kinds[o.Class]; kind >= 0 && !held[n] {
			objects[kind] = append(objects[kind], uint32(n))
		}
	}
	return objects
}
