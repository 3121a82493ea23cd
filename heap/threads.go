package heap

import "github.com/gcsim-project/gcsim/machine"

// The work that only a program of several threads makes.
var (
	StoppedThreads = machine.Register(machine.Counter{
		Name: "stopped_threads", Phase: "fixed", Price: 2_000_000,
		Help: "further threads of the program that a pause stopped, and whose stacks and allocation buffers it took in",
	})
	BufferRefills = machine.Register(machine.Counter{
		Name: "buffer_refills", Phase: "allocation", Price: 50_000,
		Help: "allocation buffers that one of several threads took from the shared heap",
	})
)
