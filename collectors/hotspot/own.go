package hotspot

import "github.com/gcsim-project/gcsim/object"

// OwnObjectsIn returns OwnObjects, or fewer in a heap that is too small for a JVM.
func OwnObjectsIn(limit object.Bytes) int64 {
	const least = 16 * object.MiB
	return int64(OwnObjects * min(limit, least) / least)
}
