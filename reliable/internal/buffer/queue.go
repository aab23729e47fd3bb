package buffer

const (
	// maxQueue bounds a Queue's memory, and so what one old message can keep in use.
	maxQueue = 32 << 10

	// keptQueue is the most memory that an empty Queue keeps. It holds a player's
	// input, which then needs no pool that other cores use.
	keptQueue = 128
)

// A Queue holds small messages end to end, oldest first, so that many share the
// cost of one buffer. The zero value is empty. It is not safe for concurrent use.
//
// A position counts the bytes that were added before it, and may wrap. The
// caller keeps the messages' sizes.
type Queue struct {
	bytes []byte
	base  uint32 // the position of bytes[0]
	head  uint16 // where the oldest message begins in bytes
	used  uint16 // how much of the last buffer was filled, which sizes the next
}

// Memory returns the bytes that the queue's storage takes.
func (q *Queue) Memory() int { return cap(q.bytes) }

// End returns the position after the newest message.
func (q *Queue) End() uint32 { return q.base + uint32(len(q.bytes)) }

// Room returns how many bytes Extend may add.
func (q *Queue) Room() int { return cap(q.bytes) - len(q.bytes) }

// Extend adds n bytes at the end, for the caller to fill.
func (q *Queue) Extend(n int) []byte {
	start := len(q.bytes)
	q.bytes = q.bytes[:start+n]
	return q.bytes[start:]
}

// From returns the bytes from a position on. They are valid until the queue changes.
func (q *Queue) From(position uint32) []byte { return q.bytes[position-q.base:] }

// Before returns the n bytes that end at a position. They are valid until the queue changes.
func (q *Queue) Before(end uint32, n int) []byte {
	i := int(end - q.base)
	return q.bytes[i-n : i]
}

// PopTo removes the bytes before a position.
func (q *Queue) PopTo(position uint32) {
	q.head = uint16(position - q.base)
	if int(q.head) == len(q.bytes) {
		q.reset()
	}
}

// Retract removes the newest n bytes.
func (q *Queue) Retract(n int) { q.bytes = q.bytes[:len(q.bytes)-n] }

// Trim gives back the storage that the queue can do without.
func (q *Queue) Trim() {
	switch queued := len(q.bytes) - int(q.head); {
	case queued == 0:
		q.moveTo(nil)
	case class(queued) < class(cap(q.bytes)):
		q.moveTo(Get(queued))
	}
}

// reset starts again from an empty queue.
func (q *Queue) reset() {
	if len(q.bytes) == 0 {
		return
	}
	q.used = q.head
	q.base += uint32(q.head)
	q.head = 0
	q.bytes = q.bytes[:0]
	if cap(q.bytes) > keptQueue {
		Put(q.bytes)
		q.bytes = nil
	}
}

// Reserve makes Room at least n, and reports whether the queue may grow so far.
func (q *Queue) Reserve(n int) bool {
	queued := len(q.bytes) - int(q.head)
	size := max(queued+queued/2+n, keptQueue) // the spare part bounds how often a byte is moved
	if queued == 0 {
		size = max(size, int(q.used))
	}
	switch {
	case size > maxQueue:
		return false
	case size > cap(q.bytes) || size <= cap(q.bytes)/4:
		q.moveTo(Get(size))
	default:
		q.bytes = q.bytes[:copy(q.bytes, q.bytes[q.head:])]
		q.base += uint32(q.head)
		q.head = 0
	}
	return true
}

// moveTo moves the messages to the front of another buffer.
func (q *Queue) moveTo(b []byte) {
	if old := q.bytes; old != nil {
		b = b[:copy(b, old[q.head:])]
		Put(old)
	} else {
		b = b[:0]
	}
	q.bytes = b
	q.base += uint32(q.head)
	q.head = 0
}
