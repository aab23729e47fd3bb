package wire

import "encoding/binary"

// A Builder appends frames to a packet. Each method reports whether its frame
// fitted, and adds nothing if it did not.
//
// A whole message needs no length if it is the last frame, which is not known
// until later. So a lone one is written without, and the length is slipped in if
// another frame follows. The last of a series has one, which Bytes may take out.
type Builder struct {
	buf   []byte
	limit int
	last  int // where the last frame begins if it is a whole message, or else -1
	body  int // where that frame's length belongs
	extra int // the bytes of that length, if it has been written
}

// Reset starts a packet after the bytes of buf, to end within limit bytes.
// buf must have that capacity.
func (b *Builder) Reset(buf []byte, limit int) {
	b.buf = buf
	b.limit = limit
	b.last = -1
	b.extra = 0
}

// Len returns the length of the packet so far.
func (b *Builder) Len() int { return len(b.buf) - b.extra }

// Bytes returns the packet so far.
func (b *Builder) Bytes() []byte {
	if b.extra > 0 {
		b.buf = append(b.buf[:b.body], b.buf[b.body+b.extra:]...)
		b.buf[b.last] |= toEnd
		b.extra = 0
	}
	return b.buf
}

// reserve prepares for a frame of n bytes, if there is room.
func (b *Builder) reserve(n int) bool {
	if b.last >= 0 && b.extra == 0 {
		return b.insertLength(n)
	}
	return len(b.buf)+n <= b.limit
}

// insertLength gives the last frame its length, if that leaves room for n bytes.
func (b *Builder) insertLength(n int) bool {
	size := len(b.buf) - b.body
	gap := varintLen(uint64(size))
	if len(b.buf)+gap+n > b.limit {
		return false
	}
	b.buf = b.buf[:len(b.buf)+gap]
	copy(b.buf[b.body+gap:], b.buf[b.body:])
	binary.PutUvarint(b.buf[b.body:], uint64(size))
	b.buf[b.last] &^= toEnd
	b.extra = gap
	return true
}

// Unreliable adds a whole unreliable message.
func (b *Builder) Unreliable(channel int, data []byte) bool {
	return b.whole(FrameUnreliable|Kind(channel), 0, data)
}

// Reliable adds a whole reliable message.
func (b *Builder) Reliable(channel int, id uint64, data []byte) bool {
	return b.whole(FrameReliable|Kind(channel), id, data)
}

func (b *Builder) whole(first Kind, id uint64, data []byte) bool {
	head := headSize(first)
	if !b.reserve(head + len(data)) {
		return false
	}
	b.last = len(b.buf)
	b.body = b.last + head
	b.extra = 0
	b.buf = b.buf[:b.body+len(data)]
	frame := b.buf[b.last:]
	frame[0] = byte(first | toEnd)
	if head > 1 {
		SetID(frame, id)
	}
	copy(frame[head:], data)
	return true
}

// Room returns how many bytes of frames Series would take.
func (b *Builder) Room() int {
	room := b.limit - len(b.buf)
	if b.last >= 0 && b.extra == 0 {
		room -= varintLen(uint64(len(b.buf) - b.body))
	}
	return room
}

// Series adds frames that PutWhole wrote, of which the last holds lastSize bytes. They must fit in Room.
func (b *Builder) Series(frames []byte, lastSize int) {
	b.reserve(len(frames))
	b.buf = append(b.buf, frames...)
	kind := Kind(frames[0])
	b.last = len(b.buf) - WholeSize(kind, lastSize)
	b.body = b.last + headSize(kind)
	b.extra = len(b.buf) - lastSize - b.body
}

// UnreliableFragment adds a piece of a message whose first piece left back packets ago.
func (b *Builder) UnreliableFragment(format Format, channel int, back uint64, f Fragment) bool {
	var room [24]byte
	head := binary.AppendUvarint(append(room[:0], byte(FrameUnreliableFragment)|byte(channel)), back)
	return b.fragment(format, head, f)
}

// ReliableFragment adds a piece of a reliable message.
func (b *Builder) ReliableFragment(format Format, channel int, id uint64, f Fragment) bool {
	var room [24]byte
	head := appendFixed(append(room[:0], byte(FrameReliableFragment)|byte(channel)), id, idSize)
	return b.fragment(format, head, f)
}

func (b *Builder) fragment(format Format, head []byte, f Fragment) bool {
	head = appendInt(head, f.Size)
	if format.Resizable {
		head = appendInt(appendInt(head, f.Offset), len(f.Data))
	} else {
		head = appendInt(head, f.Offset/format.MaxWhole)
	}
	return b.add(head, f.Data)
}

// Pad makes the packet size bytes long, with a padding frame. Its buffer must have that capacity.
func (b *Builder) Pad(size int) {
	if n := size - len(b.buf); n > 0 {
		b.buf = append(b.buf, make([]byte, n)...)
		b.buf[size-n] = byte(FramePadding)
	}
}

// PadFixed is Pad for a peer that knows no padding frame. The packet must hold only its header.
//
// Such a peer ignores proofs that it did not ask for. They come in steps of
// proofSize, so the ack goes first, with empty runs for the odd bytes.
// It may overwrite the ack's runs. The packet exceeds size only if the ack does not fit.
func (b *Builder) PadFixed(size int, ack Ack) {
	if rest := size - len(ack.Append(b.buf)); rest > 0 {
		runs := len(ack.Runs) + rest%proofSize
		if runs > MaxRuns {
			runs -= proofSize
		}
		ack.resize(runs)
	}
	b.buf = ack.Append(b.buf)
	for len(b.buf) < size && b.Nonce(FrameProof, 0) {
		continue
	}
}

// Credit adds the totals that a channel's receiver has released.
func (b *Builder) Credit(channel int, messages, bytes uint64) bool {
	var room [24]byte
	head := binary.AppendUvarint(append(room[:0], byte(FrameCredit), byte(channel)), messages)
	return b.add(binary.AppendUvarint(head, bytes), nil)
}

// Skip adds notice that a reliable message of size bytes will not be finished.
func (b *Builder) Skip(channel int, id uint64, size int) bool {
	var room [24]byte
	head := appendFixed(append(room[:0], byte(FrameSkip), byte(channel)), id, idSize)
	return b.add(appendInt(head, size), nil)
}

// Nonce adds a FrameChallenge or a FrameProof.
func (b *Builder) Nonce(kind Kind, nonce uint64) bool {
	var room [proofSize]byte
	return b.add(appendFixed(append(room[:0], byte(kind)), nonce, 8), nil)
}

// Close adds a close frame.
func (b *Builder) Close(f *Farewell) bool {
	var room [MaxReason + 16]byte
	return b.add(f.append(append(room[:0], byte(FrameClose))), nil)
}

func (b *Builder) add(head, data []byte) bool {
	if !b.reserve(len(head) + len(data)) {
		return false
	}
	b.buf = append(append(b.buf, head...), data...)
	b.last = -1
	b.extra = 0
	return true
}
