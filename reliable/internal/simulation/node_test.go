package simulation

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// Past these, an endpoint is taken to be spinning.
const (
	maxIdleSteps = 200    // in a row, with no datagram in or out
	maxBurst     = 20_000 // datagrams at one instant
)

// A node is a process: an endpoint, its sockets and its game.
type node struct {
	w         *world
	name      string
	config    reliable.Config
	endpoint  *reliable.Endpoint
	sockets   []*netsim.Socket // a client has one
	clockStep time.Duration
	rooms     []*room
	sides     []*side
	closed    bool
	conditions

	// Only a client has these.
	applicant
	path    pathSize
	dialled *netsim.Socket // the server's

	steps, idleSteps int
	burst            int
	withinBudgetAt   time.Duration
	burstAt          time.Duration
}

func (w *world) newNode(name string, config reliable.Config, open func(net.PacketConn, reliable.Config) (*reliable.Endpoint, error)) *node {
	n := &node{w: w, name: name, config: config, clockStep: w.clockStep()}
	w.logf("%s has clock step %v and %+v", name, n.clockStep, n.config)
	var err error
	n.endpoint, err = open(n.listen(), n.config)
	w.must(err)
	n.rooms = []*room{{Group: n.endpoint.DefaultGroup()}, {Group: n.endpoint.NewGroup()}, {Group: n.endpoint.NewGroup()}}
	w.nodes = append(w.nodes, n)
	w.net.Every(time.Second/pick[time.Duration](w.dice, 10, 20, 30, 60), n.tick)
	return n
}

func (w *world) addClient() {
	n := w.newNode(fmt.Sprint("client ", len(w.clients)), w.config(w.modes), reliable.NewClient)
	w.clients = append(w.clients, n)
	n.changeLinks()
	if w.narrow && w.oneIn(3) {
		n.changeMTU()
	}
	near, far := w.newSide(n, n, n.name), w.newSide(w.server, n, "server to "+n.name)
	near.meet(far)
	far.meet(near)
	n.dialled = pick(w.dice, w.server.sockets...)
	n.dialledAt = w.now()
	conn, err := n.endpoint.Connect(n.dialled.LocalAddr().String(),
		reliable.ConnectOptions{ServerKey: w.server.endpoint.PublicKey(), Token: n.token()})
	w.must(err)
	near.adopt(conn)
}

// newAddress returns an unused address. Often only the port is new, and the
// host is the node's own or another client's.
func (n *node) newAddress() string {
	w := n.w
	host := netip.AddrFrom4([4]byte{10, 0, 0, byte(len(w.byAddr))})
	switch {
	case len(n.hosts) > 0 && w.oneIn(2):
		host = n.hosts[len(n.hosts)-1]
	case len(w.clients) > 0 && w.oneIn(2):
		host = pick(w.dice, w.clients...).hosts[0]
	}
	n.hosts = append(n.hosts, host)
	addr := netip.AddrPortFrom(host, uint16(1000+len(w.byAddr)))
	w.byAddr[addr] = n
	return addr.String()
}

// listen gives the node one more socket.
func (n *node) listen() net.PacketConn {
	socket, err := n.w.net.Listen(n.newAddress())
	n.w.must(err)
	n.w.must(socket.SetLinks(n.out, n.in))
	socket.SetClockStep(n.clockStep)
	n.sockets = append(n.sockets, socket)
	return tap{socket, n}
}

// datagram returns the largest that two nodes allow, taking a MaxDatagram of zero for byDefault.
func datagram(a, b *node, byDefault int) int {
	return min(cmp.Or(a.config.MaxDatagram, byDefault), cmp.Or(b.config.MaxDatagram, byDefault))
}

// A tap is a socket that checks what its endpoint does with it.
type tap struct {
	*netsim.Socket
	n *node
}

func (t tap) OnStep(step func()) {
	if step == nil {
		t.Socket.OnStep(nil)
		return
	}
	t.Socket.OnStep(func() {
		t.n.steps++
		if t.n.idleSteps++; t.n.idleSteps > maxIdleSteps {
			t.n.w.failf("%s woke %d times in a row for nothing", t.n.name, t.n.idleSteps)
		}
		step()
	})
}

func (t tap) Receive(buf []byte) (size int, from netip.AddrPort, at time.Time, ok bool) {
	if size, from, at, ok = t.Socket.Receive(buf); ok {
		t.n.idleSteps = 0
	}
	return size, from, at, ok
}

func (t tap) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	n, w := t.n, t.n.w
	peer := w.byAddr[to]
	if limit := datagram(n, peer, maxDatagram); len(b) > limit {
		w.failf("%s sent a datagram of %d bytes, over the limit of %d", n.name, len(b), limit)
	}
	switch {
	case n != w.server:
		n.path.offer(len(b), true)
	case t.Socket != peer.dialled:
		w.failf("the server wrote to %s from %v, which is not the socket that it dialled", peer.name, t.LocalAddr())
	default:
		peer.path.offer(len(b), false)
	}
	if now := w.now(); now != n.burstAt {
		n.burst, n.burstAt = 0, now
	}
	if n.burst++; n.burst > maxBurst {
		w.failf("%s sent %d datagrams at one instant", n.name, n.burst)
	}
	n.idleSteps = 0
	w.Datagrams++
	w.record(b, uint64(to.Port()))
	return t.Socket.WriteToUDPAddrPort(b, to)
}
