package wire

import "math"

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

// fragmentOverhead is what a datagram keeps beside a fragment: the widest
// header, the tag, the widest fragment frame and a short ack.
const fragmentOverhead = 9 + TagSize + 15 + 8

// FragmentSize returns the size of the pieces that larger messages are cut into.
func FragmentSize(maxDatagram int) int { return maxDatagram - fragmentOverhead }

// A Frame is one unit of a packet's payload. Kind says which fields apply.
type Frame struct {
	Kind    Kind
	Channel int
	ID      uint64 // reliable: the message's id; unreliable fragment: packets since the first one
	Size    int    // of the whole message
	Index   int    // of this fragment
	Data    []byte

	Messages, Bytes uint64 // credit: totals released
	Nonce           uint64 // challenge and proof
	Farewell        Farewell
}

// ExpandID returns the full id of a parsed reliable frame, near the expected one.
func (f *Frame) ExpandID(expected uint64) uint64 { return nearest(expected, f.ID, 8*idSize) }

// Parse reads the frame at the front of payload and returns what follows it.
func (f *Frame) Parse(payload []byte, fragmentSize int) (rest []byte, err error) {
	c := cursor{rest: payload}
	first := Kind(c.fixed(1))
	f.Kind, f.Channel, f.Index = first&^channelMask, int(first&channelMask), 0
	switch f.Kind {
	case FrameReliable, FrameReliable | toEnd:
		f.ID = c.fixed(idSize)
		f.parseWhole(&c, fragmentSize)
	case FrameUnreliable, FrameUnreliable | toEnd:
		f.parseWhole(&c, fragmentSize)
	case FrameReliableFragment:
		f.ID = c.fixed(idSize)
		f.parseFragment(&c, fragmentSize)
	case FrameUnreliableFragment:
		f.ID = uint64(c.upTo(math.MaxInt32))
		f.parseFragment(&c, fragmentSize)
	default:
		f.Kind, f.Channel = first, 0
		f.parseControl(&c)
	}
	if c.bad {
		return nil, ErrMalformed
	}
	return c.rest, nil
}

func (f *Frame) parseWhole(c *cursor, fragmentSize int) {
	if f.Kind&toEnd != 0 {
		f.Data = c.bytes(len(c.rest))
	} else {
		f.Data = c.sized(fragmentSize)
	}
	f.Kind &^= toEnd
	if f.Size = len(f.Data); f.Size > fragmentSize {
		c.fail()
	}
}

func (f *Frame) parseFragment(c *cursor, fragmentSize int) {
	if f.Size = c.upTo(MaxMessage); f.Size <= fragmentSize {
		c.fail()
		return
	}
	f.Index = c.upTo((f.Size - 1) / fragmentSize)
	f.Data = c.bytes(min(fragmentSize, f.Size-f.Index*fragmentSize))
}

func (f *Frame) parseControl(c *cursor) {
	switch f.Kind {
	case FrameCredit:
		f.Channel, f.Messages, f.Bytes = c.upTo(channelMask), c.varint(), c.varint()
	case FrameSkip:
		f.Channel, f.ID, f.Size = c.upTo(channelMask), c.fixed(idSize), c.upTo(MaxMessage)
	case FrameChallenge, FrameProof:
		f.Nonce = c.fixed(8)
	case FrameClose:
		f.Farewell.parse(c)
	default:
		c.fail()
	}
}
