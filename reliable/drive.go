package reliable

import (
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/socket"
)

// This file is the driver's side of a Conn: whatever touches the session then
// lets go of it through unlock, which carries out all that the session wants.

// maxTurn is the most datagrams that one connection sends in a row. The rest is
// left to its timer, so that a fast download cannot hold up a Flush or the reader.
const maxTurn = socket.BatchSize

func (e *Endpoint) newConn() *Conn {
	c := &Conn{e: e, group: e.lobby}
	c.timer.init(c)
	c.session.Init(&e.core)
	return c
}

// act calls f with the connection locked, and sends what that calls for.
func (c *Conn) act(f func(*pump)) {
	p := c.e.pump()
	defer p.finish()
	c.mu.Lock()
	f(p)
	c.unlock(p)
}

func (c *Conn) fire(p *pump) {
	c.mu.Lock()
	c.session.Tick(p.now)
	c.unlock(p)
}

// unlock gathers the connection's datagrams into p, tells its group of new
// events, sets its timer, and releases its lock.
func (c *Conn) unlock(p *pump) {
	deadline := mono.Never
	if d := c.dial; d != nil {
		deadline = c.pursueDial(p)
		d.dueAt = deadline
	}
	for sent := 0; ; sent++ {
		if sent == maxTurn {
			deadline = p.now + 1
			break
		}
		if p.batch.Full() {
			c.mu.Unlock()
			p.write()
			c.mu.Lock()
		}
		datagram, to := c.session.Transmit(p.now, &p.scratch, p.batch.Room())
		if datagram == nil {
			break
		}
		p.batch.Commit(len(datagram), to)
	}

	c.e.timers.set(&c.timer, min(deadline, c.session.Deadline()))
	c.charge(p.now)
	var ended *session.End
	if end := c.session.End(); end != nil {
		ended = c.wrapUp(end)
	}
	c.announce()
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
	addr := c.session.Path().Remote
	c.mu.Unlock()

	if ended != nil {
		c.e.logEnd(p.now, addr, ended)
	}
}

// wrapUp takes an ended connection out of the registry, in two steps. It
// returns end the first time only.
func (c *Conn) wrapUp(end *session.End) (news *session.End) {
	if !c.retired {
		c.retired, news = true, end
		c.e.conns.retire(c)
	}
	if c.session.Gone() && c.registered != nil {
		c.e.conns.remove(c)
		c.e.timers.remove(&c.timer)
		c.closeAccount()
	}
	return news
}

// await blocks until cond, which runs with the lock held, is true. It returns
// false if cancel is closed first.
func (c *Conn) await(cancel <-chan struct{}, cond func() bool) bool {
	for {
		c.mu.Lock()
		if cond() {
			c.mu.Unlock()
			return true
		}
		changed := c.watch()
		c.mu.Unlock()
		select {
		case <-changed:
		case <-cancel:
			return false
		}
	}
}

// watch returns a channel that is closed at the connection's next activity.
func (c *Conn) watch() <-chan struct{} {
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}
