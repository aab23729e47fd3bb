package predict

import (
	"encoding/binary"
	"time"
)

// An inputQueue holds the inputs that wait for their ticks, end to end in one slice. As a
// rule there are one or two, so it takes a cache line and not a window's worth of memory.
// The zero value is empty.
type inputQueue struct {
	data []byte // for each input: how late it was, its length, and its bytes
	head int    // where the oldest begins
}

const (
	// firstQueueSize is room for a few inputs of the usual size.
	firstQueueSize = 64

	// maxMoved is how many bytes are moved, at most, to regain one.
	maxMoved = 8
)

// push adds an input, with its age on arrival less the link's usual delay.
func (q *inputQueue) push(input []byte, late time.Duration) {
	if q.data == nil {
		q.data = make([]byte, 0, firstQueueSize)
	}
	q.data = binary.AppendUvarint(q.data, uint64(late))
	q.data = binary.AppendUvarint(q.data, uint64(len(input)))
	q.data = append(q.data, input...)
}

// pop removes the oldest input, whose bytes are valid until compact.
func (q *inputQueue) pop() (input []byte, late time.Duration) {
	late = time.Duration(q.number())
	size := int(q.number())
	end := q.head + size
	input = q.data[q.head:end:end]
	q.head = end
	return input, late
}

func (q *inputQueue) number() uint64 {
	n, size := binary.Uvarint(q.data[q.head:])
	q.head += size
	return n
}

// compact reuses the room of the inputs that have been popped, once that is worth moving the rest.
func (q *inputQueue) compact() {
	if waiting := q.data[q.head:]; len(waiting) <= maxMoved*q.head {
		q.data = q.data[:copy(q.data, waiting)]
		q.head = 0
	}
}
