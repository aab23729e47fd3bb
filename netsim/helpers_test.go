package netsim_test

import (
	"encoding/binary"
	"math"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/netsim"
)

const (
	ms   = time.Millisecond
	seed = 20260101
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t testing.TB, n *netsim.Network, address string) *netsim.Socket {
	t.Helper()
	s, err := n.Listen(address)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func addrOf(pc net.PacketConn) netip.AddrPort { return pc.LocalAddr().(*net.UDPAddr).AddrPort() }

func write(t testing.TB, from, to net.PacketConn, text string) {
	t.Helper()
	n, err := from.WriteTo([]byte(text), to.LocalAddr())
	require.NoError(t, err)
	require.Equal(t, len(text), n)
}

func read(t testing.TB, pc net.PacketConn) string {
	t.Helper()
	buf := make([]byte, 2000)
	n, _, err := pc.ReadFrom(buf)
	require.NoError(t, err)
	return string(buf[:n])
}

// waiting takes every datagram from a socket's receive buffer.
func waiting(s *netsim.Socket) (texts []string) {
	buf := make([]byte, 2000)
	for n, _, _, ok := s.Receive(buf); ok; n, _, _, ok = s.Receive(buf) {
		texts = append(texts, string(buf[:n]))
	}
	return texts
}

// A path is two sockets, with a link under test on the sender's way out.
type path struct {
	t        testing.TB
	net      *netsim.Network
	start    time.Time
	from, to *netsim.Socket
}

func newPath(t testing.TB, link netsim.Link) *path { return pathOn(t, netsim.New(seed), link) }

func pathOn(t testing.TB, n *netsim.Network, link netsim.Link) *path {
	t.Helper()
	p := &path{t: t, net: n, start: n.Now(), from: listen(t, n, "10.0.0.1:1"), to: listen(t, n, "10.0.0.2:2")}
	require.NoError(t, p.from.SetLinks(link, netsim.Link{}))
	return p
}

func (p *path) send(text string) { write(p.t, p.from, p.to, text) }

func (p *path) elapsed() time.Duration { return p.net.Now().Sub(p.start) }

// An arrival is a numbered packet as it was received.
type arrival struct {
	number    int
	at, delay time.Duration // since the run began, and since it was sent
}

// run sends count numbered packets of size bytes, one each gap, waits for the
// links to empty, and returns what arrived.
func (p *path) run(count, size int, gap time.Duration) []arrival {
	var got []arrival
	start, to := p.net.Now(), addrOf(p.to)
	out, in := make([]byte, size), make([]byte, size)
	p.to.OnStep(func() {
		for _, _, at, ok := p.to.Receive(in); ok; _, _, at, ok = p.to.Receive(in) {
			number := int(binary.BigEndian.Uint32(in))
			got = append(got, arrival{number, at.Sub(start), at.Sub(start) - time.Duration(number)*gap})
		}
	})
	for i := range count {
		binary.BigEndian.PutUint32(out, uint32(i))
		if _, err := p.from.WriteToUDPAddrPort(out, to); err != nil {
			p.t.Fatal(err)
		}
		p.net.Advance(gap)
	}
	p.net.Advance(10_000 * time.Hour)
	p.to.OnStep(nil)
	return got
}

func times(got []arrival) (at []time.Duration) {
	for _, a := range got {
		at = append(at, a.at)
	}
	return at
}

// overtaken counts the packets that arrived after a later one.
func overtaken(got []arrival) (count int) {
	newest := -1
	for _, a := range got {
		if a.number < newest {
			count++
		}
		newest = max(newest, a.number)
	}
	return count
}

// assertBinomial checks hits against trials of probability p, to four standard
// deviations.
func assertBinomial(t *testing.T, trials int, p float64, hits int) {
	t.Helper()
	n := float64(trials)
	assert.InDelta(t, n*p, hits, 4*math.Sqrt(n*p*(1-p)), "seed %d", seed)
}

func requireBalanced(t testing.TB, s netsim.LinkStats) {
	t.Helper()
	require.Equal(t, s.Sent+s.Duplicated, s.Delivered+s.Dropped(), "%+v", s)
}
