// Package hostmem makes the large tables that have an entry for each object.
package hostmem

// Make is make([]T, length, capacity), on huge pages where its size suits them and the system has them.
// That spares most page faults, and most misses in the processor's cache of page addresses.
func Make[T any](length, capacity int) []T {
	table := make([]T, length, capacity)
	preferHugePages(table[:capacity])
	return table
}
