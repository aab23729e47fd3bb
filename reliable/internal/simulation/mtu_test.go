package simulation

import (
	"cmp"
	"math"
	"time"
)

const (
	// minDatagram is what every path must carry. On a narrower one, a connection may end with ErrPathMTU.
	minDatagram = 512

	// maxDatagram is the largest that any config allows.
	maxDatagram = 1452

	// mtuPatience is how long a sender may take to find that its path has narrowed.
	mtuPatience = 3 * time.Second

	// blockedPatience is how long it may take to give up on a path below
	// minDatagram: it falls to that size, doubts it for a second, and tests it for five.
	blockedPatience = mtuPatience + 6*time.Second

	// searchTime is how long it may go on probing: three times for each of nine sizes.
	searchTime = 3 * 9 * patience
)

// A pathSize is the largest UDP payload that passes each way between a client
// and the server, or zero for any. Healing the network leaves it as it is.
type pathSize struct {
	up, down int
	refused  int // the smallest datagram that was ever too large, or zero
	drops    int // of datagrams that were too large
}

// mtu draws a path's size. 548 is what an IP packet of 576 bytes holds.
func (d dice) mtu() int {
	if d.oneIn(16) {
		return 200 + d.IntN(minDatagram-200)
	}
	return pick(d, 0, 0, 548, 576, 1100, 1199, 1200, 1280, 548+d.IntN(1000))
}

// changeMTU widens or narrows a client's path, one way or both.
func (n *node) changeMTU() {
	size := n.w.mtu()
	switch n.w.IntN(3) {
	case 0:
		n.path.up = size
	case 1:
		n.path.down = size
	default:
		n.path.up = size
		n.path.down = size
	}
	n.setLinks(n.out, n.in, n.harsh)
	n.w.MTUChanges++
}

// offer notes a datagram that is about to cross the path.
func (p *pathSize) offer(size int, up bool) {
	limit := p.down
	if up {
		limit = p.up
	}
	if limit > 0 && size > limit {
		p.drops++
		p.refused = min(size, cmp.Or(p.refused, math.MaxInt))
	}
}

// blocked reports whether the path has dropped a datagram that could be no smaller.
func (p *pathSize) blocked() bool { return p.refused > 0 && p.refused <= minDatagram }

// patience returns how long the path's size may hold messages up.
func (p *pathSize) patience() time.Duration {
	switch {
	case p.blocked():
		return blockedPatience
	case p.refused > 0:
		return mtuPatience
	}
	return 0
}

// farewellBlocked reports whether a close, which holds up to 255 bytes of reason, may be too large for the path.
func (s *side) farewellBlocked() bool {
	return s.client.path.blocked() && (s.closing() || s.peer.closing())
}
