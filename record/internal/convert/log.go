package convert

import (
	"io"
	"unsafe"
)

// A record is one entry of the log, as GcsimHooks writes it.
type record struct {
	head   uint32 // the thread, and in the low four bits the kind
	number uint32
	// These are addresses, unless the kind says otherwise.
	holder, old, value uint32
}

const recordBytes = int64(unsafe.Sizeof(record{}))

type recordKind uint8

const (
	// unfinished is a record whose thread was stopped in the midst of it.
	unfinished recordKind = iota
	// allocate says that holder, now constructed, came from the site of this number.
	allocate
	// The stores replace old by value. The number is a field's, an index or an offset in bytes.
	storeField
	storeStatic // it has no holder
	storeElement
	storeOffset
	loadField
	loadElement
	// hold says that the program has holder in hand. The number is 1 if a sample found it.
	hold
	// sample comes before the holds of all that a thread's stack refers to.
	sample
	// tick has the wall clock in microseconds; and since the thread's last tick,
	// its nanoseconds of CPU, its loads, and the calls that counted those.
	tick
	// block is a tick after which the thread may wait, until its next one.
	block
	// threadStart has the wall clock, and the Thread as its holder.
	threadStart
	threadEnd
	// collect is System.gc().
	collect
	// mute says that the recorder allocated from holder up to old. Other threads may have too.
	mute
)

func (r *record) kind() recordKind { return recordKind(r.head & 15) }
func (r *record) thread() uint32   { return r.head >> 4 }

// A log is the records in a file.
type log struct {
	file    *io.SectionReader
	records int64
}

const chunkRecords = 1 << 13

func (l log) chunks() int64 { return (l.records + chunkRecords - 1) / chunkRecords }

// chunk reads the records from n*chunkRecords on into a buffer that holds that many.
func (l log) chunk(n int64, buffer []record) ([]record, error) {
	buffer = buffer[:min(chunkRecords, l.records-n*chunkRecords)]
	_, err := l.file.ReadAt(bytesOf(buffer), n*chunkRecords*recordBytes)
	return buffer, err
}

// bytesOf lets words be read in place. The JVM wrote them on this machine, in its byte order.
func bytesOf[T record | uint32](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}
