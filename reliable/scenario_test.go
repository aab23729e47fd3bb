package reliable_test

import (
	"encoding/binary"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// The first bytes of datagrams, from the protocol's specification.
const (
	typeHello    = 0x01
	typeInit     = 0x02
	typeReply    = 0x81
	typeResponse = 0x82
	typeReset    = 0x83
	bitData      = 0x40
	bitServer    = 0x80
)

// fragmentSize is the most of a message that a datagram of the default size carries.
const fragmentSize = 1152

var (
	rtt40    = netsim.Link{Delay: 20 * ms}
	allModes = []reliable.Mode{
		reliable.ReliableOrdered, reliable.ReliableUnordered, reliable.ReliableLatest,
		reliable.Unreliable, reliable.UnreliableSequenced,
	}
)

func oneChannel(c reliable.Channel) reliable.Config {
	return reliable.Config{Channels: []reliable.Channel{c}}
}

func addrOf(s *netsim.Socket) netip.AddrPort { return netip.MustParseAddrPort(s.LocalAddr().String()) }

func (n *node) addr() netip.AddrPort { return addrOf(n.sock) }

func (n *node) setLink(link netsim.Link) {
	if err := n.sock.SetLinks(link, link); err != nil {
		panic(err)
	}
}

func isData(p netsim.Packet) bool { return len(p.Data) > 0 && p.Data[0]&bitData != 0 }

// lowNumber returns the low two bytes of a data packet's number.
func lowNumber(p netsim.Packet) uint16 {
	if p.Data[0]&bitServer != 0 {
		return binary.LittleEndian.Uint16(p.Data[1:])
	}
	return binary.LittleEndian.Uint16(p.Data[5:])
}

// record keeps a copy of every packet sent from now on.
func (w *world) record() *[]netsim.Packet {
	var packets []netsim.Packet
	w.Filter(func(p netsim.Packet) bool {
		p.Data = slices.Clone(p.Data)
		packets = append(packets, p)
		return true
	})
	return &packets
}

// inject sends a datagram from a socket, behind the back of any endpoint on it.
func (w *world) inject(from *netsim.Socket, to netip.AddrPort, data []byte) {
	if _, err := from.WriteToUDPAddrPort(data, to); err != nil {
		w.t.Fatal(err)
	}
}

// say sends a message and flushes it.
func (w *world) say(c *reliable.Conn, channel int, data []byte) {
	w.t.Helper()
	require.NoError(w.t, c.Send(channel, data))
	c.Flush()
}

// converse checks that a message gets through each way on channel 0.
func (p *pair) converse() {
	p.t.Helper()
	p.say(p.up, 0, []byte("ping"))
	ev := p.await(p.srv, reliable.Message)
	require.Equal(p.t, "ping", string(ev.Data))
	require.Same(p.t, p.down, ev.Conn)
	p.say(p.down, 0, []byte("pong"))
	require.Equal(p.t, "pong", string(p.await(p.cli, reliable.Message).Data))
}

// pour sends count numbered messages from the client on channel 0, as fast as
// it takes them, and checks that the server gets each once and in order.
func (p *pair) pour(count, size int) {
	p.t.Helper()
	sent, got, message := 0, 0, make([]byte, size)
	for end := p.Now().Add(time.Hour); got < count; p.Advance(5 * ms) {
		for ; sent < min(count, got+3000); sent++ {
			binary.LittleEndian.PutUint32(message, uint32(sent))
			if err := p.up.Send(0, message); err != nil {
				require.ErrorIs(p.t, err, reliable.ErrQueueFull)
				break
			}
		}
		p.cli.Flush()
		for ev := range p.srv.Poll() {
			if len(ev.Data) != size || numberOf(ev.Data) != got {
				p.t.Fatalf("waiting for message %d, got %+v", got, ev)
			}
			got++
		}
		if p.Now().After(end) {
			p.t.Fatalf("stuck at message %d", got)
		}
	}
	p.Advance(3 * time.Second)
	require.Empty(p.t, eventsOf(p.srv.DefaultGroup()))
}

// attempt connects a new client, and returns why it failed, or nil.
func (w *world) attempt(srv *node, cfg reliable.Config, opts reliable.ConnectOptions) (*node, error) {
	w.t.Helper()
	cli := w.client(cfg, rtt40)
	if opts.ServerKey == (reliable.PublicKey{}) && !opts.InsecureSkipVerify {
		opts.ServerKey = srv.PublicKey()
	}
	_, err := cli.Connect(srv.LocalAddr().String(), opts)
	require.NoError(w.t, err)
	require.True(w.t, w.AdvanceUntil(time.Minute, func() bool { cli.poll(); return len(cli.events) > 0 }))
	w.Advance(100 * ms)
	cli.poll()
	require.Len(w.t, cli.events, 1)
	err, cli.events = cli.events[0].Err, nil
	return cli, err
}

// outcome is attempt for a client that is not needed afterwards.
func (w *world) outcome(srv *node, cfg reliable.Config, opts reliable.ConnectOptions) error {
	w.t.Helper()
	_, err := w.attempt(srv, cfg, opts)
	return err
}

// eventsOf polls a group.
func eventsOf(g *reliable.Group) (events []reliable.Event) {
	for ev := range g.Poll() {
		ev.Data = slices.Clone(ev.Data)
		events = append(events, ev)
	}
	return events
}

func pluck[T any](events []reliable.Event, field func(reliable.Event) T) (values []T) {
	for _, ev := range events {
		values = append(values, field(ev))
	}
	return values
}

func kindsOf(events []reliable.Event) []reliable.Kind {
	return pluck(events, func(ev reliable.Event) reliable.Kind { return ev.Kind })
}

func numbersOf(events []reliable.Event) []int {
	return pluck(events, func(ev reliable.Event) int { return numberOf(ev.Data) })
}

func tagsOf(events []reliable.Event) []int {
	return pluck(events, func(ev reliable.Event) int { return int(ev.Tag) })
}

// upTo returns 0 to n-1.
func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

// liveHeap returns the bytes in use, with pools emptied. A test that calls it cannot be parallel.
func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// restart replaces a node with a new process at the same address, with no goodbye.
func (w *world) restart(n *node, start func(net.PacketConn, reliable.Config) (*reliable.Endpoint, error), cfg reliable.Config) {
	address := n.LocalAddr().String()
	require.NoError(w.t, n.sock.Close())
	sock, err := w.Listen(address)
	require.NoError(w.t, err)
	e, err := start(sock, cfg)
	require.NoError(w.t, err)
	*n = node{Endpoint: e, sock: sock}
}
