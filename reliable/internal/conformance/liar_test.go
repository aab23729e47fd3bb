package conformance

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

const (
	liarMessage  = 64 << 10
	liarWindow   = 256 << 10
	liarMessages = 256
	liarQueue    = 128 << 10
	liarTicks    = 600
	liarTick     = 20 * time.Millisecond
)

// A scene is a server whose game sends a liar all that it will take, and
// echoes an honest client's messages.
type scene struct {
	*client
	conn *reliable.Conn // the server's side of the liar
	rand *rand.Rand
	tick uint64
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only demotes pooled buffers
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// play runs the game for longer than the timeout, calling lie on each tick. It returns the liar's end, if any.
func play(t *testing.T, lie func(*scene)) (end error) {
	w := newWorld(t, func(cfg *reliable.Config) {
		for i := range cfg.Channels {
			c := &cfg.Channels[i]
			c.MaxMessage, c.Window, c.WindowMessages, c.SendQueue = liarMessage, liarWindow, liarMessages, liarQueue
		}
	})
	s := &scene{rand: rand.New(rand.NewPCG(1, 2))}
	s.client, s.conn = w.connect(clientParams().with(idChannels, records(1<<30, 1<<31-1, 1<<16)))
	honest, up := w.dialServer()
	before := liveHeap()

	for ; s.tick < liarTicks; s.tick++ {
		if end == nil {
			lie(s)
		}
		require.NoError(t, up.Send(ordered, fixed(s.tick, 8)))
		honest.Flush()
		w.Advance(liarTick / 2)
		for ev := range w.srv.Poll() {
			if ev.Kind == reliable.Closed {
				require.Same(t, s.conn, ev.Conn)
				end = ev.Err
			} else if ev.Kind == reliable.Message && ev.Conn != s.conn {
				require.NoError(t, ev.Conn.Send(ordered, ev.Data))
			}
		}
		for channel := range channelCount {
			_ = s.conn.SendTracked(channel, make([]byte, 1+s.rand.IntN(700)), s.tick) // a full queue is the bound at work
		}
		w.srv.Flush()
		w.Advance(liarTick / 2)

		echoes := poll(honest, reliable.Message)
		require.Len(t, echoes, 1, "the honest client's echo is late")
		require.Equal(t, fixed(s.tick, 8), echoes[0].Data)
		require.LessOrEqual(t, s.conn.Stats().Queued, channelCount*liarQueue)
	}

	s.fates, s.received = nil, nil
	// Buffers come in powers of two, so what is held can take twice its size.
	held := liveHeap() - before
	require.Less(t, held, int64(2*channelCount*(liarWindow+liarQueue)))
	runtime.KeepAlive(s)
	return end
}

// dialServer connects a real client.
func (w *world) dialServer() (*reliable.Endpoint, *reliable.Conn) {
	e, conn := w.dial(w.srv.LocalAddr())
	require.True(w.t, w.AdvanceUntil(time.Second, func() bool { return len(w.poll(reliable.Connected)) > 0 }))
	return e, conn
}

// ackWith acknowledges the server's newest packet, with any hold and runs.
func (s *scene) ackWith(hold byte, runs []byte, frames ...[]byte) {
	s.skim()
	s.write(s.seal(hasAck|wideAck|wide, fixed(s.largest, 4), []byte{hold}, runs, join(frames...)))
}

// ackAnd acknowledges the server's latest packets, and sends frames.
func (s *scene) ackAnd(frames ...[]byte) { s.ackWith(0, []byte{byte(min(s.largest, 63))}, frames...) }

func TestLiarStaysWithinItsBoundsAndHarmsNobody(t *testing.T) {
	// The last fragment of a message of this size has one byte.
	const size, last = liarMessage/fragmentSize*fragmentSize + 1, liarMessage / fragmentSize

	for name, tc := range map[string]struct {
		lie func(*scene)
		end error
	}{
		"never acks": {lie: func(s *scene) {
			s.skim()
			s.write(s.seal(askNow | wide))
		}},
		"acks only the newest packet": {lie: func(s *scene) { s.ackWith(0, []byte{1}) }},
		"invents holds and runs": {lie: func(s *scene) {
			runs := []byte{arrived | 1}
			for left := s.largest - 1; len(runs) < 47; {
				n := s.rand.Uint64N(min(left, 3) + 1)
				runs, left = append(runs, byte(1+s.rand.IntN(3))<<6|byte(n)), left-n
			}
			s.ackWith(byte(s.rand.Uint32()), append(runs, 0))
		}},
		"acks what was never sent": {end: reliable.ErrViolation, lie: func(s *scene) {
			s.largest += s.tick / 100 * 1000
			s.ackWith(0, []byte{1})
		}},
		"never finishes its fragments": {lie: func(s *scene) {
			id := s.tick % (liarWindow / size)
			s.ackAnd(
				reliablePiece(ordered, id, size, last), reliablePiece(unordered, id, size, last), reliablePiece(latest, s.tick, size, last),
				unreliablePiece(unreliable, 0, size, last), unreliablePiece(sequenced, 0, size, last))
		}},
		"starts more than its credit": {end: reliable.ErrViolation, lie: func(s *scene) {
			s.ackAnd(reliablePiece(unordered, s.tick, size, last))
		}},
		"withholds the first message": {end: reliable.ErrViolation, lie: func(s *scene) {
			s.ackAnd(reliableFrame(ordered, 1+s.tick, ""))
		}},
	} {
		t.Run(name, func(t *testing.T) { require.ErrorIs(t, play(t, tc.lie), tc.end) })
	}
}

func TestFloodingAGameThatDoesNotPollIsBounded(t *testing.T) {
	c, conn := newWorld(t).connect(clientParams())
	for range 1000 {
		c.send(unreliableFrame(unreliable, "x"), unreliableFrame(sequenced, string(pattern(0, 400))))
	}
	require.Equal(t, 2*windowMessages, conn.Stats().Unread)

	for id := range uint64(windowMessages) {
		require.Empty(t, only(closing, framesOf(c.send(reliableFrame(unordered, id, "x")))))
	}
	require.Len(t, only(closing, framesOf(c.send(reliableFrame(unordered, windowMessages, "x")))), 1)
}
