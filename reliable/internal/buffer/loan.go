package buffer

// A Loan's block starts at minBlock bytes, and each that fills is followed by
// one twice its size, up to maxBlock.
const (
	minBlock = 256
	maxBlock = 16 << 10
)

// A Loan holds messages that someone else is reading, until they are all taken
// back at once. The zero value is empty. It is not safe for concurrent use.
type Loan struct {
	block   []byte // where small messages are copied to
	buffers [][]byte
}

// Copy lends a copy of some small messages.
func (l *Loan) Copy(data []byte) []byte {
	if len(data) > cap(l.block)-len(l.block) {
		l.nextBlock(len(data))
	}
	start := len(l.block)
	l.block = append(l.block, data...)
	return l.block[start:len(l.block):len(l.block)]
}

func (l *Loan) nextBlock(need int) {
	if l.block != nil {
		l.buffers = append(l.buffers, l.block)
	}
	l.block = Get(max(min(2*cap(l.block), maxBlock), minBlock, need))[:0]
}

// Add lends a buffer that came from Get, and takes charge of it.
func (l *Loan) Add(b []byte) []byte {
	l.buffers = append(l.buffers, b)
	return b[:len(b):len(b)]
}

// Recall takes back all that was lent. It keeps the newest block for the next messages,
// unless that was far too large for these.
func (l *Loan) Recall() {
	for _, b := range l.buffers {
		Put(b)
	}
	clear(l.buffers)
	l.buffers = l.buffers[:0]
	if cap(l.block) > minBlock && len(l.block) < cap(l.block)/8 {
		Put(l.block)
		l.block = nil
	}
	l.block = l.block[:0]
}
