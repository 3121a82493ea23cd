package collectortest

// What a collector that fails a case should implement.
const (
	byRuntime = "The runtime keeps this promise, and may free a dead object between any two calls. Leave the flags below heap.FirstOwnFlag " +
		"to the parts, and check each Ref of a list that outlives a collection, or implement collectors.Flusher."
	checkStaleRefs = "Trace from all roots, and sweep only what was traced. The runtime may free a dead object between any two calls, and its Ref " +
		"is then reused: check each entry of a list that outlives a collection, or implement collectors.Flusher."
	findAllGarbage = "At depth collectors.Complete or more, condemn every space (Tracer.CondemnAll), trace from Tracer.AllRoots, and sweep or " +
		"evacuate each space. Give up any marking that is under way first."
	traceAllRoots = "Trace every reference into the condemned spaces: Tracer.AllRoots for the whole heap, or else Tracer.Roots and Boundary.Scan. " +
		"Give each older space its generation with SetGeneration, so that the barrier sees stores into it."
	sweepOnlyTraced   = "Sweep or evacuate only the spaces that this trace condemned. Objects in the others have no marks."
	spareImmortals    = "Do not condemn the space whose generation is heap.Eternal. Tracer.CondemnAll leaves it out."
	rebuildRemembered = "Call Boundary.Rebuild after a collection of the whole heap, so that no slot of a dead or moved object stays remembered."
	commitFirst       = "Take memory with Ledger.Commit before placing an object in it, and return false from Allocate when that fails."
	countKeystones    = "A keystone's member may also be held by a root, and the hint may be withdrawn at any event. Read Object.Hints afresh each time."

	shadeOverwritten = "While marking, a barrier must hear of each store into an object: shade the overwritten reference, as heap.Snapshot " +
		"does, or else the stored one."
	shadeOrRescanRoots = "While marking, shade each reference that is overwritten in an object, as heap.Snapshot does. A barrier that shades " +
		"only the stored one must scan the roots again before marking ends."
	keepNewborns = "Mark each object that is born during marking (Snapshot.Blacken), and shade each reference that is overwritten. " +
		"Or else trace the new objects too."
	updateReferences = "After moving an object, update each slot and root that refers to it: trace them (Tracer.Roots, Tracer.Remembered), or call " +
		"References.Update. If the program runs meanwhile, set a load barrier with References.OnLoad, and call References.Forward before reusing the old memory."
	drainOnce = "End each trace with one Tracer.Drain, once it has had every root: that clears the weak slots. Between roots, call Tracer.Follow. " +
		"A collector that counts references calls Heap.Weak.Uncount, frees with Heap.Release, and calls Heap.Weak.Trace before it seeks cycles."
	shadeWeakReads = "While marking, shade each referent that the program reads from a weak slot: set a barrier with Heap.Weak.OnRead, as " +
		"heap.NewSnapshot does, or shade in the load barrier."
	leavePinned = "Move no object that is Object.Pinned. A Tracer and Heap.Compact leave such objects where they are, so a space may " +
		"not be empty afterwards: check what Bump.Evacuated returns."

	matchAllocate = "Lane must place objects just where Allocate would: lower its Below, Until or Stores to stop short of any object that " +
		"Allocate treats otherwise. A BulkSpace's Allot must match its Place."

	beginAndRoom    = "Start each collection with Heap.Begin, and have Room return the bytes that Allocate could still place."
	overflowAndRoom = "Room(false) must not exceed what Allocate can place without a collection. With overflow, Allocate must use any space " +
		"that has room, such as the old one."
	keepToPragmas = "Collect only when the runtime calls Collect. A Stepper must read Env.Pragmas: no pause under no-delay, no free unless " +
		"Env.MayFree allows it, and no sweep left unfinished while Env.Restrained."
	hintCheaply = "In Hinted, do only what the hints in gained ask for. The runtime leaves out those that would move a large object inside no-delay."
	reuseHoles  = "A local collection frees objects with Space.Remove. Reuse that memory without visiting the rest of the heap: make the space " +
		"Exact or a heap.Tidier, and implement collectors.Reclaimer to get emptied spaces back."
	followSizing = "A collectors.Pacer must start a collection before the bytes in use pass Env.Sizing.Goal. Any other collector must call " +
		"Heap.Begin with full set whenever it examines the whole heap."
)
