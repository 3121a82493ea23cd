package convert

import (
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// jvmSite is the site of objects that no bytecode allocated, or that are older than the recorder.
const jvmSite = "(jvm)"

// sites declares classes and sites as they are first used.
type sites struct {
	b      *trace.Builder
	names  []string
	recent []knownSite // by origin, as most have one class
	all    map[siteKey]trace.SiteID
}

type siteKey struct {
	origin uint32 // as in originCell
	class  *class
}

type knownSite struct {
	class *class
	id    trace.SiteID
}

func newSites(b *trace.Builder, names []string) *sites {
	return &sites{b, append([]string{jvmSite}, names...), make([]knownSite, len(names)+1), map[siteKey]trace.SiteID{}}
}

func (s *sites) find(origin uint32, c *class, size object.Bytes) trace.SiteID {
	if int(origin) >= len(s.recent) {
		origin = 0
	}
	recent := &s.recent[origin]
	if recent.class != c {
		id, ok := s.all[siteKey{origin, c}]
		if !ok {
			id = s.b.SiteWithLayout(s.class(c, size), s.names[origin], layoutOf(c))
			s.all[siteKey{origin, c}] = id
		}
		*recent = knownSite{c, id}
	}
	return recent.id
}

// class makes one of all that have the same name, without the address that ends that of a hidden class.
func (s *sites) class(c *class, size object.Bytes) trace.ClassID {
	name, _, _ := strings.Cut(c.name, "/")
	if id, ok := s.b.FindClass(name); ok {
		return id
	}
	return s.b.Class(object.Class{Name: name, Size: size, Slots: uint32(len(c.fields))})
}

// weakMapEntries drop their values once a collector has cleared their keys, and so act as ephemerons.
var weakMapEntries = []string{weakMapEntry, "java.lang.ThreadLocal$ThreadLocalMap$Entry"}

func layoutOf(c *class) object.Layout {
	reference := c.ancestor("java.lang.ref.Reference")
	if reference == nil || reference.slot("referent") < 0 {
		return nil
	}
	referent := uint32(reference.slot("referent"))
	for _, name := range weakMapEntries {
		if entry := c.ancestor(name); entry != nil && entry.slot("value") >= 0 {
			return object.Ephemeron(referent, uint32(entry.slot("value")))
		}
	}
	if c.ancestor("java.lang.ref.SoftReference") != nil {
		return object.Layout{{Index: referent, Strength: object.Soft}}
	}
	return object.Layout{{Index: referent, Strength: object.Weak}}
}
