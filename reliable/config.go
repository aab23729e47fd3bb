package reliable

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Config sets up an Endpoint. The zero value works. An endpoint keeps a copy,
// so later changes to it have no effect.
type Config struct {
	// Protocol names the game and the version of its messages, in at most 64
	// bytes. A server refuses clients with any other.
	Protocol string

	// AlsoAccept lists more protocols that a server accepts, as it must during
	// a rolling deploy. Conn.Protocol says which one a client has.
	AlsoAccept []string

	// Channels are the connection's channels, at most 32. One side may have
	// more than the other; only those that both have can be used.
	// Nil means ReliableOrdered as channel 0 and Unreliable as channel 1.
	Channels []Channel

	// Timeout is how long a silent peer is waited for, and how long a connect
	// may take. Zero means ten seconds.
	Timeout time.Duration

	// AckDelay is how long an ack may wait to ride on a packet with data. A
	// little more than the tick is best; the most is 150 ms. Zero means 60 ms.
	AckDelay time.Duration

	// MaxDatagram is the size of the largest UDP payload, from 512 to 1,452
	// bytes. A connection stays within the lesser of its two sides', and sends
	// smaller ones where its path drops those. Zero means that it starts at
	// 1,200, which passes nearly everywhere, and a download tries up to 1,452.
	MaxDatagram int

	// MaxConns bounds the connections that a server accepts. It is also full
	// while 1,024 more than this, ended ones included, wait for the default
	// group to be polled. Zero means 4,096.
	//
	// A user who has one of them still gets in, in place of its oldest.
	MaxConns int

	// MaxConnsPerAddress bounds the connections from one IPv4 address or IPv6 /64,
	// and further ones are refused with ErrAddressLimit. UDP from loopback is exempt, and so
	// is a client whose token names a user. Zero means a quarter of MaxConns, and
	// at least 32. Negative means no limit, for a server behind a proxy.
	MaxConnsPerAddress int

	// MaxConnsPerUser bounds the connections whose tokens name one user. The
	// oldest gives way to a newer one, and ends with ErrUserLimit.
	// Zero means 4. Negative means no limit.
	MaxConnsPerUser int

	// MaxHandshakes bounds the handshakes that a server remembers, at about
	// 2 KB each. One address may have a quarter of them and at least 32, or a
	// MaxConnsPerAddress that is set higher. Clients beyond either bound are kept
	// waiting. Zero means 4,096.
	MaxHandshakes int

	// MaxMemory bounds the bytes that all peers together make the endpoint hold:
	// messages on their way in or out, and the records that go with them. Near
	// it the largest holders are slowed, so that Send fails with ErrQueueFull
	// and their own messages wait. Those that then do not drain are closed with
	// ErrMemory. Zero means 512 MiB, or 16 times the largest Window or SendQueue
	// if that is more. It is at least 64 KiB, and four times the largest message.
	MaxMemory int64

	// MaxBulkRate bounds what the Bulk channels of all connections send together,
	// in bytes of UDP payload a second, resends included. They share it equally.
	// It is at least 1,000. Zero means no cap; a full uplink needs none.
	MaxBulkRate int64

	// MaxConnBulkRate is MaxBulkRate for each connection alone.
	// Conn.SetMaxBulkRate changes it for one.
	MaxConnBulkRate int64

	// Key is a server's lasting identity. With the same key after a restart,
	// its clients need no new one, and learn of the restart at once.
	// Zero makes a new key.
	Key PrivateKey

	// TokenKeys makes a server demand a token that one of them verifies.
	// List the old key beside the new one while rotating.
	TokenKeys []TokenKey

	// Admit has the last word on each client that a server would accept. To
	// refuse with a code and a reason, it returns a *CloseError; any other
	// error is kept from the client, which sees code 0 and "refused". Calls
	// come one at a time on a background goroutine, where a slow one delays
	// other handshakes but no connection.
	// Nil admits everyone.
	Admit func(Request) error

	// Logger hears of socket failures, of a misbehaving peer at most once in
	// ten seconds, and at debug level of refusals and of each connection's end.
	// Nil means slog.Default.
	Logger *slog.Logger
}

// resolve checks a config, and returns a copy with the defaults filled in.
func (c Config) resolve() (Config, *channel.Plan, error) {
	if len(c.Channels) == 0 {
		c.Channels = []Channel{{Mode: ReliableOrdered}, {Mode: Unreliable}}
	}
	c.AlsoAccept, c.TokenKeys = slices.Clone(c.AlsoAccept), slices.Clone(c.TokenKeys)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	c.AckDelay = cmp.Or(c.AckDelay, 60*time.Millisecond)
	c.MaxDatagram = cmp.Or(c.MaxDatagram, wire.SafeDatagram)
	c.MaxConns = cmp.Or(c.MaxConns, 4096)
	c.MaxHandshakes = cmp.Or(c.MaxHandshakes, 4096)
	c.Logger = cmp.Or(c.Logger, slog.Default())

	err := cmp.Or(
		within("the number of Channels", len(c.Channels), 1, wire.MaxChannels),
		checkTimeout(c.Timeout),
		within("AckDelay", c.AckDelay, time.Millisecond, wire.MaxAckDelay),
		within("MaxDatagram", c.MaxDatagram, wire.MinDatagram, wire.MaxDatagram),
		within("MaxConns", c.MaxConns, 1, math.MaxInt),
		within("MaxHandshakes", c.MaxHandshakes, 1, math.MaxInt),
		checkBulkRate("MaxBulkRate", c.MaxBulkRate),
		checkBulkRate("MaxConnBulkRate", c.MaxConnBulkRate),
	)
	for _, p := range append([]string{c.Protocol}, c.AlsoAccept...) {
		err = cmp.Or(err, within(fmt.Sprintf("the length of protocol %q", p), len(p), 0, wire.MaxProtocol))
	}
	if i := slices.Index(c.TokenKeys, TokenKey{}); i >= 0 {
		err = cmp.Or(err, fmt.Errorf("TokenKeys[%d] is zero", i))
	}
	if err != nil {
		return c, nil, fmt.Errorf("reliable: bad Config: %w", err)
	}
	channels := make([]channel.Config, len(c.Channels))
	for i := range channels {
		if channels[i], err = c.Channels[i].resolve(); err != nil {
			return c, nil, fmt.Errorf("reliable: bad Config: channel %d: %w", i, err)
		}
	}
	if c.MaxMemory, err = resolveMemory(c.MaxMemory, channels); err != nil {
		return c, nil, fmt.Errorf("reliable: bad Config: %w", err)
	}
	return c, channel.NewPlan(channels), nil
}

// minMemory leaves room for messages beside the tables of a few connections.
const minMemory = 64 << 10

// resolveMemory returns a budget under which every channel's largest message can pass.
func resolveMemory(limit int64, channels []channel.Config) (int64, error) {
	var message, queue int64
	for _, c := range channels {
		message = max(message, int64(c.MaxSend), int64(c.Receive.MaxMessage))
		queue = max(queue, int64(c.SendQueue), int64(c.Receive.Window))
	}
	limit = cmp.Or(limit, max(512<<20, 16*queue))
	if limit < minMemory {
		return 0, fmt.Errorf("MaxMemory is %d, and must be at least %d", limit, minMemory)
	}
	if limit < 4*message {
		return 0, fmt.Errorf("MaxMemory is %d, and must be at least four times the largest message, of %d", limit, message)
	}
	return limit, nil
}

func checkTimeout(d time.Duration) error {
	return within("Timeout", d, wire.MinTimeout, wire.MaxTimeout)
}

// A cap on bulk data is at least about a datagram a second, and at most 8 Tbit/s.
const (
	minBulkRate = 1000
	maxBulkRate = 1e12
)

func checkBulkRate(name string, rate int64) error {
	if rate == 0 {
		return nil
	}
	return within(name, rate, minBulkRate, maxBulkRate)
}

func within[T int | int64 | time.Duration](name string, value, lo, hi T) error {
	switch {
	case value < lo:
		return fmt.Errorf("%s is %v, and must be at least %v", name, value, lo)
	case value > hi:
		return fmt.Errorf("%s is %v, and must be at most %v", name, value, hi)
	}
	return nil
}
