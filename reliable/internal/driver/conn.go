package driver

import (
	"runtime"
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/route"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/timer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxBurst is the most datagrams that one connection sends in a row. The rest is
// left to its timer, so that a fast download cannot hold up a Flush or the reader.
const maxBurst = carrier.BatchSize

// A Conn is a session and its place in an endpoint. Its methods are safe from any goroutine.
type Conn struct {
	mu sync.Mutex
	e  *Endpoint

	group     *Group
	moves     uint32 // tells a group that its note about this connection is out of date
	listed    bool   // the group knows that there are events
	joined    bool   // a Joined event comes before all others
	finished  bool   // the game has had its Closed
	retired   bool   // it has ended, and has given up its seat
	unflushed *Group // the group whose next Flush will include it
	data      any
	timer     timer.Timer[timerOwner]
	changed   chan struct{} // if not nil, closed at the next activity
	held      *heldPacket   // those that came early, lowest number first
	dial      *dial         // while it is being dialled
	web       *webRoute     // if it was dialled with a web address

	account memory.Account
	session session.Session

	route       route.Entry
	seat        *handshake.Seat // nil unless we accepted it and had room
	reset       wire.Reset      // what its server would end it with
	socket      wire.Socket     // its path's, if that has one
	protocol    string
	token       any
	connectData string
	cleanup     *runtime.Cleanup
	member      int // its place among its group's members, from 1; guarded by the group's lock
}

func (e *Endpoint) newConn(protocol string) *Conn {
	c := &Conn{e: e, group: e.defaultGroup, protocol: protocol}
	c.timer.Init(c)
	c.session.Init(&e.config.Session)
	return c
}

// register lists a new connection, which is locked. It fails once the endpoint is closed.
func (c *Conn) register() bool {
	if !c.e.routes.Add(&c.route, c) {
		return false
	}
	c.e.counters.open.Add(1)
	return true
}

// Endpoint returns the connection's endpoint.
func (c *Conn) Endpoint() *Endpoint { return c.e }

// Protocol returns the client's protocol.
func (c *Conn) Protocol() string { return c.protocol }

// Token returns what the server's Policy.CheckToken made of the client's token.
func (c *Conn) Token() any { return c.token }

// ConnectData returns the data that the client gave to Connect.
func (c *Conn) ConnectData() string { return c.connectData }

// SetUserData stores a value of the game's.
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

// SendTime returns the time for a Send on a channel. That is zero where it makes
// no difference, since reading the clock costs more than the rest of a small Send.
func (e *Endpoint) SendTime(index int) (now mono.Time) {
	if e.config.Session.Plan.Timed(index) {
		now = e.loop.now()
	}
	return now
}

// Send queues a message for the group's next Flush. now comes from SendTime.
func (c *Conn) Send(now mono.Time, index int, data []byte) error {
	c.mu.Lock()
	if c.unflushed == c.group && c.session.Append(now, index, data) {
		c.mu.Unlock()
		return nil
	}
	return c.sendAndUnlock(now, index, &channel.Outgoing{Data: data})
}

// SendTracked is Send for a message that wants a receipt.
func (c *Conn) SendTracked(index int, m *channel.Outgoing) error {
	now := c.e.SendTime(index)
	c.mu.Lock()
	return c.sendAndUnlock(now, index, m)
}

func (c *Conn) sendAndUnlock(now mono.Time, index int, m *channel.Outgoing) error {
	defer c.mu.Unlock()
	err := c.session.Send(now, index, m)
	if err == nil && c.unflushed != c.group {
		c.group.markUnflushed(now, c)
	}
	c.charge(now)
	c.announce() // an older message may have given way, and have a receipt
	return err
}

// View calls f, which must only look, with the session locked.
func (c *Conn) View(f func(s *session.Session)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f(&c.session)
}

// Act calls f with the session locked, and then sends what that calls for.
func (c *Conn) Act(f func(now mono.Time, s *session.Session)) {
	ws := c.e.borrowWorkspace()
	defer ws.release()
	c.mu.Lock()
	f(ws.now, &c.session)
	c.finish(ws)
}

func (c *Conn) fire(ws *workspace) {
	c.mu.Lock()
	c.session.Tick(ws.now)
	c.finish(ws)
}

// finish does all that the session needs after it has been touched, and releases the lock.
func (c *Conn) finish(ws *workspace) {
	deadline := mono.Never
	if c.dial != nil {
		deadline = c.advanceDial(ws)
	}
	if c.web != nil {
		c.web.advance(ws)
	}
	if more := c.transmit(ws); more {
		deadline = ws.now + 1
	}
	if c.web != nil {
		deadline = min(deadline, c.web.deadline(ws.now))
	}
	c.e.timers.Set(&c.timer, min(deadline, c.session.Deadline()))
	c.charge(ws.now)
	ended := c.retire()
	if ws.inCrew && ended == nil {
		c.announceLater(ws)
	} else {
		c.announce()
	}
	c.wakeWatchers()
	if ended == nil {
		c.mu.Unlock()
		return
	}
	peer := c.session.Path()
	c.mu.Unlock()
	c.e.logEnd(ws.now, peer, ended)
}

// transmit gathers the session's datagrams, and reports whether it stopped at
// maxBurst. It lets go of the lock while a full batch is written.
func (c *Conn) transmit(ws *workspace) (more bool) {
	for range maxBurst {
		if ws.batch.Full() {
			c.mu.Unlock()
			ws.write()
			c.mu.Lock()
		}
		datagram, to := c.session.Transmit(ws.now, &ws.scratch, ws.batch.Room())
		if datagram == nil {
			return false
		}
		ws.batch.Commit(len(datagram), *to)
	}
	return true
}

// retire takes an ended connection out of the endpoint in two steps: its seat at
// once, and the rest when it needs no more datagrams. It returns the end the first time only.
func (c *Conn) retire() (news *session.End) {
	end := c.session.End()
	if end == nil {
		return nil
	}
	if !c.retired {
		c.retired = true
		news = end
		c.e.counters.open.Add(-1)
		c.leaveSeat(end)
	}
	if c.session.Gone() && c.route.Listed() {
		c.e.routes.Remove(&c.route)
		c.e.timers.Remove(&c.timer)
		c.closeAccount()
		c.useSocket(nil)
		if c.web != nil {
			c.web.close()
		}
	}
	return news
}

// useSocket keeps the socket of the connection's path open, and lets go of the one before.
func (c *Conn) useSocket(socket wire.Socket) {
	if socket != nil {
		socket.Retain()
	}
	if c.socket != nil {
		c.socket.Release()
	}
	c.socket = socket
}

// Await blocks until cond, which runs with the session locked, is true. It returns
// false if cancel is closed first.
func (c *Conn) Await(cancel <-chan struct{}, cond func(s *session.Session) bool) bool {
	for {
		changed := c.Watch()
		c.mu.Lock()
		met := cond(&c.session)
		c.mu.Unlock()
		if met {
			return true
		}
		select {
		case <-changed:
		case <-cancel:
			return false
		}
	}
}

// Watch returns a channel that is closed at the connection's next activity.
func (c *Conn) Watch() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}

func (c *Conn) wakeWatchers() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
