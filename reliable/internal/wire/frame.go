package wire

import (
	"encoding/binary"
	"math"
)

// A Kind is a frame's type. Frames about a channel have it in the low five
// bits of their first byte; the others take the whole byte.
type Kind uint8

// The frames.
const (
	FrameCredit    Kind = 0x01 // the receiver's game has taken messages
	FrameSkip      Kind = 0x02 // a message was cancelled part-way
	FrameChallenge Kind = 0x03 // prove that you are at this address
	FrameProof     Kind = 0x04
	FrameClose     Kind = 0x05
	FramePadding   Kind = 0x06 // the rest of the packet only makes it a probe of the path

	FrameUnreliable         Kind = 2 << 5
	FrameReliable           Kind = 4 << 5
	FrameUnreliableFragment Kind = 6 << 5
	FrameReliableFragment   Kind = 7 << 5

	toEnd       = 1 << 5 // on a whole message: no length, it fills the packet
	channelMask = MaxChannels - 1
)

// idSize is three bytes because two would wrap within the packets that the
// replay window still admits, at some 300 messages a packet.
const idSize = 3

// proofSize is the length of a challenge or proof frame.
const proofSize = 9

// fragmentOverhead is what a datagram keeps beside a fragment: the widest
// header, the tag, the widest fragment frame and the shortest ack.
const fragmentOverhead = 9 + TagSize + 19 + 4

// FragmentSize returns the most of a message that any datagram of the given size has room for.
func FragmentSize(datagram int) int { return datagram - fragmentOverhead }

// A Format is what the handshake settles about frames.
type Format struct {
	// MaxWhole is the size of the largest message that may travel whole.
	MaxWhole int

	// Resizable says that both sides announced a datagram ceiling. A fragment
	// then gives its offset and length, and padding is allowed. Otherwise every
	// fragment but the last has MaxWhole bytes, and gives its index.
	Resizable bool

	// Timestamps says that both sides announced them, so one may follow an ack.
	Timestamps bool
}

// A Fragment is part of a message.
type Fragment struct {
	Size   int // of the whole message
	Offset int
	Data   []byte
}

// A Frame is one unit of a packet's payload. Kind says which fields apply.
type Frame struct {
	Kind    Kind
	Channel int
	ID      uint64 // reliable: the message's id; unreliable fragment: packets since the first one
	Size    int    // of the whole message
	Offset  int    // of this fragment
	Data    []byte

	Messages, Bytes uint64 // credit: totals released
	Nonce           uint64 // challenge and proof
	Farewell        Farewell
}

// ExpandID returns the full id of a parsed reliable frame, near the expected one.
func (f *Frame) ExpandID(expected uint64) uint64 { return nearest(expected, f.ID, 8*idSize) }

// Parse reads the frame at the front of payload and returns what follows it.
func (f *Frame) Parse(payload []byte, format Format) (rest []byte, err error) {
	if len(payload) == 0 {
		return nil, ErrMalformed
	}
	first := Kind(payload[0])
	f.Kind = first &^ (channelMask | toEnd)
	f.Channel = int(first & channelMask)
	f.Offset = 0
	switch {
	case f.Kind == FrameUnreliable:
		rest = payload[1:]
	case f.Kind == FrameReliable && len(payload) > idSize:
		f.ID = uint64(binary.LittleEndian.Uint32(payload) >> 8)
		rest = payload[1+idSize:]
	default:
		return f.parseOther(payload, format)
	}

	size := uint64(len(rest))
	if first&toEnd == 0 {
		var n int
		if size, n = binary.Uvarint(rest); n <= 0 {
			return nil, ErrMalformed
		}
		rest = rest[n:]
	}
	if size > uint64(min(format.MaxWhole, len(rest))) {
		return nil, ErrMalformed
	}
	f.Size = int(size)
	f.Data = rest[:size:size]
	return rest[size:], nil
}

// parseOther is Parse for all but a whole message.
func (f *Frame) parseOther(payload []byte, format Format) (rest []byte, err error) {
	c := cursor{rest: payload[1:]}
	first := Kind(payload[0])
	f.Kind = first &^ channelMask
	switch f.Kind {
	case FrameReliableFragment:
		f.ID = c.fixed(idSize)
		f.parseFragment(&c, format)
	case FrameUnreliableFragment:
		f.ID = uint64(c.upTo(math.MaxInt32))
		f.parseFragment(&c, format)
	default:
		f.Kind, f.Channel = first, 0
		f.parseControl(&c, format)
	}
	if c.bad {
		return nil, ErrMalformed
	}
	return c.rest, nil
}

func (f *Frame) parseFragment(c *cursor, format Format) {
	f.Size = c.upTo(MaxMessage)
	switch {
	case format.Resizable:
		f.Offset = c.upTo(f.Size)
		f.Data = c.sized(f.Size - f.Offset)
	case f.Size > format.MaxWhole:
		f.Offset = format.MaxWhole * c.upTo((f.Size-1)/format.MaxWhole)
		f.Data = c.bytes(min(format.MaxWhole, f.Size-f.Offset))
	default:
		c.fail()
	}
	if len(f.Data) == 0 {
		c.fail()
	}
}

func (f *Frame) parseControl(c *cursor, format Format) {
	switch f.Kind {
	case FrameCredit:
		f.Channel, f.Messages, f.Bytes = c.upTo(channelMask), c.varint(), c.varint()
	case FrameSkip:
		f.Channel, f.ID, f.Size = c.upTo(channelMask), c.fixed(idSize), c.upTo(MaxMessage)
	case FrameChallenge, FrameProof:
		f.Nonce = c.fixed(8)
	case FrameClose:
		f.Farewell.parse(c)
	case FramePadding:
		c.bytes(len(c.rest))
		if !format.Resizable {
			c.fail()
		}
	default:
		c.fail()
	}
}
