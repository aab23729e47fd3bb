package reliable_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const mib = 1 << 20

// A packedServer has clients that misbehave, and one player who trades small messages.
type packedServer struct {
	*pair
	others         []*pair
	sent, received int   // the player's messages, both ways
	peak           int64 // of EndpointStats.Memory
	closed         []reliable.Event
}

func newPackedServer(t *testing.T, cfg reliable.Config, others int, link netsim.Link) *packedServer {
	s := &packedServer{pair: newPair(t, 1, cfg, rtt40)}
	for range others {
		o := &pair{world: s.world, srv: s.srv, cli: s.client(reliable.Config{Channels: cfg.Channels}, link)}
		o.up, o.down = s.connect(o.cli, o.srv)
		s.others = append(s.others, o)
	}
	s.Every(50*ms, func() {
		s.received += len(s.srv.take(reliable.Message)) + len(s.cli.take(reliable.Message))
		s.closed = append(s.closed, s.srv.take(reliable.Closed)...)
		s.say(s.up, 0, make([]byte, 2000))
		s.say(s.down, 0, make([]byte, 2000))
		s.sent += 2
		s.srv.Flush()
		s.peak = max(s.peak, s.srv.Stats().Memory)
	})
	return s
}

func (s *packedServer) assertThePlayerIsUnharmed() {
	assert.InDelta(s.t, s.sent, s.received, 2)
	for _, ev := range s.closed {
		assert.NotSame(s.t, s.down, ev.Conn)
	}
}

// stalledRoom moves the other clients to a group that nobody polls.
func (s *packedServer) stalledRoom() *reliable.Group {
	room := s.srv.NewGroup()
	for _, o := range s.others {
		require.NoError(s.t, o.down.MoveTo(room))
	}
	return room
}

func TestClientsThatNeverPollAreSlowedAndThenClosedByName(t *testing.T) {
	long(t)
	const limit = 32 * mib
	cfg := channels(reliable.ReliableOrdered)
	cfg.MaxMemory = limit
	cfg.Channels[0].MaxInbound = 64 << 10
	for _, size := range []int{1, 8200, 60_000} {
		base := liveHeap()
		s := newPackedServer(t, cfg, 64, netsim.Link{Delay: 10 * ms, Rate: 5e6}) // so that the heap holds few packets
		var refusal error
		s.Every(100*ms, func() {
			for _, o := range s.others {
				for range min(1+50_000/size, 200) {
					if err := o.down.Send(0, make([]byte, size)); err != nil && refusal == nil {
						refusal = err
					}
				}
			}
		})
		s.Advance(15 * time.Second)
		require.ErrorIs(t, refusal, reliable.ErrQueueFull)
		assert.ErrorContains(t, refusal, "MaxMemory")
		require.NotEmpty(t, s.closed)
		assert.ErrorIs(t, s.closed[0].Err, reliable.ErrMemory)
		assert.EqualValues(t, len(s.closed), s.srv.Stats().ClosedMemory)
		assert.LessOrEqual(t, s.peak, int64(limit))
		s.assertThePlayerIsUnharmed()

		told := 0
		for _, o := range s.others {
			o.cli.sock.Outage(time.Hour)
			for _, ev := range o.cli.take(reliable.Closed) {
				assert.ErrorIs(t, ev.Err, reliable.ErrMemory)
				told++
			}
			o.cli.events = nil
		}
		assert.Equal(t, len(s.closed), told)
		for _, o := range s.others {
			require.NoError(t, o.cli.Close())
			o.cli, o.up = nil, nil
		}
		assert.Less(t, liveHeap()-base, int64(limit), "the heap agrees, with messages of %d bytes", size)
		runtime.KeepAlive(s)
	}
}

func TestTheDefaultBudgetHoldsABroadcastToTwoHundredClientsThatNeverPoll(t *testing.T) {
	long(t)
	s := newPackedServer(t, reliable.Config{}, 200, netsim.Link{Delay: 10 * ms, Rate: 100e3})
	message := make([]byte, mib)
	for range 4 { // 800 MiB, if all were taken
		for _, o := range s.others {
			_ = o.down.Send(0, message)
		}
	}
	s.Advance(time.Second)
	assert.Greater(t, s.peak, int64(256*mib))
	assert.LessOrEqual(t, s.peak, int64(512*mib))
	s.assertThePlayerIsUnharmed()
}

func TestDownloadsThatDrainAreSlowedAndNeverClosed(t *testing.T) {
	long(t)
	s := newPackedServer(t, reliable.Config{MaxMemory: 8 * mib}, 40, netsim.Link{Delay: 20 * ms, Rate: 500e3})
	got := 0
	s.Every(100*ms, func() {
		for _, o := range s.others {
			got += len(o.cli.take(reliable.Message))
			for o.down.Send(0, make([]byte, 16<<10)) == nil {
				continue
			}
		}
	})
	s.Advance(25 * time.Second)
	assert.Positive(t, s.srv.Stats().SlowedMemory)
	assert.Empty(t, s.closed)
	assert.Greater(t, got*16<<10, 40*25*500_000/8/2, "half of what the links carry")
	assert.LessOrEqual(t, s.peak, int64(8*mib))
	s.assertThePlayerIsUnharmed()
}

func TestUploadsToAStalledRoomWaitAndLoseNothing(t *testing.T) {
	long(t)
	const each, size = 60, 30_000
	s := newPackedServer(t, reliable.Config{MaxMemory: 8 * mib}, 16, rtt40)
	room := s.stalledRoom()
	for _, o := range s.others {
		for i := range each {
			s.say(o.up, 0, numbered(i, size))
		}
	}
	s.Advance(25 * time.Second)
	assert.LessOrEqual(t, s.peak, int64(8*mib), "of 28 MB that the windows would take")

	next := map[*reliable.Conn]int{}
	s.Every(50*ms, func() {
		for ev := range room.Poll() {
			require.NoError(t, ev.Err)
			if ev.Kind == reliable.Message {
				require.Equal(t, numbered(next[ev.Conn], size), ev.Data)
				next[ev.Conn]++
			}
		}
	})
	s.Advance(25 * time.Second)
	for _, o := range s.others {
		assert.Equal(t, each, next[o.down])
	}
	s.assertThePlayerIsUnharmed()
}

func TestAnUnfinishedMessageTakesMemoryInProportionToWhatHasArrived(t *testing.T) {
	t.Parallel()
	for _, arrived := range []int{2_000, 81_000, 300_000} {
		p := newPair(t, 1, reliable.Config{}, netsim.Link{Delay: 10 * ms, Rate: 10e6})
		before := p.srv.Stats().Memory
		p.say(p.up, 0, make([]byte, mib))
		require.True(t, p.AdvanceUntil(time.Minute, func() bool {
			done, _ := p.down.Receiving(0)
			return done >= arrived
		}))
		assert.Less(t, p.srv.Stats().Memory-before, int64(4*arrived+8000))
	}
}

func TestUnreadMessagesCountUntilTheGameTakesThemOrLetsGo(t *testing.T) {
	s := newPackedServer(t, reliable.Config{}, 2, rtt40)
	rooms := []*reliable.Group{s.srv.NewGroup(), s.srv.NewGroup()}
	for i, o := range s.others {
		require.NoError(t, o.down.MoveTo(rooms[i]))
		s.say(o.up, 0, make([]byte, mib))
		o.up.Close(0, "")
	}
	s.others = nil
	s.Advance(30 * time.Second)
	require.Equal(t, 1, s.srv.Stats().Conns)
	assert.InDelta(t, 2*mib, s.srv.Stats().Memory, mib/8)
	assert.Len(t, eventsOf(rooms[0]), 3)
	assert.InDelta(t, mib, s.srv.Stats().Memory, mib/8)
	clear(rooms)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return s.srv.Stats().Memory < mib/8
	}, time.Minute, ms)
}

func TestABudgetTooSmallForTheLargestMessageIsRefused(t *testing.T) {
	t.Parallel()
	_, err := reliable.NewServer(newWorld(t, 1).socket(), reliable.Config{MaxMemory: 3 * mib})
	assert.ErrorContains(t, err, "MaxMemory is 3145728, and must be at least four times the largest message")
	small := []reliable.Channel{{Mode: reliable.Unreliable, MaxMessage: 5000}}
	_, err = reliable.NewServer(newWorld(t, 1).socket(), reliable.Config{MaxMemory: 20_000, Channels: small})
	assert.ErrorContains(t, err, "MaxMemory is 20000, and must be at least 65536")
}

func TestUnfinishedUnreliableMessagesDoNotSlowAConnectionForGood(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"server", "client"} {
		cfg := channels(reliable.Unreliable)
		cfg.MaxMemory = 256 << 10
		p := newPair(t, 1, cfg, rtt40)
		packets := 0
		p.Filter(func(netsim.Packet) bool {
			packets++
			return packets%10 != 0
		})
		p.say(p.up, 0, make([]byte, 60_000))
		p.Advance(5 * time.Second)
		p.Filter(nil)
		require.Empty(t, p.srv.take(reliable.Message))

		if first == "server" {
			p.say(p.down, 0, []byte("state"))
			assert.Equal(t, "state", string(p.await(p.cli, reliable.Message).Data))
		}
		p.say(p.up, 0, []byte("input"))
		assert.Equal(t, "input", string(p.await(p.srv, reliable.Message).Data))
	}
}

func TestTheRecordsOfAPastDownloadDoNotSlowAConnectionForGood(t *testing.T) {
	t.Parallel()
	const chunks, size = 150, 100_000
	cfg := channels(reliable.ReliableOrdered)
	cfg.Channels[0].MaxMessage = size
	cfg.Channels[0].Window = chunks * size
	cfg.Channels[0].SendQueue = 2 * chunks * size
	w := newWorld(t, 1)
	p := &pair{world: w, cli: w.client(cfg, netsim.Link{Delay: 100 * ms})}
	cfg.MaxMemory = mib / 2
	p.srv = w.server(cfg)
	p.up, p.down = w.connect(p.cli, p.srv)
	chunk := make([]byte, size)
	for range chunks {
		_, err := p.down.SendShared(0, chunk, 0)
		require.NoError(t, err)
	}
	p.Advance(10 * time.Second)
	require.Len(t, p.cli.take(reliable.Message), chunks)
	require.Len(t, p.srv.take(reliable.Delivered), chunks)

	p.say(p.down, 0, []byte("state"))
	assert.Equal(t, "state", string(p.await(p.cli, reliable.Message).Data))
}

func TestUploadsOneAfterAnotherToAStalledRoomStopOnceTheBudgetIsFull(t *testing.T) {
	t.Parallel()
	const limit, size = mib, mib / 4
	cfg := channels(reliable.ReliableOrdered)
	cfg.MaxMemory = limit
	cfg.Channels[0].MaxMessage = size
	s := newPackedServer(t, cfg, 12, rtt40)
	s.stalledRoom()
	for _, o := range s.others {
		s.say(o.up, 0, make([]byte, size))
		s.Advance(time.Second)
	}
	assert.LessOrEqual(t, s.peak, int64(limit+size+limit/2), "the upload that filled it, and what small holders may always have")
	s.assertThePlayerIsUnharmed()
}
