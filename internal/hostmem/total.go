package hostmem

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Total returns the bytes of memory that the machine has, or the process's control group if that is less.
func Total() int64 {
	total := uint64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := limit(); err == nil {
			total = min(total, bytes)
		}
	}
	return int64(total)
}
