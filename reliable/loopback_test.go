package reliable_test

import (
	"context"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/reliable"
)

// hangLimit only stops a test that would otherwise hang.
const hangLimit = time.Minute

// patient is a config that no load on the machine times out.
var patient = reliable.Config{Timeout: hangLimit}

// bareConn hides all but the methods of a net.PacketConn.
type bareConn struct{ net.PacketConn }

func openUDP(t testing.TB, network, address string) *net.UDPConn {
	pc, err := net.ListenPacket(network, address)
	if err != nil && address[0] == '[' {
		t.Skipf("no IPv6: %v", err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = pc.Close() })
	return pc.(*net.UDPConn)
}

// running closes an endpoint when the test ends.
func running(t testing.TB) func(*reliable.Endpoint, error) *reliable.Endpoint {
	return func(e *reliable.Endpoint, err error) *reliable.Endpoint {
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, e.Close()) })
		return e
	}
}

// socketPaths open a server in each of the ways that there are.
var socketPaths = map[string]func(t *testing.T, address string) *reliable.Endpoint{
	"listen": func(t *testing.T, address string) *reliable.Endpoint {
		require.NoError(t, openUDP(t, "udp", address).Close())
		return running(t)(reliable.Listen(address, patient))
	},
	"adopted": func(t *testing.T, address string) *reliable.Endpoint {
		return running(t)(reliable.NewServer(openUDP(t, "udp", address), patient))
	},
	"portable": func(t *testing.T, address string) *reliable.Endpoint {
		return running(t)(reliable.NewServer(bareConn{openUDP(t, "udp", address)}, patient))
	},
}

// nextEvent waits for an endpoint's next event, which must be of the given kind.
func nextEvent(t testing.TB, e *reliable.Endpoint, kind reliable.Kind) reliable.Event {
	t.Helper()
	for limit := time.After(hangLimit); ; {
		for ev := range e.Poll() {
			require.Equal(t, kind, ev.Kind, "%v", ev.Err)
			ev.Data = slices.Clone(ev.Data)
			return ev
		}
		select {
		case <-e.Ready():
		case <-limit:
			t.Fatalf("no %v event", kind)
		}
	}
}

// onHost returns the address of an endpoint's port on a host.
func onHost(host string, e *reliable.Endpoint) string {
	return net.JoinHostPort(host, strconv.Itoa(e.LocalAddr().(*net.UDPAddr).Port))
}

// join connects two endpoints that run in the background.
func join(t testing.TB, cli, srv *reliable.Endpoint, address string) (up, down *reliable.Conn) {
	t.Helper()
	up, err := cli.Dial(t.Context(), address, reliable.ConnectOptions{ServerKey: srv.PublicKey()})
	require.NoError(t, err)
	require.Same(t, up, nextEvent(t, cli, reliable.Connected).Conn)
	return up, nextEvent(t, srv, reliable.Connected).Conn
}

// carry checks that a message of the given size gets from c to its peer's endpoint.
func carry(t testing.TB, c *reliable.Conn, to *reliable.Endpoint, size int) {
	t.Helper()
	require.NoError(t, c.Send(0, numbered(size, size)))
	c.Flush()
	require.True(t, slices.Equal(numbered(size, size), nextEvent(t, to, reliable.Message).Data))
}

func TestEverySocketPathCarriesAGameOverIPv4AndIPv6(t *testing.T) {
	for name, open := range socketPaths {
		for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
			t.Run(name+" "+address, func(t *testing.T) {
				defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
				srv, cli := open(t, address), open(t, address)
				up, down := join(t, cli, srv, srv.LocalAddr().String())
				assert.Equal(t, cli.LocalAddr().String(), down.RemoteAddr().String())
				for _, size := range []int{4, fragmentSize + 1, 500_000} {
					carry(t, up, srv, size)
					carry(t, down, cli, size)
				}
				up.Close(3, "bye")
				assert.Equal(t, &reliable.CloseError{Code: 3, Reason: "bye", Remote: true}, nextEvent(t, srv, reliable.Closed).Err)
				assert.Zero(t, srv.Stats().DroppedForged+srv.Stats().DroppedMalformed+srv.Stats().ReadErrors)
				require.NoError(t, cli.Close())
				require.NoError(t, srv.Close())
			})
		}
	}
}

func TestDatagramsOfImpossibleSizesAreCountedAndDropped(t *testing.T) {
	for name, open := range socketPaths {
		t.Run(name, func(t *testing.T) {
			srv, pc := open(t, "127.0.0.1:0"), openUDP(t, "udp4", "127.0.0.1:0")
			for _, size := range []int{0, 1472, 9000} {
				_, err := pc.WriteTo(append(helloFrom(1), make([]byte, 9000)...)[:size], srv.LocalAddr())
				require.NoError(t, err)
			}
			join(t, running(t)(reliable.NewClient(pc, patient)), srv, srv.LocalAddr().String())
			assert.EqualValues(t, 3, srv.Stats().DroppedMalformed)
			assert.Zero(t, srv.Stats().ReadErrors)
		})
	}
}

func TestAServerOnEveryAddressAnswersFromTheOneDialled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has 127.0.0.2 from the start")
	}
	for _, srv := range []*reliable.Endpoint{
		socketPaths["listen"](t, ":0"),
		socketPaths["adopted"](t, ":0"),
		running(t)(reliable.NewServer(openUDP(t, "udp4", ":0"), patient)),
	} {
		cli := socketPaths["adopted"](t, "127.0.0.1:0")
		up, down := join(t, cli, srv, onHost("127.0.0.2", srv))
		carry(t, down, cli, 100_000)
		assert.Equal(t, onHost("127.0.0.2", srv), up.RemoteAddr().String())
		assert.Zero(t, srv.Stats().SendErrors)
	}
}

func TestAnIPv4PeerIsTheSameOnADualStackSocket(t *testing.T) {
	for name, open := range socketPaths {
		t.Run(name, func(t *testing.T) {
			srv, cli := open(t, "[::]:0"), open(t, "[::]:0")
			for _, host := range []string{"127.0.0.1", "::ffff:127.0.0.1"} {
				up, down := join(t, cli, srv, onHost(host, srv))
				assert.Equal(t, onHost("127.0.0.1", srv), up.RemoteAddr().String())
				assert.Equal(t, onHost("127.0.0.1", cli), down.RemoteAddr().String())
				carry(t, down, cli, 10)
			}
			up, _ := join(t, cli, srv, srv.LocalAddr().String())
			assert.True(t, up.RemoteAddr().Addr().IsLoopback(), "a wildcard address means this machine")
		})
	}
}

func TestAClientOnIPv4AlonePassesOverANamesIPv6Address(t *testing.T) {
	srv := socketPaths["listen"](t, "127.0.0.1:0")
	for _, open := range socketPaths {
		cli := open(t, "127.0.0.1:0")
		cli.SetLookup(sixThenFour)
		up, _ := join(t, cli, srv, onHost("game.test", srv))
		assert.Equal(t, srv.LocalAddr().String(), up.RemoteAddr().String())
	}
}

func sixThenFour(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.IPv6Loopback(), netip.MustParseAddr("::ffff:127.0.0.1")}, nil
}

func TestADeadlineLeftOnASocketDoesNotBreakItsEndpoint(t *testing.T) {
	ours, theirs := openUDP(t, "udp4", "127.0.0.1:0"), openUDP(t, "udp4", "127.0.0.1:0")
	require.NoError(t, ours.SetDeadline(time.Unix(1, 0)))
	require.NoError(t, theirs.SetDeadline(time.Unix(1, 0)))
	srv := running(t)(reliable.NewServer(theirs, patient))
	join(t, running(t)(reliable.NewClient(bareConn{ours}, patient)), srv, srv.LocalAddr().String())
}

func TestARealClientChangesItsSocket(t *testing.T) {
	srv := socketPaths["listen"](t, "127.0.0.1:0")
	cli := running(t)(reliable.NewClient(openUDP(t, "udp4", "127.0.0.1:0"), patient))
	_, down := join(t, cli, srv, srv.LocalAddr().String())
	for range 3 {
		require.NoError(t, cli.Rebind(openUDP(t, "udp4", "127.0.0.1:0")))
		carry(t, down, cli, 10_000)
		assert.Equal(t, cli.LocalAddr().String(), down.RemoteAddr().String())
	}
	assert.Error(t, cli.Rebind(newWorld(t, 1).socket()))
	assert.NoError(t, cli.Err())
}

func TestClosingTheSocketUnderAnEndpointEndsIt(t *testing.T) {
	pc := openUDP(t, "udp4", "127.0.0.1:0")
	srv, cli := socketPaths["listen"](t, "127.0.0.1:0"), running(t)(reliable.NewClient(pc, patient))
	join(t, cli, srv, srv.LocalAddr().String())
	require.NoError(t, pc.Close())
	assert.ErrorIs(t, nextEvent(t, cli, reliable.Closed).Err, reliable.ErrEndpointClosed)
}

func TestARealServerServesACrowdThroughAFloodOfHellos(t *testing.T) {
	srv := socketPaths["listen"](t, "127.0.0.1:0")
	var ups []*reliable.Conn
	for range 20 {
		up, _ := join(t, socketPaths["adopted"](t, "127.0.0.1:0"), srv, srv.LocalAddr().String())
		ups = append(ups, up)
	}
	flooders := []*net.UDPConn{openUDP(t, "udp4", "127.0.0.1:0"), openUDP(t, "udp4", "127.0.0.1:0")}
	for tick := range 100 {
		for i := range 1000 {
			_, _ = flooders[i%2].WriteTo(helloFrom(1000*tick+i), srv.LocalAddr()) // a full buffer is no fault of the server's
		}
		carry(t, ups[tick%len(ups)], srv, 100)
	}
	assert.LessOrEqual(t, srv.Stats().Handshakes, len(ups))
	assert.Equal(t, len(ups), srv.Stats().Conns)
}
