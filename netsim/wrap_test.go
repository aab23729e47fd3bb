package netsim_test

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

func wrap(t *testing.T, pc net.PacketConn, out, in netsim.Link) *netsim.Wrapped {
	t.Helper()
	w := netsim.Wrap(pc, seed)
	t.Cleanup(func() { w.Close() })
	require.NoError(t, w.SetLinks(out, in))
	return w
}

func TestWrapImpairsALoopbackSocket(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			peer, err := net.ListenPacket("udp", address)
			if err != nil {
				t.Skipf("no such loopback here: %v", err)
			}
			defer peer.Close()
			pc, err := net.ListenPacket("udp", address)
			require.NoError(t, err)
			w := wrap(t, pc, netsim.Link{Delay: ms, MTU: 4}, netsim.Link{Duplicate: 1})
			giveUp := time.Now().Add(time.Minute)
			require.NoError(t, errors.Join(peer.SetDeadline(giveUp), w.SetDeadline(giveUp)))

			write(t, w, peer, "too large")
			write(t, w, peer, "ping")
			assert.Equal(t, "ping", read(t, peer))
			write(t, peer, w, "pong")
			assert.Equal(t, "pong", read(t, w))
			_, from, err := w.ReadFromUDPAddrPort(nil)
			require.NoError(t, err)
			assert.Equal(t, addrOf(peer), from)

			require.NoError(t, w.Close())
			assert.ErrorIs(t, w.Close(), net.ErrClosed)
		})
	}
}

func TestAWrappedSocketOffersNoVirtualClock(t *testing.T) {
	assert.NotImplements(t, (*interface{ Virtual() bool })(nil), new(netsim.Wrapped))
}

func TestWrapDelaysEachWayAndHasOutagesAndDeadlines(t *testing.T) {
	inBubble(t, netsim.Link{}, func(t *testing.T, p *path) {
		w := wrap(t, p.from, netsim.Link{Delay: 30 * ms}, netsim.Link{Delay: 5 * ms})
		write(t, w, p.to, "ping")
		assert.Equal(t, "ping", read(t, p.to))
		assert.Equal(t, 30*ms, p.elapsed())
		write(t, p.to, w, "pong")
		assert.Equal(t, "pong", read(t, w))
		assert.Equal(t, 35*ms, p.elapsed())

		w.Outage(time.Second)
		write(t, p.to, w, "lost")
		require.NoError(t, w.SetReadDeadline(p.start.Add(time.Minute)))
		assert.ErrorIs(t, <-readLater(w), os.ErrDeadlineExceeded)
		require.NoError(t, w.SetWriteDeadline(p.start))
		_, err := w.WriteTo(nil, p.to.LocalAddr())
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func TestWrappedCloseLingersForASecondAtMost(t *testing.T) {
	for delay, want := range map[time.Duration][]string{0: {"bye"}, 300 * ms: {"bye"}, time.Hour: nil} {
		inBubble(t, netsim.Link{}, func(t *testing.T, p *path) {
			w := wrap(t, p.from, netsim.Link{Delay: delay}, netsim.Link{})
			write(t, w, p.to, "bye")
			require.NoError(t, w.Close())
			assert.Equal(t, want, waiting(p.to))
			assert.InDelta(t, float64(min(delay, time.Second)), float64(p.elapsed()), float64(ms))
		})
	}
}

func TestClosingTheRealSocketClosesTheWrapper(t *testing.T) {
	inBubble(t, netsim.Link{}, func(t *testing.T, p *path) {
		result := readLater(netsim.Wrap(p.from, seed))
		require.NoError(t, p.from.Close())
		assert.ErrorIs(t, <-result, net.ErrClosed)
	})
}

// A faulty socket fails every write, and its first few reads.
type faulty struct {
	net.PacketConn
	badReads atomic.Int32
}

func (f *faulty) ReadFrom(buf []byte) (int, net.Addr, error) {
	if f.badReads.Add(-1) >= 0 {
		return 0, nil, os.ErrPermission
	}
	return f.PacketConn.ReadFrom(buf)
}

func (f *faulty) WriteTo([]byte, net.Addr) (int, error) { return 0, os.ErrPermission }

func TestWrapPassesOnReadErrorsWithoutSpinningAndCountsWriteErrors(t *testing.T) {
	inBubble(t, netsim.Link{}, func(t *testing.T, p *path) {
		f := &faulty{PacketConn: p.from}
		f.badReads.Store(2)
		w := wrap(t, f, netsim.Link{}, netsim.Link{})
		write(t, w, p.to, "unsent")
		write(t, p.to, w, "good")
		synctest.Wait()
		assert.EqualValues(t, 1, f.badReads.Load())
		out, _ := w.Stats()
		assert.Equal(t, netsim.LinkStats{Sent: 1, SentBytes: 6, Unreachable: 1}, out)

		assert.ErrorIs(t, <-readLater(w), os.ErrPermission)
		assert.ErrorIs(t, <-readLater(w), os.ErrPermission)
		assert.Equal(t, "good", read(t, w))
	})
}
