package carrier

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func withDescriptor(t *testing.T, conn *net.UDPConn, f func(fd int) error) {
	raw, err := conn.SyscallConn()
	require.NoError(t, err)
	require.NoError(t, control(raw, f))
}

func setOption(t *testing.T, conn *net.UDPConn, level, option, value int) {
	withDescriptor(t, conn, func(fd int) error { return unix.SetsockoptInt(fd, level, option, value) })
}

func TestOffloadThatASocketsLastOwnerLeftOnCutsNoDatagram(t *testing.T) {
	from, to := openUDP(t, "udp4", "127.0.0.1:0"), openUDP(t, "udp4", "127.0.0.1:0")
	setOption(t, from, unix.IPPROTO_UDP, unix.UDP_SEGMENT, 100)
	setOption(t, to, unix.IPPROTO_UDP, unix.UDP_GRO, 1)
	sender, receiver := Adopt(from, Options{}), Adopt(to, Options{})
	b, want := batchOf(addrOf(to), 1000, 1000, 1000, 1200)
	require.Zero(t, sender.Write(b))
	for len(want) > 0 {
		datagrams, _, err := receiver.Read()
		require.NoError(t, err)
		for _, d := range datagrams {
			require.Len(t, d.Data, len(want[0]))
			require.Equal(t, want[0], d.Data)
			want = want[1:]
		}
	}
}

func TestErrorReportsThatASocketsLastOwnerAskedForCostNoDatagram(t *testing.T) {
	for _, c := range []struct {
		network, address string
		level, option    int
	}{{"udp4", "127.0.0.1:0", unix.IPPROTO_IP, unix.IP_RECVERR}, {"udp6", "[::1]:0", unix.IPPROTO_IPV6, unix.IPV6_RECVERR}} {
		t.Run(c.network, func(t *testing.T) {
			conn, peer, deaf := openUDP(t, c.network, c.address), openUDP(t, c.network, c.address), openUDP(t, c.network, c.address)
			// A socket that is connected to itself holds its port, and the kernel refuses everyone else.
			withDescriptor(t, deaf, func(fd int) error {
				self, err := unix.Getsockname(fd)
				require.NoError(t, err)
				return unix.Connect(fd, self)
			})
			setOption(t, conn, c.level, c.option, 1)
			s := Adopt(conn, Options{})
			refused, _ := batchOf(addrOf(deaf), 10)
			assert.Zero(t, s.Write(refused))
			b, want := batchOf(addrOf(peer), 20)
			assert.Zero(t, s.Write(b))
			assert.Equal(t, want, drain(t, s, peer))
		})
	}
}

func TestACallersControlMessagesDoNotCrowdOutTheAddressDialled(t *testing.T) {
	conn, peer := openUDP(t, "udp", ":0"), openUDP(t, "udp4", "127.0.0.1:0")
	s := Adopt(conn, Options{Server: true})
	setOption(t, conn, unix.SOL_SOCKET, unix.SO_TIMESTAMPING, unix.SOF_TIMESTAMPING_RX_SOFTWARE|unix.SOF_TIMESTAMPING_SOFTWARE)
	_, err := peer.WriteTo([]byte{1}, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 2), Port: int(addrOf(s).Port())})
	require.NoError(t, err)
	got, _, err := s.Read()
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.2", got[0].Path.Local.String())
}

func TestANarrowPathDoesNotTurnOffloadOffForEveryone(t *testing.T) {
	conn, peer := openUDP(t, "udp6", "[::1]:0"), openUDP(t, "udp6", "[::1]:0")
	setOption(t, conn, unix.IPPROTO_IPV6, unix.IPV6_MTU, 1280)
	s := Adopt(conn, Options{}).(*batched)
	b, want := batchOf(addrOf(peer), 1400, 1400, 1400, 1200)
	assert.Equal(t, 3, s.Write(b), "none goes in fragments")
	assert.Equal(t, want[3:], drain(t, s, peer))
	assert.True(t, s.segment.Load())
}

func TestAskingForMoreThanTheLimitNeverShrinksABuffer(t *testing.T) {
	const huge, forbidden = 1 << 29, -1
	withDescriptor(t, openUDP(t, "udp4", "127.0.0.1:0"), func(fd int) error {
		size := func() int {
			n, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
			require.NoError(t, err)
			return n
		}
		require.NoError(t, unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, huge))
		limit := size()
		require.NoError(t, unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 4096))
		growBuffer(fd, unix.SO_RCVBUF, forbidden, huge)
		assert.Equal(t, limit, size())

		if unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, limit) == nil { // it takes CAP_NET_ADMIN
			growBuffer(fd, unix.SO_RCVBUF, forbidden, huge)
			assert.Equal(t, 2*limit, size())
		}
		return nil
	})
}

func TestAPortableSocketKeepsALargerBuffer(t *testing.T) {
	conn := openUDP(t, "udp4", "127.0.0.1:0")
	require.NoError(t, conn.SetReadBuffer(2*clientBuffer))
	before, _ := bufferSizes(conn)
	require.Positive(t, before)
	Portable(conn, Options{})
	after, _ := bufferSizes(conn)
	assert.Equal(t, before, after)
}
