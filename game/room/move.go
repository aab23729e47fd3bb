package room

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A player is a client, its latest connection and its seats.
//
// A move has three steps. Add takes the new seat. The old room's goroutine,
// once it is between two calls to its game, calls Leave and moves the
// connection. The new room's goroutine then sees Joined, and calls Join.
type player struct {
	conn   *reliable.Conn
	number uint64 // in order of connecting

	// Guarded by the host's lock.
	at     *Room // nil at the door
	next   *Room // where it is to go from there
	placed bool  // whether Add has taken it since Place was last asked
	barred bool  // whether it is being disconnected, over a panic or for an heir

	heir    *player // the newer connection that has taken its seat
	awaited int     // connections whose seats it has taken, and that have yet to leave
	parked  bool    // whether it is in the host's parking group, waiting for those

	hold   time.Duration  // how long its seats outlast a lost connection
	away   error          // why its connection was lost; nil unless it is away
	until  time.Time      // when its hold ends, if it is away
	list   *waitlist      // where it is, if it is away
	redial *reliable.Conn // its next connection, which is parked
	visits uint64         // the times that its connection has entered a room

	crashes   int // rooms that have panicked around it, each within a minute of the last
	lastCrash time.Time

	told uint64 // the version of the last notice that it was sent; its room's own
}

func (p *player) setAt(r *Room)   { p.reseat(&p.at, r) }
func (p *player) setNext(r *Room) { p.reseat(&p.next, r) }

func (p *player) holds(r *Room) bool { return p.at == r || p.next == r }

func (p *player) reseat(seat **Room, r *Room) {
	p.release(*seat)
	*seat = r
	if r != nil {
		r.holders = append(r.holders, p)
	}
}

// release gives up one seat in a room, which may be nil.
func (p *player) release(r *Room) {
	if r == nil {
		return
	}
	if i := slices.Index(r.holders, p); i >= 0 {
		r.holders = slices.Delete(r.holders, i, i+1)
	}
}

// Add moves players here from wherever they are, all of them or none. Their
// seats are theirs when it returns, and each gets here within a tick of the
// room that it leaves. Events that the old room has not handled come with it.
// A later Add overrides one whose move has not begun.
//
// A player who is away is moved by its last connection, and its hold runs on. A
// [Holder] hears Join and then Away. Another game hears Join once it is back.
//
// In a full room, a player takes the seat of an older connection of its own:
// one that the transport has replaced with it, or one whose token names the same
// user, which is then aborted. Its Join follows that one's Leave and OnClosed.
//
// It fails with ErrFull, ErrPrivate, ErrClosed or, if a connection has ended
// or is not the host's, [reliable.ErrClosed].
func (r *Room) Add(conns ...*reliable.Conn) error {
	if err := r.cfg.allow(conns); err != nil {
		return fmt.Errorf("%s: %w", r.label, err)
	}
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	party, err := r.host.party(conns)
	if err == nil {
		err = r.add(party, succeeds)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.label, err)
	}
	return nil
}

func (cfg *Config) allow(conns []*reliable.Conn) error {
	for _, c := range conns {
		if cfg.Allow != nil && !cfg.Allow(c) {
			return ErrPrivate
		}
	}
	return nil
}

// party looks up connections, and needs the host's lock.
func (h *Host) party(conns []*reliable.Conn) ([]*player, error) {
	var party []*player
	for _, c := range conns {
		p := cmp.Or(h.players[c], h.seats[c.Seat()])
		if p == nil || p.barred {
			return nil, reliable.ErrClosed
		}
		if !slices.Contains(party, p) {
			party = append(party, p)
		}
	}
	return party, nil
}

// add needs the host's lock.
func (r *Room) add(party []*player, may claim) error {
	needed := 0
	for _, p := range party {
		if !p.holds(r) {
			needed++
		}
	}
	if r.closed {
		return ErrClosed
	}
	if lacking := len(r.holders) + needed - r.cfg.Capacity; r.cfg.Capacity > 0 && lacking > 0 {
		handovers := r.handovers(party, lacking, may)
		if len(handovers) < lacking {
			return ErrFull
		}
		for _, h := range handovers {
			h.begin()
		}
	}
	for _, p := range party {
		p.placed = true
		if r.cfg.Hold > 0 && p.at != r {
			r.host.hold(p, r.cfg.Hold) // it may be lost before its Join
		}
		switch p.at {
		case nil:
			p.setAt(r)
			r.host.carry(p)
		case r:
			p.setNext(nil)
		default:
			p.setNext(r)
			p.at.departing.Store(true)
		}
	}
	return nil
}

// advance makes a player's next room its own. It needs the host's lock.
func (p *player) advance() {
	p.setAt(p.next)
	p.setNext(nil)
}

// carry moves a connection to its player's room or, if that has closed, on to
// the next or to the door. One that awaits a seat's last holder is parked
// instead, and one who is away changes lists. It needs the host's lock.
func (h *Host) carry(p *player) {
	for p.at != nil && p.at.closed {
		p.advance()
	}
	to := h.e.DefaultGroup()
	list := &h.away
	p.parked = p.awaited > 0 && h.mode != stopped
	switch {
	case p.parked:
		to = h.parking
	case p.at != nil:
		to = p.at.group
		list = &p.at.away
	}
	if p.away != nil {
		p.waitOn(list)
		select {
		case h.wake <- struct{}{}:
		default:
		}
		return
	}
	_ = p.conn.MoveTo(to) // it fails only if Closed has been polled, and forget then frees the seat
}

func (r *Room) join(c *reliable.Conn) {
	if slices.ContainsFunc(r.members, func(p *player) bool { return p.conn == c }) {
		return // the game has had its Back
	}
	p := r.enter(c)
	if p == nil {
		return // moved here behind the host's back
	}
	r.members = append(r.members, p)
	r.departing.Store(true) // it may already have a seat further on
	r.play(func() { r.game.Join(c) })
}

// enter readies a connection's player for Join or Back.
func (r *Room) enter(c *reliable.Conn) *player {
	h := r.host
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.players[c]
	if p == nil {
		return nil
	}
	p.told = 0
	p.visits++
	switch {
	case p.barred:
	case r.holder != nil:
		h.hold(p, r.cfg.Hold)
	case p.next == nil && (c.Err() == nil || r.cfg.Hold > 0): // one that was lost on its way from a Holder keeps its hold
		h.hold(p, 0)
	}
	return p
}

// Visit returns how many times a connection has entered a room, by Join or
// Back: 1 in the first such call. It is zero for one that is not the host's.
func (r *Room) Visit(c *reliable.Conn) uint64 {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if p := r.host.players[c]; p != nil {
		return p.visits
	}
	return 0
}

func (r *Room) leave(c *reliable.Conn, reason error) {
	if i := slices.IndexFunc(r.members, func(p *player) bool { return p.conn == c }); i >= 0 {
		r.members = slices.Delete(r.members, i, i+1)
		r.play(func() { r.game.Leave(c, reason) })
	}
}

// sendOff moves out the members who have a seat elsewhere.
func (r *Room) sendOff() {
	if !r.departing.Load() {
		return
	}
	r.departing.Store(false)
	for p := r.nextToGo(); p != nil; p = r.nextToGo() {
		r.leave(p.conn, nil)
		r.host.mu.Lock()
		r.host.carry(p)
		back := p.at == r && !p.parked && p.away == nil // its new room closed during Leave, and it was added here again
		r.host.mu.Unlock()
		if back {
			r.join(p.conn)
		}
	}
}

// nextToGo commits one member to its move. One whose next room has closed stays.
func (r *Room) nextToGo() *player {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	for _, p := range r.members {
		if p.next != nil && p.next.closed {
			p.setNext(nil)
		}
		if p.next != nil {
			p.advance()
			return p
		}
	}
	return nil
}
