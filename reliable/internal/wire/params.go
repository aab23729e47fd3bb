package wire

import (
	"fmt"
	"slices"
	"time"
)

// A Mode is a channel's delivery guarantee.
type Mode uint8

// The modes.
const (
	ReliableOrdered Mode = iota + 1
	ReliableUnordered
	ReliableLatest
	Unreliable
	UnreliableSequenced
)

// String returns the mode's name, as package reliable spells it.
func (m Mode) String() string {
	if m < ReliableOrdered || m > UnreliableSequenced {
		return fmt.Sprintf("Mode(%d)", uint8(m))
	}
	return [...]string{"ReliableOrdered", "ReliableUnordered", "ReliableLatest", "Unreliable", "UnreliableSequenced"}[m-1]
}

// Reliable reports whether lost messages are sent again.
func (m Mode) Reliable() bool { return ReliableOrdered <= m && m <= ReliableLatest }

// Bounds on the durations that a peer may announce.
const (
	MaxAckDelay = 150 * time.Millisecond // a Hold can still express it
	MinTimeout  = 100 * time.Millisecond
	MaxTimeout  = 24 * time.Hour
)

// Limits are what one side will receive on a channel.
type Limits struct {
	Mode           Mode
	MaxMessage     int
	Window         int // bytes
	WindowMessages int
}

// A Ticket is a client's secret, by which it returns to a held seat. Zero is none.
type Ticket [16]byte

// MaxConnectData bounds Params.Data.
const MaxConnectData = 32

// Params are the payload of either Noise message.
type Params struct {
	Protocol    string
	Channels    []Limits
	MaxDatagram int
	Ceiling     int  // optional: datagrams may follow the path's size, up to this
	Timestamps  bool // optional: acks may say when they left
	AckDelay    time.Duration
	Timeout     time.Duration

	Token    []byte // from a client, optional
	Ticket   Ticket // from a client, optional
	Data     []byte // from a client, optional: the game's own
	Instance uint64 // from a client: the same for every connection of one endpoint

	ConnID uint32 // from a server
	Reset  Reset  // from a server

	Refusal *Farewell // from a server, instead of all the rest
}

// Ceiling returns the ceiling to announce for datagrams of at most the given size.
// At the least size there is no other to change to, and none is announced.
func Ceiling(maxDatagram int) int {
	if maxDatagram == MinDatagram {
		return 0
	}
	return maxDatagram
}

// Each parameter is an id, a length and a value, so that a peer can skip those
// that it does not know.
const (
	paramProtocol = iota + 1
	paramChannels
	paramMaxDatagram
	paramAckDelay
	paramTimeout
	paramToken
	paramInstance
	paramConnID
	paramReset
	paramRefusal
	paramCeiling
	paramTimestamps
	paramTicket
	paramData
	paramEnd // the first that is unknown
)

const (
	// maxLimitsSize is the most that one channel takes: its mode and three varints.
	maxLimitsSize = 1 + 5 + 5 + 3

	// usualSize covers the parameters whose size the game does not choose.
	usualSize = 48
)

// Append appends the parameters that a server or a client sends to b.
func (p *Params) Append(b []byte, fromServer bool) []byte {
	put := func(id int, value []byte) { b = appendSized(appendInt(b, id), value) }
	if p.Refusal != nil {
		put(paramRefusal, p.Refusal.append(nil))
		return b
	}
	// A server writes these for every client, so the values are made on the stack.
	var room [MaxChannels * maxLimitsSize]byte
	channels := room[:0]
	for _, l := range p.Channels {
		channels = append(channels, byte(l.Mode))
		channels = appendInt(appendInt(appendInt(channels, l.MaxMessage), l.Window), l.WindowMessages)
	}
	b = slices.Grow(b, usualSize+len(p.Protocol)+len(channels)+len(p.Token))
	b = appendSized(appendInt(b, paramProtocol), p.Protocol)
	put(paramChannels, channels)
	put(paramMaxDatagram, appendInt(room[:0], p.MaxDatagram))
	put(paramAckDelay, appendInt(room[:0], milliseconds(p.AckDelay)))
	put(paramTimeout, appendInt(room[:0], milliseconds(p.Timeout)))
	if p.Ceiling > 0 {
		put(paramCeiling, appendInt(room[:0], p.Ceiling))
	}
	if p.Timestamps {
		put(paramTimestamps, nil)
	}
	if fromServer {
		put(paramConnID, appendFixed(room[:0], uint64(p.ConnID), 4))
		put(paramReset, p.Reset[:])
		return b
	}
	if len(p.Token) > 0 {
		put(paramToken, p.Token)
	}
	if p.Ticket != (Ticket{}) {
		put(paramTicket, p.Ticket[:])
	}
	if len(p.Data) > 0 {
		put(paramData, p.Data)
	}
	put(paramInstance, appendFixed(room[:0], p.Instance, 8))
	return b
}

// Parse reads the parameters that a server or a client sent.
func (p *Params) Parse(payload []byte, fromServer bool) error {
	*p = Params{}
	var seen uint
	for c := (cursor{rest: payload}); len(c.rest) > 0; {
		id := c.varint()
		value := cursor{rest: c.sized(len(payload))}
		if c.bad {
			return ErrMalformed
		}
		if id < paramProtocol || id >= paramEnd {
			continue
		}
		p.parseValue(id, &value)
		if value.bad || len(value.rest) > 0 || seen&(1<<id) != 0 {
			return ErrMalformed
		}
		seen |= 1 << id
	}
	need := uint(1<<paramProtocol | 1<<paramChannels | 1<<paramMaxDatagram | 1<<paramAckDelay | 1<<paramTimeout)
	switch {
	case fromServer && p.Refusal != nil:
		return nil
	case fromServer:
		need |= 1<<paramConnID | 1<<paramReset
	default:
		need |= 1 << paramInstance
	}
	if seen&need != need || len(p.Channels) == 0 || p.MaxDatagram < MinDatagram || p.Timeout < MinTimeout {
		return ErrMalformed
	}
	if seen&(1<<paramCeiling) != 0 && p.Ceiling < p.MaxDatagram {
		return ErrMalformed
	}
	return nil
}

func (p *Params) parseValue(id uint64, c *cursor) {
	switch id {
	case paramProtocol:
		p.Protocol = string(c.bytes(min(len(c.rest), MaxProtocol)))
	case paramChannels:
		channels := make([]Limits, 0, MaxChannels) // on the stack, until their number is known
		for len(c.rest) > 0 && len(channels) < MaxChannels {
			l := Limits{Mode(c.fixed(1)), c.upTo(MaxMessage), c.upTo(MaxWindow), c.upTo(MaxWindowMessages)}
			if l.Window < l.MaxMessage || l.WindowMessages == 0 {
				c.fail()
			}
			channels = append(channels, l)
		}
		p.Channels = append(p.Channels, channels...)
	case paramMaxDatagram:
		p.MaxDatagram = c.upTo(1<<16 - 1)
	case paramCeiling:
		p.Ceiling = c.upTo(1<<16 - 1)
	case paramTimestamps:
		p.Timestamps = true
	case paramAckDelay:
		p.AckDelay = time.Duration(c.upTo(milliseconds(MaxAckDelay))) * time.Millisecond
	case paramTimeout:
		p.Timeout = time.Duration(c.upTo(milliseconds(MaxTimeout))) * time.Millisecond
	case paramToken:
		p.Token = c.bytes(len(c.rest))
	case paramTicket:
		copy(p.Ticket[:], c.bytes(len(p.Ticket)))
	case paramData:
		p.Data = c.bytes(min(len(c.rest), MaxConnectData))
	case paramInstance:
		p.Instance = c.fixed(8)
	case paramConnID:
		p.ConnID = uint32(c.fixed(4))
	case paramReset:
		copy(p.Reset[:], c.bytes(ResetTokenSize))
	case paramRefusal:
		p.Refusal = new(Farewell)
		p.Refusal.parse(c)
	}
}

// milliseconds rounds d up.
func milliseconds(d time.Duration) int { return int((d + time.Millisecond - 1) / time.Millisecond) }
