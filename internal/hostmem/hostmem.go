// Package hostmem makes the large tables that have an entry for each object.
package hostmem

// Make is make([]T, length, capacity), on huge pages where its size suits them and the system has them.
// That spares most page faults, and most misses in the processor's cache of page addresses.
func Make[T any](length, capacity int) []T {
	table := make([]T, length, capacity)
	preferHugePages(table[:capacity])
	return table
}

// Reserve makes room for n entries, by doubling. Append's own growth leaves
// four times a long list's size behind as garbage.
func Reserve[T any](list []T, n int) []T {
	if n <= cap(list) {
		return list
	}
	return append(Make[T](0, max(n, 2*cap(list))), list...)
}
