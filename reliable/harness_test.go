package reliable_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	ms        = time.Millisecond
	udpHeader = 28
)

// A world is a virtual network for one test.
type world struct {
	*netsim.Network
	t     testing.TB
	nodes int
}

func newWorld(t testing.TB, seed uint64) *world {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	})
	return &world{Network: netsim.New(seed), t: t}
}

// long marks a test that takes seconds on one goroutine. The race detector
// would make that minutes and could find nothing, so -short skips it.
func long(t testing.TB) {
	if testing.Short() {
		t.Skip("a long simulation")
	}
}

// A node is an endpoint, its socket, and the events that poll has taken from it.
type node struct {
	*reliable.Endpoint
	sock   *netsim.Socket
	events []reliable.Event
}

func (w *world) socket() *netsim.Socket {
	w.nodes++
	sock, err := w.Listen(fmt.Sprintf("127.1.%d.%d:5000", w.nodes/250, 1+w.nodes%250))
	require.NoError(w.t, err)
	return sock
}

func (w *world) server(cfg reliable.Config) *node {
	sock := w.socket()
	e, err := reliable.NewServer(sock, cfg)
	require.NoError(w.t, err)
	return &node{Endpoint: e, sock: sock}
}

// client makes a client with link each way.
func (w *world) client(cfg reliable.Config, link netsim.Link) *node {
	sock := w.socket()
	require.NoError(w.t, sock.SetLinks(link, link))
	e, err := reliable.NewClient(sock, cfg)
	require.NoError(w.t, err)
	return &node{Endpoint: e, sock: sock}
}

// dial starts a connection.
func (w *world) dial(cli, srv *node) *reliable.Conn {
	conn, err := cli.Connect(srv.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()})
	require.NoError(w.t, err)
	return conn
}

// connect makes a connection, and returns the client's and the server's side of it.
func (w *world) connect(cli, srv *node) (up, down *reliable.Conn) {
	w.dial(cli, srv)
	return w.await(cli, reliable.Connected).Conn, w.await(srv, reliable.Connected).Conn
}

// await runs the network until n has an event of the given kind, and removes that one.
func (w *world) await(n *node, kind reliable.Kind) reliable.Event {
	w.t.Helper()
	i := -1
	found := w.AdvanceUntil(time.Minute, func() bool {
		n.poll()
		i = slices.IndexFunc(n.events, func(ev reliable.Event) bool { return ev.Kind == kind })
		return i >= 0
	})
	require.True(w.t, found, "no %v event; got %v", kind, n.events)
	ev := n.events[i]
	n.events = slices.Delete(n.events, i, i+1)
	return ev
}

// poll moves the endpoint's events to n.events.
func (n *node) poll() {
	for ev := range n.Poll() {
		ev.Data = slices.Clone(ev.Data)
		n.events = append(n.events, ev)
	}
}

// take polls, and removes and returns the events of one kind.
func (n *node) take(kind reliable.Kind) (taken []reliable.Event) {
	n.poll()
	n.events = slices.DeleteFunc(n.events, func(ev reliable.Event) bool {
		if ev.Kind == kind {
			taken = append(taken, ev)
		}
		return ev.Kind == kind
	})
	return taken
}

// A pair is one connection on a network of its own.
type pair struct {
	*world
	cli, srv *node
	up, down *reliable.Conn // the client's side, and the server's
}

func newPair(t testing.TB, seed uint64, cfg reliable.Config, link netsim.Link) *pair {
	p := &pair{world: newWorld(t, seed)}
	p.srv, p.cli = p.server(cfg), p.client(cfg, link)
	p.up, p.down = p.connect(p.cli, p.srv)
	return p
}

func channels(modes ...reliable.Mode) reliable.Config {
	var cfg reliable.Config
	for _, m := range modes {
		cfg.Channels = append(cfg.Channels, reliable.Channel{Mode: m})
	}
	return cfg
}

// numbered returns a message of at least four bytes that begins with n, and
// whose every byte depends on it.
func numbered(n, size int) []byte {
	b := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(n))
	for i := 4; i < size; i++ {
		b = append(b, byte(n+i+i>>8))
	}
	return b
}

func numberOf(message []byte) int { return int(binary.LittleEndian.Uint32(message)) }

func percentile(samples []time.Duration, p float64) time.Duration {
	return slices.Sorted(slices.Values(samples))[int(p/100*float64(len(samples)-1))]
}
