package wire

import "encoding/binary"

// A Series is the frames of whole messages that follow each other on one channel,
// with consecutive ids if it is reliable. The format does not know of it: it lets
// a packet of many small messages be checked, copied and counted as one.
type Series struct {
	Kind    Kind // FrameReliable or FrameUnreliable
	Channel int
	ID      uint64 // of the first message, as in a Frame
	Count   int
	Bytes   int // in all the messages
	Largest int
	Frames  []byte
}

// ExpandID returns the full id of the first message, near the expected one.
func (s *Series) ExpandID(expected uint64) uint64 { return nearest(expected, s.ID, 8*idSize) }

// Parse reads the series at the front of payload, of messages of at most maxSize
// bytes. It stops before any other frame, well formed or not, so Count may be zero.
func (s *Series) Parse(payload []byte, maxSize int) {
	s.Count = 0
	if len(payload) == 0 {
		return
	}
	first := Kind(payload[0]) &^ toEnd
	kind := first &^ channelMask
	if kind != FrameReliable && kind != FrameUnreliable || len(payload) < headSize(kind) {
		return
	}
	var id uint32
	if kind == FrameReliable {
		id = binary.LittleEndian.Uint32(payload) >> 8
	}

	var count, bytes, largest, end int
	for head := headSize(kind); len(payload)-end >= head; count++ {
		frame := payload[end:]
		if Kind(frame[0])&^toEnd != first ||
			kind == FrameReliable && binary.LittleEndian.Uint32(frame)&^0xff != (id+uint32(count))<<8 {
			break
		}
		start, size := measureWhole(frame, head)
		if size > maxSize || start+size > len(frame) {
			break
		}
		end += start + size
		bytes += size
		largest = max(largest, size)
	}
	s.Kind = kind
	s.Channel = int(first & channelMask)
	s.ID = uint64(id)
	s.Count = count
	s.Bytes = bytes
	s.Largest = largest
	s.Frames = payload[:end]
}

// NextMessage returns the first message in the Frames of a Series, and the frames after it.
func NextMessage(frames []byte) (message, rest []byte) {
	start, size := measureWhole(frames, headSize(Kind(frames[0])))
	end := start + size
	return frames[start:end:end], frames[end:]
}

// headSize returns the bytes before the length in a whole message's frame.
func headSize(first Kind) int {
	if first&FrameReliable != 0 {
		return 1 + idSize
	}
	return 1
}

// measureWhole returns where a frame's message starts, and its size. If the
// length is cut short or takes over two bytes, the message ends beyond the frame.
func measureWhole(frame []byte, head int) (start, size int) {
	switch rest := len(frame) - head; {
	case frame[0]&toEnd != 0:
		return head, rest
	case rest > 0 && frame[head] < 0x80:
		return head + 1, int(frame[head])
	case rest > 1:
		return head + 2, int(frame[head]&0x7f) | int(frame[head+1])<<7 // a third byte makes this 16 KiB or more
	}
	return head, len(frame)
}

// WholeSize returns the size of the frame that PutWhole writes for a message of under 16 KiB.
func WholeSize(kind Kind, size int) int {
	if size < 0x80 {
		return headSize(kind) + 1 + size
	}
	return headSize(kind) + 2 + size
}

// PutWhole writes a message's frame, with its length, for a later Builder.Series.
// frame must have the size that WholeSize gives. A reliable one then needs SetID.
func PutWhole(frame []byte, kind Kind, channel uint8, message []byte) {
	frame[0] = byte(kind) | channel
	start := len(frame) - len(message)
	if len(message) < 0x80 {
		frame[start-1] = byte(len(message))
	} else {
		frame[start-2] = byte(len(message)) | 0x80
		frame[start-1] = byte(len(message) >> 7)
	}
	copy(frame[start:], message)
}

// SetID gives a reliable message's frame its id.
func SetID(frame []byte, id uint64) {
	binary.LittleEndian.PutUint32(frame, uint32(frame[0])|uint32(id)<<8)
}
