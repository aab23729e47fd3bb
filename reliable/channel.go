package reliable

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Mode is what a channel promises about its messages. Zero is not a mode.
type Mode uint8

const (
	// ReliableOrdered delivers every message once, in the order sent.
	ReliableOrdered Mode = Mode(wire.ReliableOrdered)
	// ReliableUnordered delivers every message once, as soon as it arrives.
	ReliableUnordered Mode = Mode(wire.ReliableUnordered)
	// ReliableLatest delivers the newest message. Older ones may be skipped,
	// and never come after a newer one.
	ReliableLatest Mode = Mode(wire.ReliableLatest)
	// Unreliable delivers a message at most once, in any order.
	Unreliable Mode = Mode(wire.Unreliable)
	// UnreliableSequenced is Unreliable, but discards a message that a newer one has overtaken.
	UnreliableSequenced Mode = Mode(wire.UnreliableSequenced)
)

// String returns the mode's name.
func (m Mode) String() string { return wire.Mode(m).String() }

// A Channel is one stream of messages, each way. The two sides must agree on
// its Mode; everything else is each side's own choice.
type Channel struct {
	Mode Mode

	// Urgent spends bytes to save time. The channel goes before others of its
	// Priority and, if it is reliable, repeats unacknowledged messages of up to
	// 256 bytes before any loss is known: never on a clean link, and up to five
	// times in all as the measured loss grows, or 16 if losses come in bursts.
	Urgent bool

	// Bulk gives the channel only the capacity that the others leave.
	Bulk bool

	// Priority orders channels when not everything can be sent. A higher one
	// always goes first, and equals take turns.
	Priority int

	// MaxMessage is the size of the largest message, in bytes.
	// Zero means 1 MiB on a reliable channel, and 64 KiB on an unreliable one.
	MaxMessage int

	// MaxInbound is the size of the largest message that the peer may send,
	// for a server that sends maps but has no wish to receive any.
	// Zero means MaxMessage.
	MaxInbound int

	// Window bounds the bytes of received messages that the game has yet to
	// poll. When it is full, a reliable sender waits, and unreliable messages
	// are discarded. Zero means twice MaxInbound, and at least 256 KiB.
	Window int

	// WindowMessages bounds the number of those messages. Zero means 4,096.
	WindowMessages int

	// SendQueue bounds the bytes of messages that wait to be sent or
	// acknowledged. Each message, and each receipt that the game has yet to
	// poll, counts 64 more. An empty queue takes any message.
	// Zero means 2 MiB more than twice MaxMessage.
	SendQueue int

	// Lifetime is how long an unreliable message may wait for its turn before
	// it is dropped. Zero means one second or, when the path is full, until a
	// message 100 ms newer waits behind it: a lone burst gets time, and a
	// stream stays fresh.
	Lifetime time.Duration
}

func (c *Channel) resolve() (channel.Config, error) {
	mode := wire.Mode(c.Mode)
	defaultMax := 64 << 10
	if mode.Reliable() {
		defaultMax = 1 << 20
	}
	maxSend := cmp.Or(c.MaxMessage, defaultMax)
	maxInbound := cmp.Or(c.MaxInbound, maxSend)
	config := channel.Config{
		Receive: wire.Limits{
			Mode:           mode,
			MaxMessage:     maxInbound,
			Window:         cmp.Or(c.Window, max(twicePlus(maxInbound, 0), 256<<10)),
			WindowMessages: cmp.Or(c.WindowMessages, 4096),
		},
		MaxSend:   maxSend,
		SendQueue: cmp.Or(c.SendQueue, twicePlus(maxSend, 2<<20)),
		Lifetime:  cmp.Or(c.Lifetime, time.Second),
		Priority:  c.Priority,
		Urgent:    c.Urgent,
		Bulk:      c.Bulk,
	}
	if c.Lifetime == 0 {
		config.MaxLag = 100 * time.Millisecond
	}
	switch {
	case c.Mode < ReliableOrdered || c.Mode > UnreliableSequenced:
		return config, fmt.Errorf("%v is not a mode; choose one such as ReliableOrdered", c.Mode)
	case c.Urgent && c.Bulk:
		return config, errors.New("it cannot be both Urgent and Bulk")
	case c.Lifetime != 0 && mode.Reliable():
		return config, fmt.Errorf("a Lifetime is for unreliable channels, and this one is %v", c.Mode)
	case config.Receive.Window < maxInbound:
		return config, fmt.Errorf("a Window of %d cannot hold its largest inbound message, of %d", c.Window, maxInbound)
	}
	return config, cmp.Or(
		within("MaxMessage", maxSend, 1, wire.MaxMessage),
		within("MaxInbound", maxInbound, 1, wire.MaxMessage),
		within("Window", config.Receive.Window, 1, wire.MaxWindow),
		within("WindowMessages", config.Receive.WindowMessages, 1, wire.MaxWindowMessages),
		within("SendQueue", config.SendQueue, 1, wire.MaxWindow),
		within("Lifetime", config.Lifetime, 1, wire.MaxTimeout),
	)
}

// twicePlus returns 2n+extra, or the largest window if that is less.
func twicePlus(n, extra int) int { return int(min(2*int64(n)+int64(extra), wire.MaxWindow)) }
