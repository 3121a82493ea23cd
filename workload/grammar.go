package workload

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

type keys = []yamlfile.Key

func optional(name string, t yamlfile.Type, help string) yamlfile.Key {
	return yamlfile.Key{Name: name, Type: t, Help: help}
}

func required(name string, t yamlfile.Type, help string) yamlfile.Key {
	return yamlfile.Key{Name: name, Type: t, Help: help, Required: true}
}

// Expressions are text here, and are checked when they are compiled.
var (
	text        = yamlfile.Text
	names       = yamlfile.List(nameText)
	countText   = between(0, maxCount)
	sizeText    = between(0, float64(object.MaxSize))
	slotsText   = between(0, object.MaxSlots)
	extentText  = between(0, trace.MaxLiveObjects)
	depthText   = between(0, maxDepth)
	keysText    = between(1, maxKeys)
	drawnCount  = plains.drawn(countText)
	steps       = yamlfile.Ref("block")
	adjectives  = yamlfile.Ref("hints")
	body        = required("do", steps, "The steps to run.")
	into        = optional("into", placeText, "The variable, field or collection to store into.")
	pragmas     = optional("pragmas", yamlfile.List(yamlfile.Enum("pragma", object.PragmaNames()...)), "What the scope asks of the collector.")
	threadCount = between(1, trace.MaxThreads)
	variables   = yamlfile.Either(names, yamlfile.MapFrom(nameText, yamlfile.Record(
		optional("hints", adjectives, "Hints for whatever is stored in the variable."),
	)))
)

var format = yamlfile.Format{
	Kind: "scenario", Version: 1,
	Keys: keys{
		optional("about", text, "What the scenario shows."),
		optional("seed", yamlfile.Count, "The seed to use when none is given. Default: 1."),
		optional("from", titleText, "The label after which times, pauses and latencies are measured, unless --from gives another."),
		optional("runtime", yamlfile.Enum("runtime", string(trace.JVM), string(trace.Go)), "What the program runs on. Default: neither."),
		optional("params", yamlfile.MapFrom(nameText, yamlfile.Either(numberText, yamlfile.Record(
			required("default", numberText, "The value, unless --set gives another."),
			optional("help", text, "What the parameter means."),
		))), "Named numbers, which --set can change."),
		optional("snapshot", text, "A heap snapshot to start from, relative to this file."),
		optional("code-capacity", sizeText, "The size of the code heap."),
		optional("resources", yamlfile.MapFrom(titleText, yamlfile.Either(countText, yamlfile.Record(
			required("units", countText, "How many there are."),
			optional("on-empty", yamlfile.Enum("action", "collect", "deadlock"), "What happens when too few are free. Default: collect."),
		))), "Bounded supplies that objects hold until they are finalized."),
		optional("roles", yamlfile.Map(yamlfile.Record(
			optional("hints", adjectives, "Hints for each instance of each class that does the role."),
		)), "Sets of hints that classes share."),
		optional("classes", yamlfile.MapFrom(titleText, yamlfile.Record(classKeys...)), "The kinds of object."),
		optional("variables", variables, "Variables that have hints, or that subs assign and share."),
		optional("collections", yamlfile.MapFrom(nameText, yamlfile.Record(collectionKeys...)), "Containers that exist from the start."),
		optional("subs", yamlfile.MapFrom(nameText, yamlfile.Record(subKeys...)), "Steps to call by name."),
		required("program", steps, "The steps to run."),
	},
	Types: withDistributions(map[string]yamlfile.Type{
		"hints": yamlfile.List(yamlfile.Enum("hint", object.HintNames()...)),
		"block": yamlfile.List(yamlfile.Ref("step")),
		"step":  yamlfile.Variants("step", stepKeys...),
	}),
}

var classKeys = keys{
	optional("size", plains.drawn(sizeText), "The whole object, header included. Default: 16 bytes, and 8 for each slot."),
	optional("slots", slotsText, "How many references it can hold. Default: one for each field."),
	optional("fields", names, "Names for the first slots."),
	optional("weak", yamlfile.List(text), "The fields or slots that keep nothing alive."),
	optional("soft", yamlfile.List(text), "The fields or slots that are weak, but whose referents a collector keeps until memory is short."),
	optional("ephemeron", yamlfile.Map(text), "Pairs of fields or slots, {KEY: VALUE}. The value is held only while the key's referent is alive."),
	optional("hints", adjectives, "Hints for each instance."),
	optional("does", yamlfile.List(text), "Its roles."),
	optional("members", adjectives, "Hints for each object that is stored in an instance."),
	optional("finalizer", timeText, "The time that finalizing an instance takes."),
	optional("finalization", yamlfile.Enum("choice", "immediate", "queued"), "If queued, a dead instance survives the collection that finds it. Default: immediate."),
	optional("holds", yamlfile.Either(titleText, yamlfile.MapFrom(titleText, between(1, maxCount))), "A resource that an instance holds one unit of, or units by resource."),
}

var collectionKeys = keys{
	required("capacity", between(1, object.MaxSlots), "The most members."),
	optional("replace", yamlfile.Enum("choice", "oldest", "random"), "Which member a new one replaces when it is full. Default: oldest."),
	optional("hints", adjectives, "Hints for each member, as it is stored."),
	optional("hold", yamlfile.Enum("place to hold objects", "heap", "roots", "weak", "soft"),
		"An array in the heap (the default), a root for each member, or an array of weak or soft references."),
}

var subKeys = keys{
	optional("args", yamlfile.MapFrom(nameText, yamlfile.Enum("type", "number", "time", "object")), "The name and type of each argument."),
	optional("locals", variables, "Variables of its own that have hints, or the name of an outer one."),
	optional("captures", names, "The variables that a closure of it refers to."),
	optional("hints", adjectives, "Hints for each closure made from it."),
	optional("size", sizeText, "The size of a closure. Default: 16 bytes, and 8 for each capture."),
	optional("code", sizeText, "The size of its code, for the code heap."),
	body,
}

// making returns the keys that say what to allocate, and some more.
func making(more ...yamlfile.Key) yamlfile.Type {
	return yamlfile.Record(append(keys{
		required("class", titleText, "The class of the objects."),
		optional("size", plains.drawn(sizeText), "Replaces the class's size."),
		optional("slots", plains.drawn(slotsText), "Replaces the class's number of slots."),
		optional("hints", adjectives, "Hints for each object made."),
		optional("site", titleText, "A name for this allocation site."),
		optional("shape", yamlfile.Enum("shape", "list", "ring", "tree", "dag", "graph"), "A structure to build. Default: one object."),
		optional("length", plains.drawn(extentText), "The number of objects, for every shape but tree."),
		optional("links", yamlfile.Enum("choice", "single", "double"), "For list and ring: whether slot 1 refers back. Default: single."),
		optional("depth", plains.drawn(extentText), "For tree: the levels below the top."),
		optional("fanout", between(2, object.MaxSlots), "For tree, dag and graph: the slots used in each object. Default: 2."),
		optional("build", yamlfile.Enum("direction", "up", "down"), "Whether new objects refer to older ones (up, the default) or older to new (down)."),
	}, more...)...)
}

var stepKeys = []keys{
	{optional("new", making(into, optional("count", drawnCount, "How many times. Default: 1.")), "Allocate an object or a shape.")},
	{optional("set", yamlfile.MapFrom(placeText, objectText), "Store references, in order: {PLACE: OBJECT}.")},
	{optional("get", yamlfile.List(presentText), "Read fields.")},
	{optional("drop", yamlfile.List(placeText), "Set places to null, or empty collections.")},
	{optional("let", yamlfile.MapFrom(nameText, quantities.drawn(numberText)), "Set number variables, in order: {NAME: NUMBER}.")},
	{optional("hint", yamlfile.MapFrom(placeText, adjectives), "Add hints to objects: {OBJECT: HINTS}.")},
	{optional("touch", yamlfile.List(placeText), "Read or write the plain data of objects.")},
	{optional("visit", placeText, "Read an object, and those of its class that it leads to."), optional("limit", drawnCount, "The most objects to read.")},
	{optional("loads", drawnCount, "Stand for so many loads of references, which only a load barrier makes dearer.")},
	{optional("pin", yamlfile.List(placeText), "Keep objects from moving.")},
	{optional("unpin", yamlfile.List(placeText), "Undo one pin of each object.")},

	{optional("repeat", drawnCount, "Run steps so many times."), optional("as", nameText, "A variable that counts from 0."), body},
	{
		optional("for", nameText, "Run steps with this variable set to each of some numbers."),
		optional("in", yamlfile.List(numberText), "The numbers."), optional("from", numberText, "The first number. Default: 0."),
		optional("to", numberText, "The last number."), optional("by", numberText, "The stride. Default: 1."), body,
	},
	{optional("while", valueText, "Run steps as long as this holds."), body},
	{optional("if", valueText, "A condition."), required("then", steps, "The steps to run if it holds."), optional("else", steps, "The steps to run if not.")},
	{optional("choose", yamlfile.Several(yamlfile.Record(
		required("weight", plains.natural, "How often this branch is taken, against the others."), optional("do", steps, "The steps to run."),
	)), "Run one branch, at random.")},
	{optional("scope", titleText, "Run steps in a scope of this name, whose latency is measured."), pragmas, body},
	{optional("threads", threadCount, "Run steps on so many threads at once, and wait for them all."), optional("as", nameText, "A variable that numbers the threads from 0."), body},
	{optional("arrivals", yamlfile.Record(
		required("count", drawnCount, "How many requests arrive."),
		optional("rate", plains.positive, "How many arrive in a second, on average."),
		optional("spacing", yamlfile.Enum("spacing", "poisson", "even"), "With rate: whether they arrive at random (poisson, the default) or evenly."),
		optional("gap", times.drawn(timeText), "The time from one to the next, in place of rate."),
		optional("threads", threadCount, "How many threads serve them. Default: 1."),
		optional("scope", titleText, "The name of each one's scope. Default: request."), pragmas,
		optional("as", nameText, "A variable that numbers them from 0."),
	), "Run steps for each of a stream of requests, whose latency counts from their arrival."), body},
	{optional("call", placeText, "Run a sub, or a closure."), optional("with", yamlfile.MapFrom(nameText, yamlfile.Either(valueText, yamlfile.Nothing)), "The arguments, by name."), into},
	{optional("return", objectText, "End the sub, with an object for its caller.")},
	{optional("closure", yamlfile.Record(
		required("sub", nameText, "The sub."), into, optional("site", titleText, "A name for this allocation site."),
	), "Allocate an object that refers to what a sub captures.")},

	{optional("queue", making(
		required("into", placeText, "The place that holds the queue."),
		required("capacity", between(1, maxCount), "The most items; the oldest leave."),
		optional("count", drawnCount, "How many items to add. Default: 1."),
	), "Add items to a linked queue.")},
	{optional("cache", making(
		required("into", placeText, "The place that holds the cache."),
		required("capacity", between(1, object.MaxSlots), "The most entries; the least recently used leave."),
		required("keys", keysText, "How many different keys there are."),
		optional("skew", between(0, math.Inf(1)), "The exponent of the keys' Zipf distribution. Default: 1."),
		optional("count", drawnCount, "How many keys to look up. Default: 1."),
	), "Look up keys in a cache, and allocate an entry at each miss.")},
	{optional("churn", making(
		optional("total", plains.drawn(plains.natural), "How many bytes to allocate."),
		optional("count", drawnCount, "How many objects or shapes to allocate, in place of total."),
		optional("lifetime", plains.drawn(plainText), "The bytes that this step allocates before it drops an object. Default: a mixture."),
		optional("mutation", countText, "The stores between live objects for each allocation. Default: 0."),
		optional("hold", yamlfile.Enum("place to hold objects", "heap", "roots"), "A root for each object (the default), or arrays in the heap."),
		optional("drain", yamlfile.Bool, "Drop all that is left when the step ends."),
	), "Allocate objects, and drop each when its lifetime is over.")},

	{optional("work", times.drawn(timeText), "Compute for this long."), optional("safepoints", yamlfile.Bool, "If false, a pause must wait for its end. Default: true.")},
	{optional("label", titleText, "Name this point of the trace.")},
	{optional("collect", yamlfile.Either(depthText, yamlfile.Nothing, yamlfile.Record(
		required("generation", depthText, "Collect generations 0 to this one."),
	)), "Ask for a collection of this depth. Default: 1."), optional("keep-soft", yamlfile.Bool, "Clear no soft reference.")},
	{optional("finalize", placeText, "Finalize this object now."), optional("recursive", yamlfile.Bool, "Also all that it reaches.")},
	{optional("request", titleText, "Set options of this collector. Others skip the step."), required("with", yamlfile.Map(text), "The options.")},
}

// withDistributions adds the types of the distributions, and of the parts of a mixture, in each dimension.
func withDistributions(types map[string]yamlfile.Type) map[string]yamlfile.Type {
	for _, d := range []dimension{plains, times, quantities} {
		types["distribution"+d.suffix] = d.distribution()
		types["share"+d.suffix] = d.distribution(required("weight", plains.natural, "How often this part is drawn, against the others."))
	}
	return types
}

// distribution declares the distributions, each with some more keys.
func (d dimension) distribution(more ...yamlfile.Key) yamlfile.Type {
	more = append(more, optional("min", d.signed, "Raise smaller values to this. Default: 0."), optional("max", d.signed, "Lower larger values to this."))
	variants := []keys{
		{optional("value", d.signed, "Always this.")},
		{optional("mix", yamlfile.Several(yamlfile.Ref("share"+d.suffix)), "One of several distributions, by weight.")},
	}
	for _, each := range distributions {
		if d.unit == duration && !each.params[0].scaled {
			continue // it gives counts
		}
		var params keys
		for _, p := range each.params {
			params = append(params, required(p.name, d.parameter(p), ""))
		}
		variants = append(variants, keys{optional(each.name, yamlfile.Record(params...), each.help)})
	}
	for i := range variants {
		variants[i] = slices.Concat(variants[i], more)
	}
	return yamlfile.Variants("distribution", variants...)
}

func (d dimension) parameter(p parameter) yamlfile.Type {
	if !p.scaled {
		d = plains
	}
	switch {
	case p.name == "keys":
		return keysText
	case p.positive:
		return d.positive
	}
	return d.natural
}
