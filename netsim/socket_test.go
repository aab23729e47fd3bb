package netsim_test

import (
	"io"
	"net"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func TestListenNormalisesAddresses(t *testing.T) {
	n := netsim.New(seed)
	for address, want := range map[string]string{
		"10.0.0.1:5":          "10.0.0.1:5",
		"[2001:db8::1]:5":     "[2001:db8::1]:5",
		"[::ffff:10.0.0.2]:5": "10.0.0.2:5",
		":5":                  "127.0.0.1:5",
		"0.0.0.0:6":           "127.0.0.1:6",
		"[::]:5":              "[::1]:5",
	} {
		assert.Equal(t, want, addrOf(listen(t, n, address)).String())
	}
	for _, address := range []string{"", "10.0.0.1", "example.test:5", "10.0.0.1:65536"} {
		_, err := n.Listen(address)
		assert.ErrorContains(t, err, "write one like")
	}
}

func TestPacketsCrossAddressFamilies(t *testing.T) {
	n := netsim.New(seed)
	four, six := listen(t, n, "10.0.0.1:5"), listen(t, n, "[2001:db8::1]:5")
	write(t, four, six, "to six")
	assert.Equal(t, "to six", read(t, six))

	_, err := six.WriteToUDPAddrPort([]byte("mapped"), netip.MustParseAddrPort("[::ffff:10.0.0.1]:5"))
	require.NoError(t, err)
	size, from, err := four.ReadFromUDPAddrPort(make([]byte, 10))
	require.NoError(t, err)
	assert.Equal(t, 6, size)
	assert.Equal(t, addrOf(six), from)
}

func TestPortZeroPicksEachDynamicPortOnce(t *testing.T) {
	n := netsim.New(seed)
	ports := map[uint16]bool{addrOf(listen(t, n, "10.0.0.1:49153")).Port(): true}
	for range 16383 {
		s, err := n.Listen("10.0.0.1:0")
		require.NoError(t, err)
		ports[addrOf(s).Port()] = true
	}
	assert.Len(t, ports, 16384)
	_, err := n.Listen("10.0.0.1:0")
	assert.ErrorContains(t, err, "more IP addresses")
}

func TestCloseFreesTheAddressAndSentPacketsTravelOn(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: ms})
	_, err := p.net.Listen("10.0.0.1:1")
	assert.ErrorContains(t, err, "in use")
	p.send("goodbye")
	require.NoError(t, p.from.Err())
	require.NoError(t, p.from.Close())
	listen(t, p.net, "10.0.0.1:1")
	p.net.Advance(ms)
	assert.Equal(t, "goodbye", read(t, p.to))

	_, _, readErr := p.from.ReadFrom(nil)
	_, writeErr := p.from.WriteTo(nil, p.to.LocalAddr())
	for _, err := range []error{readErr, writeErr, p.from.Err(), p.from.Close(), p.from.Rebind(":0"), p.from.SetDeadline(time.Time{})} {
		assert.ErrorIs(t, err, net.ErrClosed)
	}
}

func TestVirtualReadsNeverBlockAndIgnoreDeadlines(t *testing.T) {
	p := newPath(t, netsim.Link{})
	_, _, err := p.to.ReadFrom(nil)
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	var netErr net.Error
	require.ErrorAs(t, err, &netErr)
	assert.True(t, netErr.Timeout())

	require.NoError(t, p.to.SetDeadline(p.start.Add(-time.Hour)))
	p.send("still read")
	assert.Equal(t, "still read", read(t, p.to))
}

func TestWritesCopyAndReadsTruncate(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: ms})
	buf := []byte("abcdef")
	_, err := p.from.WriteTo(buf, p.to.LocalAddr())
	require.NoError(t, err)
	clear(buf)
	p.net.Advance(time.Second)

	n, from, at, ok := p.to.Receive(buf[:3])
	require.True(t, ok)
	assert.Equal(t, "abc", string(buf[:n]))
	assert.Equal(t, addrOf(p.from), from)
	assert.Equal(t, p.start.Add(ms), at)
	assert.Empty(t, waiting(p.to))
}

func TestBadWritesAreExplained(t *testing.T) {
	p := newPath(t, netsim.Link{})
	assert.Len(t, p.run(1, 65507, 0), 1)
	_, err := p.from.WriteTo(make([]byte, 65508), p.to.LocalAddr())
	assert.ErrorContains(t, err, "limit of 65507")
	for _, to := range []net.Addr{nil, (*net.UDPAddr)(nil), &net.UDPAddr{Port: 2}, &net.UnixAddr{Name: "pipe"}} {
		_, err = p.from.WriteTo(nil, to)
		assert.ErrorContains(t, err, "address")
	}
}

func TestAFullReceiveBufferDropsTheNewest(t *testing.T) {
	p := newPath(t, netsim.Link{})
	assert.Error(t, p.to.SetReadBuffer(0))
	require.NoError(t, p.to.SetReadBuffer(2*(1+128)))
	for _, text := range []string{"a", "b", "c"} {
		p.send(text)
	}
	assert.Equal(t, []string{"a", "b"}, waiting(p.to))
	p.send("d")
	assert.Equal(t, []string{"d"}, waiting(p.to))
	_, in := p.to.Stats()
	assert.EqualValues(t, 1, in.BufferFull)
}

func TestRebindMovesTheSocket(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: ms})
	old := p.from.LocalAddr()
	p.send("before")
	assert.ErrorContains(t, p.from.Rebind("10.0.0.2:2"), "in use")
	require.NoError(t, p.from.Rebind("10.0.0.3:3"))
	p.send("after")
	p.net.Advance(ms)
	for _, want := range []string{"10.0.0.1:1", "10.0.0.3:3"} {
		_, from, _, _ := p.to.Receive(nil)
		assert.Equal(t, want, from.String())
	}

	_, err := p.to.WriteTo([]byte("to the old address"), old)
	require.NoError(t, err)
	write(t, p.to, p.from, "to the new address")
	assert.Equal(t, []string{"to the new address"}, waiting(p.from))
	out, _ := p.to.Stats()
	assert.EqualValues(t, 1, out.Unreachable)
}

func TestAnOutageDropsBothWaysUntilItEnds(t *testing.T) {
	p := newPath(t, netsim.Link{Delay: 10 * ms})
	p.send("in flight")
	p.from.Outage(time.Second)
	p.net.Advance(time.Second - 1)
	p.send("out")
	write(t, p.to, p.from, "in")
	p.net.Advance(1)
	p.send("healed")
	write(t, p.to, p.from, "healed")
	p.net.Advance(time.Second)

	assert.Equal(t, []string{"healed"}, waiting(p.to))
	assert.Equal(t, []string{"healed"}, waiting(p.from))
	out, in := p.from.Stats()
	assert.EqualValues(t, 2, out.Outage)
	assert.EqualValues(t, 1, in.Outage)
}

func TestAFilterSeesDropsChangesAndInjects(t *testing.T) {
	p := newPath(t, netsim.Link{MTU: 6})
	other := listen(t, p.net, "10.0.0.3:3")
	var seen []string
	p.net.Filter(func(netsim.Packet) bool { return false })
	p.net.Filter(func(pkt netsim.Packet) bool {
		assert.Equal(t, addrOf(p.to), pkt.To)
		seen = append(seen, pkt.From.String()+" "+string(pkt.Data))
		if string(pkt.Data) == "copy" {
			write(t, other, p.to, "forged")
			pkt.Data[0] = 'C'
		}
		return string(pkt.Data) != "drop"
	})
	for _, text := range []string{"drop", "too large", "copy"} {
		p.send(text)
	}
	p.net.Filter(nil)
	p.send("drop")

	assert.Equal(t, []string{"10.0.0.1:1 drop", "10.0.0.1:1 too large", "10.0.0.1:1 copy", "10.0.0.3:3 forged"}, seen)
	assert.Equal(t, []string{"forged", "Copy", "drop"}, waiting(p.to))
	out, _ := p.from.Stats()
	assert.EqualValues(t, 1, out.Filtered)
	requireBalanced(t, out)
}

func TestRandRepeatsBySeedButNotAcrossSocketsOrRestarts(t *testing.T) {
	draws := func(seed uint64) (keys [3][16]byte) {
		n := netsim.New(seed)
		for i, address := range []string{":1", ":2", ":1"} {
			s := listen(t, n, address)
			_, err := io.ReadFull(s.Rand(), keys[i][:])
			require.NoError(t, err)
			require.NoError(t, s.Close())
		}
		return keys
	}
	keys := draws(1)
	assert.Equal(t, keys, draws(1))
	assert.NotEqual(t, keys[0], draws(2)[0])
	assert.NotEqual(t, keys[0], keys[1])
	assert.NotEqual(t, keys[0], keys[2])
}
