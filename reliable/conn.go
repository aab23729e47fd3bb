package reliable

import (
	"container/list"
	"fmt"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Conn is a connection to one peer. Its methods are safe from any goroutine.
// A *Conn is never reused, so it can be a map key, and can be kept after Closed.
type Conn struct {
	mu sync.Mutex
	e  *Endpoint

	group     *Group
	moves     uint32 // tells a group that its note about this connection is out of date
	listed    bool   // the group knows that there are events
	joined    bool   // a Joined event comes before all others
	finished  bool   // the game has had its Closed
	retired   bool   // the registry knows that it has ended
	unflushed *Group // the group whose next Flush will include it
	data      any
	timer     timer
	changed   chan struct{}    // if not nil, closed at the next activity
	dial      *dial            // while it is being dialled
	dialled   []netip.AddrPort // the server's addresses; nil if we accepted it

	account memory.Account
	session session.Session

	identity
	id         uint32
	reset      wire.Reset
	protocol   string
	token      *Token
	cleanup    *runtime.Cleanup
	member     *list.Element // in its group
	registered *list.Element // in the registry
}

// Send queues a copy of data for the next Flush, and never blocks. What is left
// unflushed for 100 ms is sent anyway.
//
// It fails with ErrQueueFull, ErrTooLarge, ErrChannel or ErrClosed, and has then queued nothing.
func (c *Conn) Send(channel int, data []byte) error { return c.send(channel, outgoing{Data: data}) }

// SendTracked is Send, and promises one Delivered or Lost event with the given tag.
func (c *Conn) SendTracked(channel int, data []byte, tag uint64) error {
	return c.send(channel, outgoing{Data: data, Tag: tag, Tracked: true})
}

type outgoing = channel.Outgoing

func (c *Conn) send(index int, m outgoing) error { return c.sendAt(c.e.driver.now(), index, m) }

func (c *Conn) sendAt(now mono.Time, index int, m outgoing) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.session.Send(now, index, m)
	if err == nil && c.unflushed != c.group {
		c.group.markUnflushed(now, c)
	}
	c.charge(now)
	c.announce() // an older message may have given way, and have a receipt
	return err
}

// Flush sends this connection's queued messages now, without waiting for its group's Flush.
func (c *Conn) Flush() { c.act(func(p *pump) { c.session.Flush(p.now) }) }

// Close ends the connection once the reliable messages sent so far have
// arrived, and then gives the peer the code and the reason, cut to 255 bytes.
// It returns at once, and events go on until Closed.
//
// If all goes well, both sides' Closed has a *CloseError. If the peer takes
// nothing for as long as the timeout, ours also wraps ErrTimeout, and
// ErrUndelivered if messages were left. Only the first Close counts.
func (c *Conn) Close(code uint32, reason string) {
	c.act(func(p *pump) { c.session.Close(p.now, wire.NewFarewell(wire.CauseGame, code, reason)) })
}

// Abort is Close without the wait: it drops what is queued, and Closed is ready at once.
func (c *Conn) Abort(code uint32, reason string) {
	c.act(func(p *pump) { c.session.Abort(p.now, wire.NewFarewell(wire.CauseAborted, code, reason)) })
}

// Budget returns how many more bytes of messages the path can take this tick,
// beyond those already queued. Bulk channels do not count, since they give way.
// It is advice: more may be sent, and will wait.
func (c *Conn) Budget() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Budget(c.e.driver.now())
}

// MaxMessage returns the size of the largest message that Send takes on a
// channel, or zero if it takes none. Once connected, this allows for the peer's limit.
func (c *Conn) MaxMessage(channel int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	size, _ := c.session.MaxSend(channel)
	return size
}

// RemoteAddr returns the peer's address, which changes if a client moves. It
// is zero until a dialled connection is made.
func (c *Conn) RemoteAddr() netip.AddrPort {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Path().Remote
}

// Protocol returns the client's Config.Protocol.
func (c *Conn) Protocol() string { return c.protocol }

// Token returns the token that the server verified, or nil if it demands none
// or this is the client's side. The caller must not change it.
func (c *Conn) Token() *Token { return c.token }

// SetTimeout replaces Config.Timeout for this connection, on this side.
func (c *Conn) SetTimeout(d time.Duration) error {
	if err := checkTimeout(d); err != nil {
		return fmt.Errorf("reliable: %w", err)
	}
	c.act(func(p *pump) { c.session.SetTimeout(p.now, d) })
	return nil
}

// SetUserData stores a value of the game's, such as its player.
func (c *Conn) SetUserData(v any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.data = v
}

// UserData returns what SetUserData stored.
func (c *Conn) UserData() any {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.data
}
