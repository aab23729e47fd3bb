package simulation

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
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

// A node is a process: an endpoint, its socket and its game.
type node struct {
	w        *world
	name     string
	config   reliable.Config
	endpoint *reliable.Endpoint
	socket   *netsim.Socket
	rooms    []*room
	sides    []*side
	closed   bool
	conditions

	steps, idleSteps int
	burst            int
	burstAt          time.Duration
}

func (w *world) newNode(name string, open func(net.PacketConn, reliable.Config) (*reliable.Endpoint, error)) *node {
	n := &node{w: w, name: name, config: w.config(w.modes)}
	w.logf("%s has %+v", name, n.config)
	var err error
	n.endpoint, err = open(n.listen(), n.config)
	w.must(err)
	n.rooms = []*room{{Group: n.endpoint.DefaultGroup()}, {Group: n.endpoint.NewGroup()}, {Group: n.endpoint.NewGroup()}}
	w.nodes = append(w.nodes, n)
	w.net.Every(time.Second/pick[time.Duration](w.dice, 10, 20, 30, 60), n.tick)
	return n
}

func (w *world) addClient() {
	n := w.newNode(fmt.Sprint("client ", len(w.clients)), reliable.NewClient)
	w.clients = append(w.clients, n)
	n.changeLinks()
	near, far := w.newSide(n, n.name), w.newSide(w.server, "server to "+n.name)
	near.meet(far)
	far.meet(near)
	conn, err := n.endpoint.Connect(w.server.socket.LocalAddr().String(),
		reliable.ConnectOptions{ServerKey: w.server.endpoint.PublicKey()})
	w.must(err)
	near.adopt(conn)
}

// newAddress returns an unused address: half the time, only the port is new.
func (n *node) newAddress() string {
	host := netip.AddrFrom4([4]byte{10, 0, 0, byte(len(n.w.byAddr))})
	if n.socket != nil && n.w.oneIn(2) {
		host = n.socket.LocalAddr().(*net.UDPAddr).AddrPort().Addr()
	}
	addr := netip.AddrPortFrom(host, uint16(1000+len(n.w.byAddr)))
	n.w.byAddr[addr] = n
	return addr.String()
}

// listen gives the node a new socket.
func (n *node) listen() net.PacketConn {
	socket, err := n.w.net.Listen(n.newAddress())
	n.w.must(err)
	n.w.must(socket.SetLinks(n.out, n.in))
	n.socket = socket
	return tap{socket, n}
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
	if limit := min(n.config.MaxDatagram, w.byAddr[to].config.MaxDatagram); len(b) > limit {
		w.failf("%s sent a datagram of %d bytes, over the limit of %d", n.name, len(b), limit)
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

// record adds a datagram or an event, and its time, to the run's digest.
func (w *world) record(data []byte, detail uint64) {
	w.scratch = binary.AppendUvarint(binary.AppendVarint(w.scratch[:0], int64(w.now())), detail)
	w.digest = crc32.Update(crc32.Update(w.digest, crc32.IEEETable, w.scratch), crc32.IEEETable, data)
}
