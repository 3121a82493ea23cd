package workload

import (
	"slices"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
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
	text       = yamlfile.Text
	names      = yamlfile.List(text)
	nullable   = yamlfile.Either(text, yamlfile.Nothing)
	drawn      = yamlfile.Ref("number")
	steps      = yamlfile.Ref("block")
	adjectives = yamlfile.Ref("hints")
	body       = required("do", steps, "The steps to run.")
	into       = optional("into", text, "The variable, field or collection to store into.")
	holdIn     = yamlfile.Enum("place to hold objects", "heap", "roots")
	variables  = yamlfile.Either(names, yamlfile.Map(yamlfile.Record(
		optional("hints", adjectives, "Hints for whatever is stored in the variable."),
	)))
)

var format = yamlfile.Format{
	Kind: "scenario", Version: 1,
	Keys: keys{
		optional("about", text, "What the scenario shows."),
		optional("seed", yamlfile.Count, "The seed to use when none is given. Default: 1."),
		optional("from", text, "The label after which times, pauses and latencies are measured, unless --from gives another."),
		optional("params", yamlfile.Map(yamlfile.Either(text, yamlfile.Record(
			required("default", text, "The value, unless --set gives another."),
			optional("help", text, "What the parameter means."),
		))), "Named numbers, which --set can change."),
		optional("snapshot", text, "A heap snapshot to start from, relative to this file."),
		optional("code-capacity", text, "The size of the code heap."),
		optional("resources", yamlfile.Map(yamlfile.Either(text, yamlfile.Record(
			required("units", text, "How many there are."),
			optional("on-empty", yamlfile.Enum("action", "collect", "deadlock"), "What happens when too few are free. Default: collect."),
		))), "Bounded supplies that objects hold until they are finalized."),
		optional("roles", yamlfile.Map(yamlfile.Record(
			optional("hints", adjectives, "Hints for each instance of each class that does the role."),
		)), "Sets of hints that classes share."),
		optional("classes", yamlfile.Map(yamlfile.Record(classKeys...)), "The kinds of object."),
		optional("variables", variables, "Variables that have hints, or that subs assign and share."),
		optional("collections", yamlfile.Map(yamlfile.Record(collectionKeys...)), "Containers that exist from the start."),
		optional("subs", yamlfile.Map(yamlfile.Record(subKeys...)), "Steps to call by name."),
		required("program", steps, "The steps to run."),
	},
	Types: map[string]yamlfile.Type{
		"hints":  yamlfile.List(yamlfile.Enum("hint", object.HintNames()...)),
		"number": yamlfile.Either(text, distributionType()),
		"share":  distributionType(required("weight", text, "How often this part is drawn, against the others.")),
		"block":  yamlfile.List(yamlfile.Ref("step")),
		"step":   yamlfile.Variants("step", stepKeys...),
	},
}

var classKeys = keys{
	optional("size", drawn, "The whole object, header included. Default: 16 bytes, and 8 for each slot."),
	optional("slots", text, "How many references it can hold. Default: one for each field."),
	optional("fields", names, "Names for the first slots."),
	optional("hints", adjectives, "Hints for each instance."),
	optional("does", names, "Its roles."),
	optional("members", adjectives, "Hints for each object that is stored in an instance."),
	optional("finalizer", text, "The time that finalizing an instance takes."),
	optional("holds", yamlfile.Either(text, yamlfile.Map(text)), "A resource that an instance holds one unit of, or units by resource."),
}

var collectionKeys = keys{
	required("capacity", text, "The most members."),
	optional("replace", yamlfile.Enum("choice", "oldest", "random"), "Which member a new one replaces when it is full. Default: oldest."),
	optional("hints", adjectives, "Hints for each member, as it is stored."),
	optional("hold", holdIn, "An array in the heap (the default), or a root for each member."),
}

var subKeys = keys{
	optional("args", yamlfile.Map(yamlfile.Enum("type", "number", "time", "object")), "The name and type of each argument."),
	optional("locals", variables, "Variables of its own that have hints, or the name of an outer one."),
	optional("captures", names, "The variables that a closure of it refers to."),
	optional("hints", adjectives, "Hints for each closure made from it."),
	optional("size", text, "The size of a closure. Default: 16 bytes, and 8 for each capture."),
	optional("code", text, "The size of its code, for the code heap."),
	body,
}

// making returns the keys that say what to allocate, and some more.
func making(more ...yamlfile.Key) yamlfile.Type {
	return yamlfile.Record(append(keys{
		required("class", text, "The class of the objects."),
		optional("size", drawn, "Replaces the class's size."),
		optional("slots", drawn, "Replaces the class's number of slots."),
		optional("hints", adjectives, "Hints for each object made."),
		optional("site", text, "A name for this allocation site."),
		optional("shape", yamlfile.Enum("shape", "list", "ring", "tree", "dag", "graph"), "A structure to build. Default: one object."),
		optional("length", drawn, "The number of objects, for every shape but tree."),
		optional("links", yamlfile.Enum("choice", "single", "double"), "For list and ring: whether slot 1 refers back. Default: single."),
		optional("depth", drawn, "For tree: the levels below the top."),
		optional("fanout", text, "For tree, dag and graph: the slots used in each object. Default: 2."),
		optional("build", yamlfile.Enum("direction", "up", "down"), "Whether new objects refer to older ones (up, the default) or older to new (down)."),
	}, more...)...)
}

var stepKeys = []keys{
	{optional("new", making(into, optional("count", drawn, "How many times. Default: 1.")), "Allocate an object or a shape.")},
	{optional("set", yamlfile.Map(nullable), "Store references, in order: {PLACE: OBJECT}.")},
	{optional("get", names, "Read fields.")},
	{optional("drop", names, "Set places to null, or empty collections.")},
	{optional("let", yamlfile.Map(drawn), "Set number variables, in order: {NAME: NUMBER}.")},
	{optional("hint", yamlfile.Map(adjectives), "Add hints to objects: {OBJECT: HINTS}.")},

	{optional("repeat", drawn, "Run steps so many times."), optional("as", text, "A variable that counts from 0."), body},
	{
		optional("for", text, "Run steps with this variable set to each of some numbers."),
		optional("in", names, "The numbers."), optional("from", text, "The first number. Default: 0."),
		optional("to", text, "The last number."), optional("by", text, "The stride. Default: 1."), body,
	},
	{optional("while", text, "Run steps as long as this holds."), body},
	{optional("if", text, "A condition."), required("then", steps, "The steps to run if it holds."), optional("else", steps, "The steps to run if not.")},
	{optional("choose", yamlfile.List(yamlfile.Record(
		required("weight", text, "How often this branch is taken, against the others."), optional("do", steps, "The steps to run."),
	)), "Run one branch, at random.")},
	{
		optional("scope", text, "Run steps in a scope of this name, whose latency is measured."),
		optional("pragmas", yamlfile.List(yamlfile.Enum("pragma", object.PragmaNames()...)), "What the scope asks of the collector."), body,
	},
	{optional("call", text, "Run a sub, or a closure."), optional("with", yamlfile.Map(nullable), "The arguments, by name."), into},
	{optional("return", nullable, "End the sub, with an object for its caller.")},
	{optional("closure", yamlfile.Record(
		required("sub", text, "The sub."), into, optional("site", text, "A name for this allocation site."),
	), "Allocate an object that refers to what a sub captures.")},

	{optional("queue", making(
		required("into", text, "The place that holds the queue."),
		required("capacity", text, "The most items; the oldest leave."),
		optional("count", drawn, "How many items to add. Default: 1."),
	), "Add items to a linked queue.")},
	{optional("cache", making(
		required("into", text, "The place that holds the cache."),
		required("capacity", text, "The most entries; the least recently used leave."),
		required("keys", text, "How many different keys there are."),
		optional("skew", text, "The exponent of the keys' Zipf distribution. Default: 1."),
		optional("count", drawn, "How many keys to look up. Default: 1."),
	), "Look up keys in a cache, and allocate an entry at each miss.")},
	{optional("churn", making(
		optional("total", drawn, "How many bytes to allocate."),
		optional("count", drawn, "How many objects or shapes to allocate, in place of total."),
		optional("lifetime", drawn, "The bytes that this step allocates before it drops an object. Default: a mixture."),
		optional("mutation", text, "The stores between live objects for each allocation. Default: 0."),
		optional("hold", holdIn, "A root for each object (the default), or arrays in the heap."),
		optional("drain", yamlfile.Bool, "Drop all that is left when the step ends."),
	), "Allocate objects, and drop each when its lifetime is over.")},

	{optional("work", drawn, "Compute for this long.")},
	{optional("label", text, "Name this point of the trace.")},
	{optional("collect", yamlfile.Either(nullable, yamlfile.Record(
		required("generation", text, "Collect generations 0 to this one."),
	)), "Ask for a collection of this depth. Default: 1.")},
	{optional("finalize", text, "Finalize this object now."), optional("recursive", yamlfile.Bool, "Also all that it reaches.")},
	{optional("request", text, "Set options of this collector. Others skip the step."), required("with", yamlfile.Map(text), "The options.")},
}

// distributionType declares the distributions, each with some more keys.
func distributionType(more ...yamlfile.Key) yamlfile.Type {
	more = append(more, optional("min", text, "Raise smaller values to this. Default: 0."), optional("max", text, "Lower larger values to this."))
	variants := []keys{
		{optional("value", text, "Always this.")},
		{optional("mix", yamlfile.List(yamlfile.Ref("share")), "One of several distributions, by weight.")},
	}
	for _, d := range distributions {
		var params keys
		for _, p := range d.params {
			params = append(params, required(p.name, text, ""))
		}
		variants = append(variants, keys{optional(d.name, yamlfile.Record(params...), d.help)})
	}
	for i := range variants {
		variants[i] = slices.Concat(variants[i], more)
	}
	return yamlfile.Variants("distribution", variants...)
}
