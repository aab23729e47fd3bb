package reliable_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestAServerWithTwoSocketsHasOneSetOfSeatsAndAnswersEachFromItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(reliable.Config{MaxConns: 2, Logger: slog.New(slog.DiscardHandler)})
	second := w.socket()
	require.NoError(t, srv.AddSocket(second))
	viaFirst := &pair{world: w, srv: srv, cli: w.client(reliable.Config{}, rtt40)}
	viaFirst.up, viaFirst.down = w.connect(viaFirst.cli, srv)
	viaSecond := &pair{world: w, srv: srv, cli: w.client(reliable.Config{}, rtt40)}
	_, err := viaSecond.cli.Connect(second.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()})
	require.NoError(t, err)
	viaSecond.up, viaSecond.down = w.await(viaSecond.cli, reliable.Connected).Conn, w.await(srv, reliable.Connected).Conn

	require.NoError(t, srv.DefaultGroup().Broadcast(0, []byte("to both")))
	srv.Flush()
	for _, p := range []*pair{viaFirst, viaSecond} {
		assert.Equal(t, "to both", string(w.await(p.cli, reliable.Message).Data))
		p.converse()
	}
	assert.ErrorIs(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{}), reliable.ErrServerFull)

	require.NoError(t, second.Close())
	assert.ErrorIs(t, w.await(srv, reliable.Closed).Err, reliable.ErrTimeout)
	viaFirst.converse()
}

func TestAConnectionMovesBetweenAServersSockets(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	second := p.socket()
	require.NoError(t, p.srv.AddSocket(second))
	secondAddr := second.LocalAddr().(*net.UDPAddr).AddrPort()
	var relaying bool
	p.Filter(func(pk netsim.Packet) bool { // a balancer now sends the client to the second socket
		if relaying {
			return true
		}
		relaying = true
		defer func() { relaying = false }()
		switch pk.From {
		case p.cli.addr():
			p.inject(p.cli.sock, secondAddr, pk.Data)
		case secondAddr:
			p.inject(p.srv.sock, pk.To, pk.Data)
		}
		return false
	})
	p.converse()
	p.say(p.down, 0, numbered(1, 100_000))
	assert.Len(t, p.await(p.cli, reliable.Message).Data, 100_000)
}

func TestAddSocketRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	onLoopback, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer onLoopback.Close()
	assert.ErrorContains(t, p.cli.AddSocket(p.socket()), "only a server")
	assert.ErrorContains(t, p.srv.AddSocket(onLoopback), "virtual clock")
	assert.ErrorContains(t, p.srv.AddSocket(nil), "nil")
	require.NoError(t, p.srv.Close())
	assert.ErrorIs(t, p.srv.AddSocket(p.socket()), reliable.ErrEndpointClosed)
}

// A namedConn is a UDP socket whose addresses are names, and that takes no others.
type namedConn struct{ net.PacketConn }

type peerName struct{ udp net.Addr }

func (peerName) Network() string  { return "named" }
func (n peerName) String() string { return "peer at " + n.udp.String() }

func (c namedConn) ReadFrom(b []byte) (int, net.Addr, error) {
	n, from, err := c.PacketConn.ReadFrom(b)
	return n, peerName{from}, err
}

func (c namedConn) WriteTo(b []byte, to net.Addr) (int, error) {
	return c.PacketConn.WriteTo(b, to.(peerName).udp)
}

// echoOn has a server answer each message until the test ends, and returns its peers as they connect.
func echoOn(t *testing.T, srv *reliable.Endpoint) <-chan net.Addr {
	peers := make(chan net.Addr, 10)
	t.Cleanup(func() { _ = srv.Close() })
	go func() {
		for srv.Err() == nil {
			select {
			case <-srv.Ready():
			case <-srv.Done():
			}
			for ev := range srv.Poll() {
				switch ev.Kind {
				case reliable.Connected:
					peers <- ev.Conn.Peer()
				case reliable.Message:
					_ = ev.Conn.Send(ev.Channel, ev.Data)
				}
			}
			srv.Flush()
		}
	}()
	return peers
}

// patience only stops a test that would otherwise hang.
func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	t.Cleanup(cancel)
	return ctx
}

func requireEchoes(t *testing.T, cli *reliable.Endpoint, conn *reliable.Conn, count int) {
	nextEvent(t, cli, reliable.Connected)
	for i := range count {
		require.NoError(t, conn.Send(0, numbered(i, 3000)))
		conn.Flush()
		require.Equal(t, numbered(i, 3000), nextEvent(t, cli, reliable.Message).Data)
	}
}

func TestASocketWhosePeersHaveNoIPAddressesServesThem(t *testing.T) {
	t.Parallel()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	srv, err := reliable.NewServer(namedConn{udp}, reliable.Config{})
	require.NoError(t, err)
	peers := echoOn(t, srv)
	for range 2 {
		cli, conn, err := reliable.Dial(patience(t), udp.LocalAddr().String(), reliable.Config{}, reliable.ConnectOptions{ServerKey: srv.PublicKey()})
		require.NoError(t, err)
		defer cli.Close()
		runtime.GC() // a peer stays the same one
		requireEchoes(t, cli, conn, 150)
		assert.Equal(t, cli.LocalAddr().(*net.UDPAddr).Port, (<-peers).(peerName).udp.(*net.UDPAddr).Port)
	}
	assert.Equal(t, 2, srv.Stats().Conns)
	assert.Zero(t, srv.Stats().ReadErrors)
}

// A pausingConn stops reading once paused is closed, until resumed is.
type pausingConn struct {
	net.PacketConn
	paused, resumed chan struct{}
}

func (c pausingConn) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case <-c.paused:
		<-c.resumed
	default:
	}
	return c.PacketConn.ReadFrom(b)
}

func TestAUnixSocketBesideUDPIsNotHeldUpByAPeerThatStopsReading(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux makes a sender wait")
	}
	t.Parallel()
	dir, err := os.MkdirTemp("", "gw") //nolint:usetesting // a socket's path must be short, and TempDir's is not
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	listen := func(name string) net.PacketConn {
		pc, err := net.ListenPacket("unixgram", filepath.Join(dir, name))
		require.NoError(t, err)
		return pc
	}
	srv, err := reliable.Listen("127.0.0.1:0", reliable.Config{Timeout: time.Minute})
	require.NoError(t, err)
	require.NoError(t, srv.AddSocket(listen("server")))
	peers := echoOn(t, srv)
	opts := reliable.ConnectOptions{ServerKey: srv.PublicKey()}
	dial := func(pc net.PacketConn) (*reliable.Endpoint, *reliable.Conn) {
		cli, err := reliable.NewClient(pc, reliable.Config{})
		require.NoError(t, err)
		t.Cleanup(func() { _ = cli.Close() })
		conn, err := cli.Dial(patience(t), filepath.Join(dir, "server"), opts)
		require.NoError(t, err)
		assert.False(t, conn.RemoteAddr().IsValid())
		assert.Equal(t, pc.LocalAddr().String(), (<-peers).String())
		return cli, conn
	}

	stuck := pausingConn{listen("stuck"), make(chan struct{}), make(chan struct{})}
	defer close(stuck.resumed)
	_, stuckConn := dial(stuck)
	close(stuck.paused)
	for range 100 {
		require.NoError(t, stuckConn.Send(1, make([]byte, 1000)))
		stuckConn.Flush()
	}
	local, localConn := dial(listen("healthy"))
	remote, remoteConn, err := reliable.Dial(patience(t), srv.LocalAddr().String(), reliable.Config{}, opts)
	require.NoError(t, err)
	defer remote.Close()
	requireEchoes(t, local, localConn, 20)
	requireEchoes(t, remote, remoteConn, 20)

	require.NoError(t, srv.Close())
	assert.ErrorIs(t, nextEvent(t, remote, reliable.Closed).Err, reliable.ErrShutdown)
}

func TestDialReturnsOnlyAnErrorWhenItFails(t *testing.T) {
	t.Parallel()
	srv, err := reliable.Listen("127.0.0.1:0", reliable.Config{Protocol: "a"})
	require.NoError(t, err)
	defer srv.Close()
	opts := reliable.ConnectOptions{ServerKey: srv.PublicKey()}
	cli, conn, err := reliable.Dial(patience(t), srv.LocalAddr().String(), reliable.Config{Protocol: "b"}, opts)
	assert.ErrorIs(t, err, reliable.ErrProtocol)
	assert.Nil(t, cli)
	assert.Nil(t, conn)
	_, _, err = reliable.Dial(patience(t), srv.LocalAddr().String(), reliable.Config{Timeout: -1}, opts)
	assert.ErrorContains(t, err, "bad Config")
}
