package simulation

import (
	"slices"
	"time"

	"github.com/gamewire/gamewire/netsim"
)

const (
	slot       = 100 * ms // how often a fault may strike
	maxClients = 5
)

// conditions are what the network and the machine are doing to a node.
type conditions struct {
	out, in     netsim.Link
	harsh       bool
	frozenUntil time.Duration
	cutUntil    time.Duration
}

// A trouble is what ailed a side in one slot, and may excuse its end.
type trouble uint8

const (
	badPath trouble = 1 << iota
	heldUp          // its messages waited for the peer's game, for memory or for the path's size
)

func (n *node) frozen() bool { return n.w.now() < n.frozenUntil }

func (n *node) troubled() bool { return n.harsh || n.frozen() || n.w.now() < n.cutUntil }

func (n *node) cut(spell time.Duration) {
	for _, socket := range n.sockets {
		socket.Outage(spell)
	}
	n.cutUntil = n.w.now() + spell
}

func (n *node) freeze(spell time.Duration) {
	for _, socket := range n.sockets {
		socket.Freeze(spell)
	}
	n.frozenUntil = n.w.now() + spell
}

// strike makes one thing go wrong, or right again.
func (w *world) strike() {
	n := pick(w.dice, w.clients...)
	either, spell := pick(w.dice, n, n, w.server), w.spell()
	if n.closed {
		either = w.server
	}
	switch fault := w.IntN(12); {
	case fault < 2:
		w.logf("%s is cut off for %v", either.name, spell)
		either.cut(spell)
	case fault < 3:
		w.logf("%s freezes for %v", either.name, spell)
		either.freeze(spell)
	case fault < 5:
		w.logf("a group of %s stalls for %v", either.name, spell)
		pick(w.dice, either.rooms...).stalledUntil = w.now() + spell
	case fault < 6 && len(w.clients) < maxClients:
		w.addClient()
	case n.closed:
	case fault < 8:
		n.rebind()
	case fault < 9 && !either.frozen() && w.oneIn(6):
		w.logf("%s closes its endpoint", either.name)
		w.must(either.endpoint.Close())
		either.closed = true
	case fault < 10 && either == w.server:
		// Its links add to each client's, so any but perfect ones may be harsh.
		link := pick(w.dice, netsim.Link{}, w.fairLink())
		either.setLinks(link, link, link != netsim.Link{})
	case w.narrow && w.oneIn(2):
		n.changeMTU()
	default:
		n.changeLinks()
	}
}

// rebind moves a client, behind its back or at its own wish.
func (n *node) rebind() {
	w := n.w
	if n.frozen() || w.oneIn(2) {
		w.must(n.sockets[0].Rebind(n.newAddress()))
		w.logf("a NAT moves %s to %v", n.name, n.sockets[0].LocalAddr())
	} else {
		n.sockets = nil
		w.must(n.endpoint.Rebind(n.listen()))
		w.logf("%s moves to %v", n.name, n.sockets[0].LocalAddr())
	}
	n.cutUntil = max(n.cutUntil, w.now()+slot)
	w.Rebinds++
}

func (n *node) changeLinks() {
	w := n.w
	out, in, harsh := w.fairLink(), w.fairLink(), w.oneIn(3)
	if harsh {
		bad := w.harshLink()
		switch w.IntN(3) {
		case 0:
			out = bad
		case 1:
			in = bad
		default:
			out, in = bad, bad
		}
	}
	n.setLinks(out, in, harsh)
}

func (n *node) setLinks(out, in netsim.Link, harsh bool) {
	out.MTU = n.path.up
	in.MTU = n.path.down
	n.w.logf("%s has links out %+v, in %+v", n.name, out, in)
	n.out, n.in, n.harsh = out, in, harsh
	for _, socket := range n.sockets {
		n.w.must(socket.SetLinks(out, in))
	}
}

// heal ends every fault but a narrow path, and leaves the games only polling.
func (w *world) heal() {
	w.playing, w.healed = false, true
	for _, n := range w.nodes {
		var link netsim.Link
		if n != w.server {
			link.Delay = pick(w.dice, 0, 5*ms, 40*ms)
		}
		n.setLinks(link, link, false)
		n.cut(0)
		n.freeze(0)
		for _, r := range n.rooms {
			r.stalledUntil = 0
		}
	}
	for _, s := range w.sides {
		s.progressAt = w.now() + settling // a client that has moved may be that long in speaking
	}
}

func (w *world) recordTrouble() {
	for _, s := range w.sides {
		var t trouble
		if s.node.troubled() || s.peer.node.troubled() {
			t |= badPath
		}
		if w.now() < s.peer.room.stalledUntil || s.graceful && s.excused() > 0 {
			t |= heldUp
		}
		if t != 0 {
			s.troubles = append(s.troubles, badSlot{w.now(), t})
		}
	}
}

// A badSlot is one slot of trouble.
type badSlot struct {
	at   time.Duration
	kind trouble
}

// suffered returns how long the side had any of the given troubles between two times.
func (s *side) suffered(kinds trouble, from, to time.Duration) time.Duration {
	return slot * time.Duration(len(slices.DeleteFunc(slices.Clone(s.troubles), func(t badSlot) bool {
		return t.kind&kinds == 0 || t.at < from-slot || t.at > to
	})))
}
