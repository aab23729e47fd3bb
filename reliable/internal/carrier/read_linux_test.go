package carrier

import (
	"net"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// fromPeers returns n datagrams from the given number of peers in turn.
func fromPeers(n, peers int) []Datagram {
	datagrams := make([]Datagram, n)
	for i := range datagrams {
		datagrams[i].Path = wire.Path{Remote: netip.AddrPortFrom(netip.IPv6Loopback(), uint16(1+i%peers))}
	}
	return datagrams
}

// napShare plays a second of reads, one each step, and returns the share that left the reader napping.
func napShare(c *cadence, now *mono.Time, step time.Duration, read func() []Datagram) float64 {
	naps, steps := 0, int(time.Second/step)
	for range steps {
		*now = now.Add(step)
		if c.observe(*now, read(), true); c.napping {
			naps++
		}
	}
	return float64(naps) / float64(steps)
}

func TestOnlyABusyCrowdMakesTheReaderNap(t *testing.T) {
	var c cadence
	var now mono.Time
	assert.Zero(t, napShare(&c, &now, Nap, func() []Datagram { return fromPeers(64, 1) }), "one fast peer")
	assert.Zero(t, napShare(&c, &now, 2*Nap, func() []Datagram { return fromPeers(2, 2) }), "a slow crowd")
	assert.Greater(t, napShare(&c, &now, Nap, func() []Datagram { return fromPeers(10, 10) }), 0.99, "a busy crowd")
	assert.Zero(t, napShare(&c, &now, Nap, func() []Datagram { return nil }), "silence")
}

func TestACrowdThatSendsInBurstsCostsOneNapABurst(t *testing.T) {
	var c cadence
	var now mono.Time
	step := 0
	bursts := func() []Datagram { // each takes two steps of five
		step++
		if step%5 < 2 {
			return fromPeers(16, 16)
		}
		return nil
	}
	napShare(&c, &now, Nap+Nap/10, bursts)
	assert.InDelta(t, 1.0/5, napShare(&c, &now, Nap+Nap/10, bursts), 0.01)
	assert.Greater(t, napShare(&c, &now, Nap/2, func() []Datagram { return fromPeers(10, 10) }), 0.99, "then steadily")
}

func TestPeersThatWaitForAnswersAreSeldomKeptWaiting(t *testing.T) {
	var c cadence
	var now mono.Time
	assert.Less(t, napShare(&c, &now, Nap/10, func() []Datagram { return fromPeers(2, 2) }), 5/10_000.0)
}

func TestAKernelTimestampIsBelievedUnlessTheWallClockHasStepped(t *testing.T) {
	now := mono.Time(10 * time.Hour)
	emptyAt := now.Add(-time.Second)
	assert.Equal(t, now.Add(-time.Second/2), arrival(now, time.Second/2, emptyAt))
	assert.Equal(t, now, arrival(now, time.Hour, emptyAt))
	assert.Equal(t, now, arrival(now, -time.Hour, emptyAt))
}

func TestAReaderNapsUnderLoadAndThenBlocksUntilWoken(t *testing.T) {
	epoch := time.Now()
	s, err := Listen("127.0.0.1:0", Options{Epoch: epoch, Server: true})
	require.NoError(t, err)
	defer time.AfterFunc(hangLimit, func() { _ = s.Close() }).Stop()
	peers := []*net.UDPConn{openUDP(t, "udp4", "127.0.0.1:0"), openUDP(t, "udp4", "127.0.0.1:0")}
	send := func(i int) {
		_, err := peers[i%2].WriteTo([]byte{byte(i)}, s.LocalAddr())
		assert.NoError(t, err)
	}

	// A loaded machine may stretch a burst too thin to count, so there are many.
	napped := false
	for burst := 0; burst < 100 && !napped; burst++ {
		sentAt := mono.Time(time.Since(epoch))
		for i := range 100 {
			send(i)
		}
		for got, busy := 0, false; got < 100 || busy; napped = napped || busy {
			var datagrams []Datagram
			datagrams, busy, err = s.Read()
			require.NoError(t, err)
			for _, d := range datagrams {
				require.Equal(t, []byte{byte(got)}, d.Data)
				require.Equal(t, addrOf(peers[got%2]), d.Path.Remote)
				require.True(t, sentAt.Add(-time.Second) < d.At && d.At <= mono.Time(time.Since(epoch)))
				got++
			}
		}
	}
	require.True(t, napped)

	time.AfterFunc(20*Nap, func() { send(7) })
	datagrams, _, err := s.Read()
	require.NoError(t, err)
	assert.Len(t, datagrams, 1, "it did not come back empty-handed")
	time.AfterFunc(Nap, func() { _ = s.Close() })
	_, _, err = s.Read()
	assert.Error(t, err)
}

func TestAClosedSocketLeavesNoDescriptor(t *testing.T) {
	cycle := func() int {
		s, err := Listen("127.0.0.1:0", Options{})
		require.NoError(t, err)
		require.NoError(t, s.Close())
		open, err := os.ReadDir("/proc/self/fd")
		require.NoError(t, err)
		return len(open)
	}
	first := cycle()
	cycle()
	assert.LessOrEqual(t, cycle(), first)
}
