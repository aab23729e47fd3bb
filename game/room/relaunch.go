package room

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// Where seats are not held, a player who relaunches is a newcomer while its old
// connection still has the seat: either the transport has replaced it and its room has
// yet to hear, or nobody knows that it is dead. The new connection takes that
// seat at once, so that no one else can, and is parked until the old one's
// Leave and OnClosed have returned. A game thus never has more than Capacity
// players. Everything here needs the host's lock.

// A claim reports whether a player may take the seat of an older one.
type claim func(p, old *player) bool

// replaces reports whether the transport has ended old in favour of p.
func replaces(p, old *player) bool {
	if seat := old.conn.Seat(); seat.Conn() != old.conn || !errors.Is(old.conn.Err(), reliable.ErrReplaced) {
		return false
	}
	return sameUser(p, old) || sameToken(p.conn.Token(), old.conn.Token()) || samePeer(p.conn.Peer(), old.conn.Peer())
}

// succeeds is the widest claim. The old connection may be alive, on another
// device, so it is for when the player would otherwise be refused.
func succeeds(p, old *player) bool { return sameUser(p, old) || replaces(p, old) }

func sameUser(p, old *player) bool {
	a, b := p.conn.Token(), old.conn.Token()
	return a != nil && b != nil && a.User != "" && a.User == b.User
}

func sameToken(a, b *reliable.Token) bool {
	return a != nil && b != nil && a.User == b.User && a.Expires.Equal(b.Expires) && bytes.Equal(a.Data, b.Data)
}

// samePeer compares addresses of any kind. RemoteAddr would not do: it is zero for
// every peer that has no IP address.
func samePeer(a, b net.Addr) bool {
	return a.Network() == b.Network() && a.String() == b.String()
}

// A handover is a seat that passes from one connection to another.
type handover struct{ from, to *player }

// handovers finds up to count seats here that members of a party may claim.
func (r *Room) handovers(party []*player, count int, may claim) (found []handover) {
	taken := slices.Clone(party)
	for _, p := range party {
		if len(found) >= count || p.holds(r) {
			continue
		}
		if old := r.predecessor(p, taken, may); old != nil {
			taken = append(taken, old)
			found = append(found, handover{from: old, to: p})
		}
	}
	return found
}

// predecessor returns the holder of a seat that p may claim, or nil. Of several
// it picks the one most likely to be dead, and then the oldest.
func (r *Room) predecessor(p *player, except []*player, may claim) (best *player) {
	var longest time.Duration
	for _, old := range r.holders {
		if old.number > p.number || slices.Contains(except, old) || !may(p, old) {
			continue
		}
		if old.conn.Err() != nil {
			return old
		}
		silence := old.conn.Stats().Silence
		if best == nil || silence > longest || silence == longest && old.number < best.number {
			best, longest = old, silence
		}
	}
	return best
}

// begin frees the old connection's seats, and ends it if it has not ended.
func (h handover) begin() {
	old := h.from
	old.setNext(nil)
	old.release(old.at)
	old.barred, old.heir = true, h.to
	h.to.awaited++
	old.conn.Abort(0, "a newer connection of this user took the seat")
}

// endHandover lets in the heir of a connection that the game has seen the last of.
func (h *Host) endHandover(heir *player) {
	heir.awaited--
	if heir.parked {
		h.carry(heir)
	}
}
