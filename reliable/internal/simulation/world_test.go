package simulation

import (
	"net/netip"
	"slices"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	// patience is how long a healed network may go without progress, beyond
	// a few round trips. It is too short for a keep-alive to hide a stall.
	patience = time.Second

	// keepAlive is the longest that an idle peer goes unasked.
	keepAlive = 5 * time.Second

	// settling outlasts a keep-alive, which clears what asked for no ack, and
	// the time that an ended connection lingers.
	settling = 8 * time.Second
)

// A world is one run: a server, and clients that make one connection each.
type world struct {
	*trial
	modes   []reliable.Mode
	server  *node
	clients []*node
	nodes   []*node
	sides   []*side
	byAddr  map[netip.AddrPort]*node // no address is used twice
	byConn  map[*reliable.Conn]*side
	playing bool // games act
	healed  bool // no more faults strike, and no game closes
	narrow  bool // paths change their sizes
}

func newWorld(t *trial) *world {
	w := &world{
		trial: t, modes: t.modes(), playing: true, narrow: t.oneIn(2),
		byAddr: map[netip.AddrPort]*node{}, byConn: map[*reliable.Conn]*side{},
	}
	config := w.config(w.modes)
	w.limitSeats(&config)
	w.server = w.newNode("server", config, reliable.NewServer)
	if w.oneIn(3) {
		w.must(w.server.endpoint.AddSocket(w.server.listen()))
	}
	return w
}

func (w *world) run() {
	for range pick(w.dice, 1, 2, 3) {
		w.addClient()
	}
	calm := pick(w.dice, 5, 15, 60)
	w.net.Every(slot, func() {
		if !w.healed && w.oneIn(calm) {
			w.strike()
		}
		w.recordTrouble()
	})
	w.net.Advance(pick(w.dice, time.Second, 4*time.Second, 10*time.Second, 20*time.Second))

	w.heal()
	w.drain()
	w.checkQuiet()
	w.encore()
	w.checkLargeMessages()
	w.checkMarkers()
	w.closeAll()
	for _, s := range w.sides {
		s.checkEnd()
	}
}

// live returns the sides that have a connection and have not had its Closed.
func (w *world) live() []*side {
	return slices.DeleteFunc(slices.Clone(w.sides), func(s *side) bool { return s.conn == nil || s.err != nil })
}

// checkQuiet holds idle connections to their keep-alives.
func (w *world) checkQuiet() {
	const watch = 10 * time.Second
	w.net.Advance(settling)
	if slices.ContainsFunc(w.clients, func(n *node) bool { return n.path.refused > 0 }) {
		w.net.Advance(searchTime)
	}
	w.drain() // a client may only now have found its server gone
	sides := w.live()
	before := make([]reliable.Stats, len(sides))
	for i, s := range sides {
		before[i] = s.conn.Stats()
	}
	steps := w.server.steps
	w.net.Advance(watch)

	allowedSteps := 2 * int(watch/time.Second) // for forgetting handshakes
	for i, s := range sides {
		interval := min(s.node.config.Timeout/3, s.peer.node.config.Timeout/3, 5*time.Second)
		allowed := 2 * uint64(watch/interval+2) // our keep-alives, and acks of the peer's
		allowedSteps += 2 * int(allowed)
		after := s.conn.Stats()
		packets, size := after.PacketsSent-before[i].PacketsSent, after.BytesSent-before[i].BytesSent
		if packets > allowed || size > 80*packets || after.InFlight != 0 || after.Queued != 0 {
			s.failf("not quiet: %d packets of %d bytes in %v; %+v", packets, size, watch, after)
		}
	}
	if steps = w.server.steps - steps; steps > allowedSteps {
		w.failf("the idle server woke %d times in %v", steps, watch)
	}
}

// encore plays on over links that lose a lone packet now and then. Here every
// loss must be made good promptly, where a keep-alive would otherwise do it.
func (w *world) encore() {
	lostAt := map[*side]time.Duration{}
	w.net.Filter(func(p netsim.Packet) bool {
		client := w.byAddr[p.From]
		if client == w.server {
			client = w.byAddr[p.To]
		}
		// The repair of one loss is never itself lost, however slow the timers have become.
		s := client.sides[0]
		if !w.oneIn(5) || w.now()-lostAt[s] < s.patience() {
			return true
		}
		lostAt[s] = w.now()
		return false
	})
	for _, s := range w.sides {
		s.allowance = 20_000
	}
	if w.narrow {
		pick(w.dice, w.clients...).changeMTU()
	}
	w.playing = true
	w.net.Advance(pick(w.dice, 100*ms, time.Second))
	w.playing = false
	w.drain()
	w.net.Filter(nil)
	w.net.Advance(2 * time.Second) // for credit, and the rest of any unreliable data
}

// closeAll ends what is left, and checks that no endpoint keeps any of it.
func (w *world) closeAll() {
	for _, s := range w.live() {
		if !s.peer.closing() || w.oneIn(3) {
			s.close(false)
		}
	}
	w.drain()
	w.net.Advance(settling) // for any event that follows a Closed
	for _, n := range w.nodes {
		if stats := n.endpoint.Stats(); stats.Conns != 0 || stats.Memory != 0 {
			w.failf("%s still counts %d connections and %d bytes", n.name, stats.Conns, stats.Memory)
		}
		for _, r := range n.rooms {
			if r.Len() != 0 {
				w.failf("a group of %s still has %d connections", n.name, r.Len())
			}
		}
	}
}
