package heap

// The work that only a program of several threads makes.
var (
	StoppedThreads = register("stopped_threads", "fixed", "further threads of the program that a pause stopped, and whose stacks and allocation buffers it took in")
	BufferRefills  = register("buffer_refills", "allocation", "allocation buffers that one of several threads took from the shared heap")
)
