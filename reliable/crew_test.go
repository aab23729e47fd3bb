package reliable_test

import (
	"math/rand/v2"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/carrier"
)

// withCores sets GOMAXPROCS for the rest of a test.
func withCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// A scrambler is a carrier that any two datagrams backlog, and whose readers each take
// a few datagrams and then stall. So they come to a connection in any order.
type scrambler struct {
	carrier.Carrier
	queue chan carrier.Datagram

	mu     sync.Mutex
	random *rand.Rand
}

func newScrambler(pc net.PacketConn, opt carrier.Options) *scrambler {
	s := &scrambler{Carrier: carrier.Portable(pc, opt), queue: make(chan carrier.Datagram, 1<<16), random: rand.New(rand.NewPCG(1, 1))}
	go func() {
		defer close(s.queue)
		for {
			datagrams, _, err := s.Carrier.Read()
			if err != nil {
				return
			}
			d := datagrams[0]
			d.Data = append([]byte(nil), d.Data...)
			s.queue <- d
		}
	}()
	return s
}

func (s *scrambler) Read() ([]carrier.Datagram, bool, error) {
	d, ok := <-s.queue
	if !ok {
		return nil, false, net.ErrClosed
	}
	time.Sleep(ms) // for a backlog to gather
	return []carrier.Datagram{d}, false, nil
}

func (s *scrambler) Take() (datagrams []carrier.Datagram, more bool) {
	s.mu.Lock()
	for n := 1 + s.random.IntN(4); n > 0 && len(s.queue) > 0; n-- {
		datagrams = append(datagrams, <-s.queue)
	}
	stall := time.Duration(s.random.IntN(100)) * time.Microsecond
	s.mu.Unlock()
	time.Sleep(stall)
	return datagrams, len(s.queue) > 0
}

func (s *scrambler) Backlogged() bool { return len(s.queue) > 0 }
func (s *scrambler) Tap() carrier.Tap { return s }
func (*scrambler) Release()           {}

func TestManyReadersKeepEachConnectionsPacketsInOrder(t *testing.T) {
	const players, rounds, burst = 6, 40, 6
	withCores(t, 8)
	cfg := channels(reliable.UnreliableSequenced)
	inBubble(t, cfg, func(t *testing.T, b *bubble) {
		sock, err := b.Listen("127.0.0.1:4001")
		require.NoError(t, err)
		require.NoError(t, b.srv.AddCarrier(func(opt carrier.Options) (carrier.Carrier, error) { return newScrambler(sock, opt), nil }))
		listen := func() *netsim.Socket {
			sock, err := b.Listen("127.0.0.2:0")
			require.NoError(t, err)
			return sock
		}
		var clients []*reliable.Endpoint
		var ups, downs []*reliable.Conn
		for range players {
			cli := running(t)(reliable.NewClient(listen(), cfg))
			up, down := join(t, cli, b.srv, "127.0.0.1:4001")
			clients, ups, downs = append(clients, cli), append(ups, up), append(downs, down)
		}

		// A real gap must hold up nothing, so every other player loses a packet now and then.
		var dropNext atomic.Bool
		b.Filter(func(p netsim.Packet) bool { return len(p.Data) < 100 || !dropNext.Swap(false) })
		want := make([][]int, players)
		for round := range rounds {
			if round == rounds/2 {
				require.NoError(t, clients[0].Rebind(listen()))
			}
			for i, up := range ups {
				for n := round * burst; n < (round+1)*burst; n++ {
					if i%2 == 1 && n%17 == 3 {
						dropNext.Store(true)
					} else {
						want[i] = append(want[i], n)
					}
					require.NoError(t, up.Send(0, numbered(n, 100)))
					up.Flush()
				}
			}
			time.Sleep(100 * ms)
		}

		got := map[*reliable.Conn][]int{}
		for ev := range b.srv.Poll() {
			require.Equal(t, reliable.Message, ev.Kind)
			got[ev.Conn] = append(got[ev.Conn], numberOf(ev.Data))
		}
		for i, down := range downs {
			assert.Equal(t, want[i], got[down], "player %d", i)
			if i%2 == 0 {
				assert.Zero(t, ups[i].Stats().PacketsLost, "player %d", i)
			}
		}
		assert.Equal(t, clients[0].LocalAddr().String(), downs[0].RemoteAddr().String())
		assert.Greater(t, b.srv.Costs().HelpersStarted, uint64(rounds))
	})
}

func TestAdmitIsCalledOneAtATimeAndLimitsHoldOnManyCores(t *testing.T) {
	const seats, callers = 10, 40
	withCores(t, 8)
	var inside atomic.Int32
	cfg := patient
	cfg.MaxConns = seats
	cfg.Admit = func(reliable.Request) error {
		assert.EqualValues(t, 1, inside.Add(1))
		time.Sleep(ms)
		inside.Add(-1)
		return nil
	}
	srv := running(t)(reliable.Listen("127.0.0.1:0", cfg))
	var admitted atomic.Int32
	var dialling sync.WaitGroup
	for range callers {
		cli := running(t)(reliable.NewClient(openUDP(t, "udp", "127.0.0.1:0"), patient))
		dialling.Go(func() {
			_, err := cli.Dial(t.Context(), srv.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()})
			if err == nil {
				admitted.Add(1)
			} else {
				assert.ErrorIs(t, err, reliable.ErrServerFull)
			}
		})
	}
	dialling.Wait()
	assert.EqualValues(t, seats, admitted.Load())
}

func TestTimersThatFallDueTogetherAllFireOnManyCores(t *testing.T) {
	const groups = 5000
	withCores(t, 8)
	inBubble(t, reliable.Config{}, func(t *testing.T, b *bubble) {
		_, down := b.join()
		before := b.srv.Costs().TimersFired
		for i := range groups {
			// A group that has a message and no Flush sets its timer.
			require.NoError(t, down.MoveTo(b.srv.NewGroup()))
			if i == 0 {
				require.NoError(t, down.Send(0, numbered(1, 10)))
			}
		}
		time.Sleep(101 * ms)
		assert.GreaterOrEqual(t, b.srv.Costs().TimersFired-before, uint64(groups))
		assert.Equal(t, numbered(1, 10), nextEvent(t, b.cli, reliable.Message).Data)
	})
}

func TestASecondListenOnAPortIsRefused(t *testing.T) {
	first := running(t)(reliable.Listen("127.0.0.1:0", reliable.Config{}))
	_, err := reliable.Listen(first.LocalAddr().String(), reliable.Config{})
	var refusal *net.OpError
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "listen", refusal.Op)
}
