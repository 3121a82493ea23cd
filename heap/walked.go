package heap

// WalkedObjects is the work of a pass that updates references apart from any trace.
var WalkedObjects = register("walked_objects", "copying", "objects that a pass over the heap found by their mark bits, to test their references for being stale")
