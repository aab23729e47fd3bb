package room

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A Holder is a [Game] whose players keep their seats for Config.Hold after a
// connection is lost: by a timeout, a path error or the client's own redial, but
// not by a Close or an Abort. A client returns by its [reliable.Ticket], or by a
// valid token of the same user. One that has neither is not held.
//
// To end a hold at once, call Close or Abort on the lost connection: Leave comes
// in the next tick. If the player is just returning, that closes its new connection.
type Holder interface {
	// Away follows the Closed event of a lost connection, or the Join of a player
	// who was moved here while away. Back or Leave follows it. Leave has the same
	// reason if the hold ends, and nil if the player is moved or the room closes.
	Away(c *reliable.Conn, reason error)

	// Back says that c stands for the player from now on, in place of old, whose
	// UserData it has. It comes before any of c's events.
	Back(old, c *reliable.Conn)
}

// A lost connection cannot move between groups, so an away player is on a waitlist
// instead: its room's, or the door's. The list's goroutine tends it from there.
// Its next connection is parked until then, and so follows all of the last one's events.

// A waitlist is the away players of a room or of the door.
type waitlist struct {
	players  []*player   // guarded by the host's lock
	occupied atomic.Bool // spares the lock when there are none
	scratch  []*player   // its goroutine's own
}

// waitOn moves a player to a list, which may be nil. It needs the host's lock.
func (p *player) waitOn(list *waitlist) {
	if old := p.list; old != nil {
		old.players = slices.DeleteFunc(old.players, func(other *player) bool { return other == p })
		old.occupied.Store(len(old.players) > 0)
	}
	p.list = list
	if list != nil {
		list.players = append(list.players, p)
		list.occupied.Store(true)
	}
}

// tend calls f, without the host's lock, for each player on a list.
func (h *Host) tend(list *waitlist, f func(*player)) {
	if !list.occupied.Load() {
		return
	}
	h.mu.Lock()
	list.scratch = append(list.scratch[:0], list.players...)
	h.mu.Unlock()
	for _, p := range list.scratch {
		f(p)
	}
	clear(list.scratch)
}

// hold has the transport hold a player's seat for as long as d after a loss, or
// not at all if that is zero. It needs the host's lock.
func (h *Host) hold(p *player, d time.Duration) {
	p.hold = d
	if d == 0 {
		p.conn.Release()
	} else if p.conn.Hold() {
		h.seats[p.conn.Seat()] = p
	}
}

// mayReturn reports whether the player's seat is held, or a newer connection has
// already taken it. It needs the host's lock.
func (h *Host) mayReturn(p *player) bool {
	seat := p.conn.Seat()
	return h.seats[seat] == p && (seat.Held() || seat.Conn() != p.conn)
}

// lose puts the player of a connection that has ended on a list, and reports
// whether it did: only if the player may return.
func (h *Host) lose(ev reliable.Event, list *waitlist) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.players[ev.Conn]
	if p == nil || !h.mayReturn(p) {
		return false
	}
	p.away = ev.Err
	p.until = ev.At.Add(p.hold)
	p.waitOn(list)
	return true
}

// park keeps a returning player's connection until its last one has been seen
// off. It needs the host's lock.
func (h *Host) park(p *player, c *reliable.Conn) {
	if p.redial != nil {
		_ = p.redial.MoveTo(h.e.DefaultGroup()) // c has replaced it, and the door drops its events
	}
	p.redial = c
	_ = c.MoveTo(h.parking) // its Closed has not been polled
}

// resume makes the parked connection the player's own. It needs the host's lock.
func (h *Host) resume(p *player) {
	p.redial.SetUserData(p.conn.UserData())
	delete(h.players, p.conn)
	p.conn = p.redial
	h.players[p.conn] = p
	p.redial = nil
	p.away = nil
	p.visits = 0
	p.waitOn(nil)
	if p.barred || h.mode == stopped {
		p.hold = 0
	}
	h.hold(p, p.hold)
}

// expire ends an away player's hold if that is due, and reports whether it has
// ended. It needs the host's lock.
func (h *Host) expire(p *player) bool {
	due := !h.e.Now().Before(p.until) || !p.conn.Seat().Held()
	// Release fails if the player has just returned, and the door is about to hear of it.
	if over := due && p.conn.Release() || h.mode == stopped; !over {
		return false
	}
	p.barred = true
	p.waitOn(nil)
	return true
}

// tendAtDoor looks after an away player who is in no room.
func (h *Host) tendAtDoor(p *player) {
	h.mu.Lock()
	over := false
	switch {
	case p.list != &h.away: // it has just been added to a room
	case p.redial != nil:
		h.resume(p)
		h.carry(p)
	default:
		over = h.expire(p)
	}
	h.mu.Unlock()
	if over {
		h.forget(p.conn, p.away)
	}
}

// tend looks after an away player whose seat is here. A game that is no Holder
// hears nothing of it until it is back.
func (r *Room) tend(p *player) {
	if r.sendOff(); r.broken || !r.keeps(p) {
		return
	}
	if r.holder != nil && !slices.Contains(r.members, p) {
		r.join(p.conn)
		r.play(func() { r.holder.Away(p.conn, p.away) })
	}
	h := r.host
	old := p.conn
	h.mu.Lock()
	back := p.redial != nil
	over := !back && h.expire(p)
	if back {
		h.resume(p)
		_ = p.conn.MoveTo(r.group) // it was parked, so its Closed has not been polled
	}
	h.mu.Unlock()

	switch {
	case over:
		r.leave(old, p.away)
		h.forget(old, p.away)
	case back && r.holder != nil:
		r.enter(p.conn)
		r.play(func() { r.holder.Back(old, p.conn) })
	}
	if r.broken {
		r.blame(p.conn)
	}
}

// keeps reports whether a player is still the room's to tend. It sends on one
// that has a seat further on, and needs no Leave.
func (r *Room) keeps(p *player) bool {
	h := r.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.list == &r.away && p.next != nil && !p.next.closed && !slices.Contains(r.members, p) {
		p.advance()
		h.carry(p)
	}
	return p.list == &r.away
}

// takeClosed takes the end of a connection.
func (r *Room) takeClosed(ev reliable.Event) {
	switch {
	case !r.host.lose(ev, &r.away):
		r.leave(ev.Conn, ev.Err)
		r.host.forget(ev.Conn, ev.Err)
	case r.holder != nil:
		r.play(func() { r.holder.Away(ev.Conn, ev.Err) })
	default:
		r.leave(ev.Conn, ev.Err) // it was held for the room that it came from, or is going to
	}
}
