package reliable

import (
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/driver"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Conn is a connection to one peer. Its methods are safe from any goroutine.
// A *Conn is never reused, so it can be a map key, and can be kept after Closed.
type Conn driver.Conn

func (c *Conn) driver() *driver.Conn { return (*driver.Conn)(c) }

func (c *Conn) endpoint() *Endpoint { return (*Endpoint)(c.driver().Endpoint()) }

// Send queues a copy of data for the next Flush, and never blocks. What is left
// unflushed for 100 ms is sent anyway.
//
// It fails with ErrQueueFull, ErrTooLarge, ErrChannel or ErrClosed, and has then queued nothing.
func (c *Conn) Send(channel int, data []byte) error {
	return c.driver().Send(c.driver().Endpoint().SendTime(channel), channel, data)
}

// SendTracked is Send, and promises one Delivered or Lost event with the given tag.
func (c *Conn) SendTracked(channel int, data []byte, tag uint64) error {
	return c.driver().SendTracked(channel, &outgoing{Data: data, Tag: tag, Tracked: true})
}

type outgoing = channel.Outgoing

// Flush sends this connection's queued messages now, without waiting for its group's Flush.
func (c *Conn) Flush() {
	c.driver().Act(func(now mono.Time, s *session.Session) { s.Flush(now) })
}

// Close ends the connection once the reliable messages sent so far have
// arrived, and then gives the peer the code and the reason, cut to 255 bytes.
// It returns at once, and events go on until Closed.
//
// If all goes well, both sides' Closed has a *CloseError. If the peer takes
// nothing for as long as the timeout, ours also wraps ErrTimeout, and
// ErrUndelivered if messages were left. Only the first Close counts.
func (c *Conn) Close(code uint32, reason string) {
	c.driver().Dismiss().Act(func(now mono.Time, s *session.Session) {
		s.Close(now, wire.NewFarewell(wire.CauseGame, code, reason))
	})
}

// Abort is Close without the wait: it drops what is queued, and Closed is ready at once.
func (c *Conn) Abort(code uint32, reason string) {
	c.driver().Dismiss().Act(func(now mono.Time, s *session.Session) {
		s.Abort(now, wire.NewFarewell(wire.CauseAborted, code, reason))
	})
}

// Err returns nil until the connection has ended, and then the error of its
// Closed event, whether or not Poll has yielded that.
func (c *Conn) Err() error {
	var err error
	c.driver().View(func(s *session.Session) {
		if end := s.End(); end != nil {
			err = endError(end)
		}
	})
	return err
}

// Budget returns how many more bytes of messages the path can take this tick,
// beyond those already queued. Bulk channels do not count, since they give way.
// It is advice: more may be sent, and will wait.
func (c *Conn) Budget() int {
	var budget int
	c.driver().View(func(s *session.Session) { budget = s.Budget(c.driver().Endpoint().Now()) })
	return budget
}

// MaxMessage returns the size of the largest message that Send takes on a
// channel, or zero if it takes none. Once connected, this allows for the peer's limit.
func (c *Conn) MaxMessage(channel int) int {
	var size int
	c.driver().View(func(s *session.Session) { size, _ = s.MaxSend(channel) })
	return size
}

// FragmentSize returns the size of the largest message that fits one datagram just now, or
// zero until connected. It follows the path. An unreliable message above it is lost if any fragment is.
func (c *Conn) FragmentSize() int {
	var size int
	c.driver().View(func(s *session.Session) { size = s.FragmentSize() })
	return size
}

// RemoteAddr returns the peer's address, which changes if a client moves. It
// is zero until a dialled connection is made, and if the peer has no IP address.
func (c *Conn) RemoteAddr() netip.AddrPort {
	return c.path().Remote
}

// Peer is RemoteAddr as the socket names it, whatever its network, or else nil.
func (c *Conn) Peer() net.Addr { return c.path().Peer() }

func (c *Conn) path() (path wire.Path) {
	c.driver().View(func(s *session.Session) { path = s.Path() })
	return path
}

// Protocol returns the client's Config.Protocol.
func (c *Conn) Protocol() string { return c.driver().Protocol() }

// Token returns the token that the server verified, or nil if it demands none
// or this is the client's side. The caller must not change it.
func (c *Conn) Token() *Token {
	token, _ := c.driver().Token().(*Token)
	return token
}

// Data returns a copy of the client's ConnectOptions.Data. A client can put anything there.
func (c *Conn) Data() []byte { return append([]byte(nil), c.driver().ConnectData()...) }

// SetTimeout replaces Config.Timeout for this connection, on this side.
func (c *Conn) SetTimeout(d time.Duration) error {
	if err := checkTimeout(d); err != nil {
		return fmt.Errorf("reliable: %w", err)
	}
	c.driver().Act(func(now mono.Time, s *session.Session) { s.SetTimeout(now, d) })
	return nil
}

// SetMaxBulkRate replaces Config.MaxConnBulkRate for what this side of the
// connection sends. Zero lifts it. Config.MaxBulkRate still applies.
func (c *Conn) SetMaxBulkRate(bytesPerSecond int64) error {
	if err := checkBulkRate("the bulk rate", bytesPerSecond); err != nil {
		return fmt.Errorf("reliable: %w", err)
	}
	c.driver().Act(func(_ mono.Time, s *session.Session) { s.SetMaxBulkRate(congestion.Rate(bytesPerSecond)) })
	return nil
}

// SetUserData stores a value of the game's, such as its player.
func (c *Conn) SetUserData(v any) { c.driver().SetUserData(v) }

// UserData returns what SetUserData stored.
func (c *Conn) UserData() any { return c.driver().UserData() }
