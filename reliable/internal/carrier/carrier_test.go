package carrier

import (
	"bytes"
	"net"
	"net/netip"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// hangLimit only stops a test that would otherwise hang.
const hangLimit = time.Minute

func openUDP(t *testing.T, network, address string) *net.UDPConn {
	pc, err := net.ListenPacket(network, address)
	if err != nil && address[0] == '[' {
		t.Skipf("no IPv6: %v", err)
	}
	require.NoError(t, err)
	watchdog := time.AfterFunc(hangLimit, func() { _ = pc.Close() })
	t.Cleanup(func() { watchdog.Stop(); _ = pc.Close() })
	return pc.(*net.UDPConn)
}

func addrOf(c interface{ LocalAddr() net.Addr }) netip.AddrPort {
	return Canonical(c.LocalAddr().(*net.UDPAddr).AddrPort())
}

// batchOf returns a batch of datagrams of the given sizes, each filled with its index.
func batchOf(to netip.AddrPort, sizes ...int) (b *Batch, datagrams [][]byte) {
	b = new(Batch)
	for i, size := range sizes {
		datagrams = append(datagrams, bytes.Repeat([]byte{byte(i)}, size))
		b.Add(datagrams[i], wire.Path{Remote: to})
	}
	return b, datagrams
}

// drain returns all that from has sent to peer so far.
func drain(t *testing.T, from Carrier, peer *net.UDPConn) (datagrams [][]byte) {
	var last Batch
	last.Add([]byte("end"), wire.Path{Remote: addrOf(peer)})
	require.Zero(t, from.Write(&last))
	for {
		buf := make([]byte, maxUDP)
		n, err := peer.Read(buf)
		require.NoError(t, err)
		if string(buf[:n]) == "end" {
			return datagrams
		}
		datagrams = append(datagrams, buf[:n])
	}
}

// bareConn hides all but the methods of a net.PacketConn.
type bareConn struct{ net.PacketConn }

func TestEveryKindOfSocketSendsEachDatagramOnceAndPassesOverAFailure(t *testing.T) {
	for name, open := range map[string]func(*net.UDPConn) Carrier{
		"adopted":  func(c *net.UDPConn) Carrier { return Adopt(c, Options{}) },
		"portable": func(c *net.UDPConn) Carrier { return Portable(c, Options{}) },
		"plain":    func(c *net.UDPConn) Carrier { return Adopt(bareConn{c}, Options{}) },
	} {
		t.Run(name, func(t *testing.T) {
			s, peer := open(openUDP(t, "udp4", "127.0.0.1:0")), openUDP(t, "udp4", "127.0.0.1:0")
			b, want := batchOf(addrOf(peer), 1200, 1200, 1200, 1200, 1200, 700, 1200, 30, 30, 1452)
			b.entries[3].path.Remote = netip.AddrPortFrom(netip.IPv6Loopback(), addrOf(peer).Port()) // beyond an IPv4 socket
			assert.Equal(t, 1, s.Write(b))
			assert.Equal(t, append(want[:3:3], want[4:]...), drain(t, s, peer))

			require.NoError(t, s.Close())
			assert.Equal(t, b.Len(), s.Write(b))
			_, _, err := s.Read()
			assert.ErrorIs(t, err, net.ErrClosed)
		})
	}
}

func TestAPortableServerOnEveryAddressAnswersFromTheOneDialled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has 127.0.0.2 from the start")
	}
	for _, c := range [][3]string{{"udp4", "127.0.0.1:0", "127.0.0.2"}, {"udp", "127.0.0.1:0", "127.0.0.2"}, {"udp", "[::1]:0", "::1"}} {
		t.Run(c[0]+" "+c[2], func(t *testing.T) {
			s, peer := Portable(openUDP(t, c[0], ":0"), Options{Server: true}), openUDP(t, "udp", c[1])
			dialled, buf := netip.AddrPortFrom(netip.MustParseAddr(c[2]), addrOf(s).Port()), make([]byte, 10)
			var b Batch
			allocs := testing.AllocsPerRun(100, func() {
				_, err := peer.WriteToUDPAddrPort(buf, dialled)
				got, _, readErr := s.Read()
				if err != nil || readErr != nil || got[0].Path.Local != dialled.Addr() {
					t.Fatal(err, readErr, got)
				}
				b.Reset()
				b.Add(got[0].Data, got[0].Path)
				s.Write(&b)
				if _, from, err := peer.ReadFromUDPAddrPort(buf); from != dialled {
					t.Fatal(from, err)
				}
			})
			assert.Zero(t, allocs)
		})
	}
}

// A winsock fails a read whose buffer is too small, as Windows does.
type winsock struct{ net.PacketConn }

func (w winsock) ReadFrom(b []byte) (int, net.Addr, error) {
	n, from, err := w.PacketConn.ReadFrom(b)
	if n == len(b) {
		return n, nil, syscall.Errno(10040) // WSAEMSGSIZE
	}
	return n, from, err
}

func TestAnOversizeDatagramIsNeverAReadError(t *testing.T) {
	s, peer := Adopt(winsock{openUDP(t, "udp4", "127.0.0.1:0")}, Options{}), openUDP(t, "udp4", "127.0.0.1:0")
	_, err := peer.WriteTo(make([]byte, 9000), s.LocalAddr())
	require.NoError(t, err)
	got, _, err := s.Read()
	require.NoError(t, err)
	assert.Greater(t, len(got[0].Data), wire.MaxDatagram)
}
