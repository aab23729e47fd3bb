package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A sender is a Ledger whose packets each carry one Ref, named for the packet.
// It guesses a round trip of 100 ms, and its peer holds acks for 60.
type sender struct {
	Ledger
	t     *testing.T
	peer  Window
	heard fates
}

type fates map[uint64]Fate

func newSender(t *testing.T) *sender {
	s := &sender{t: t, heard: fates{}}
	s.Init(s, 60*ms, 100*ms)
	return s
}

func (s *sender) Measured(mono.Time, uint64, *Packet, time.Duration) {}
func (s *sender) Settled(mono.Time, uint64, *Packet, Fate)           {}
func (s *sender) Carried(ref Ref, fate Fate)                         { s.heard[ref.ID] = fate }

func (s *sender) send(now mono.Time, count int, ask wire.Ask) {
	for range count {
		s.Sent(&Packet{SentAt: now, Size: 100, Ask: ask}, []Ref{{ID: s.Next()}})
	}
}

// ack has the peer take in some packets, and acknowledge all that it has.
func (s *sender) ack(now mono.Time, held time.Duration, numbers ...uint64) {
	for _, n := range numbers {
		s.peer.Add(n, false)
	}
	require.NoError(s.t, s.Ack(now, &wire.Ack{Largest: s.peer.Largest(), Hold: wire.NewHold(held), Runs: s.peer.appendRuns(nil, 1)}))
}

// expect checks what has been heard since it was last called.
func (s *sender) expect(want fates) {
	s.t.Helper()
	assert.Equal(s.t, want, s.heard)
	s.heard = fates{}
}

func TestPacketIsLostThreePacketsOrNineEighthsOfARoundTripLater(t *testing.T) {
	s := newSender(t)
	s.send(0, 4, wire.AskSoon)
	s.ack(at(100), 0, 4)
	s.expect(fates{1: Lost, 4: Acked})
	require.Equal(t, at(112.5), s.Deadline())
	s.Tick(at(112.4))
	s.expect(fates{})
	s.Tick(at(112.5))
	s.expect(fates{2: Lost, 3: Lost})

	all, _ := s.InFlight()
	assert.Zero(t, all)
	assert.Equal(t, uint64(3), s.LostPackets())
	assert.Equal(t, mono.Never, s.Deadline())
}

func TestReorderingIsWaitedOutOnceItHasBeenSeen(t *testing.T) {
	s := newSender(t)
	s.send(0, 4, wire.AskSoon)
	s.ack(at(100), 0, 2, 3, 4)
	s.ack(at(140), 40*ms, 1)
	s.expect(fates{1: Lost, 2: Acked, 3: Acked, 4: Acked})
	assert.Zero(t, s.LostPackets())

	s.send(at(1000), 4, wire.AskSoon)
	s.ack(at(1100), 0, 6, 7, 8)
	s.Tick(at(1139))
	s.ack(at(1140), 40*ms, 5)
	s.expect(fates{5: Acked, 6: Acked, 7: Acked, 8: Acked})
}

func TestDiscardedPacketsAreToldApart(t *testing.T) {
	s := newSender(t)
	s.send(0, 3, wire.AskSoon)
	s.peer.Add(2, true)
	s.ack(at(100), 0, 1, 3)
	s.expect(fates{1: Acked, 2: Discarded, 3: Acked})
	s.ack(at(101), ms)
	s.expect(fates{})
}

func TestRoundTripLeavesOutTheHold(t *testing.T) {
	s := newSender(t)
	s.send(0, 1, wire.AskSoon)
	s.ack(at(90), 50*ms, 1)
	assert.Equal(t, 40*ms, s.RTT.Smoothed)

	s.send(at(100), 2, wire.AskSoon)
	s.ack(at(110), 30*ms, 2)        // longer than the whole trip
	s.ack(at(2000), time.Second, 3) // too long to express
	assert.Equal(t, 40*ms, s.RTT.Smoothed)
}

func TestAckOfWhatWasNeverSentIsRefused(t *testing.T) {
	s := newSender(t)
	s.send(0, 2, wire.AskSoon)
	assert.Error(t, s.Ack(at(1), &wire.Ack{Largest: 3, Runs: []byte{1}}))
	assert.Error(t, s.Ack(at(1), &wire.Ack{Largest: 2, Runs: []byte{3}}))
	s.expect(fates{})
}

func TestProbesBackOffToACapAndThenThePacketsAreAbandoned(t *testing.T) {
	s := newSender(t)
	s.RTT.Guess(20 * ms) // overdue after 20 + 4*10
	s.send(0, 2, wire.AskNow)
	for _, due := range []float64{60, 60 + 120, 180 + 240, 420 + 400} {
		require.Equal(t, at(due), s.Deadline())
		assert.False(t, s.Tick(at(due)-1))
		assert.True(t, s.Tick(at(due)))
		s.expect(fates{1: Overdue})
	}
	require.Equal(t, at(1000), s.Deadline())
	assert.True(t, s.Tick(at(1000)))
	s.expect(fates{1: Abandoned, 2: Abandoned})
	assert.False(t, s.HasRefs())
}

func TestProbeWaitsForAHeldAckAndNeverForOneNotAskedFor(t *testing.T) {
	s := newSender(t)
	s.send(0, 1, wire.AskNone)
	assert.Equal(t, mono.Never, s.Deadline())
	s.send(at(10), 1, wire.AskSoon)
	assert.Equal(t, at(10+100+4*50+60), s.Deadline())
}

func TestAPeerThatNeverAcksFillsNoMemory(t *testing.T) {
	s := newSender(t)
	s.send(0, MaxPackets+2, wire.AskNone)
	s.expect(fates{1: Abandoned, 2: Abandoned})
	assert.Equal(t, MaxPackets, s.packets.Len())
	assert.Equal(t, MaxPackets, s.refs.Len())
}

func TestPatienceFollowsAPathThatHasSlowed(t *testing.T) {
	s := newSender(t)
	exchange := func(sentAt, rtt float64) (abandoned bool) {
		s.send(at(sentAt), 1, wire.AskNow)
		n := s.Next() - 1
		for s.Deadline() < at(sentAt+rtt) {
			s.Tick(s.Deadline())
		}
		s.ack(at(sentAt+rtt), 0, n)
		return s.heard[n] == Abandoned
	}
	require.False(t, exchange(0, 20))
	require.True(t, exchange(1000, 2000))
	require.False(t, exchange(4000, 900))
	assert.False(t, exchange(6000, 2000), "it waits longer than 1 s + 3 × (20 + 60) ms")
}

func TestAPacketThatSatOutAnOutageDoesNotRaisePatience(t *testing.T) {
	s := newSender(t)
	s.send(0, 1, wire.AskNow)
	s.ack(at(20), 0, 1)
	s.send(at(100), 1, wire.AskNow)
	s.Tick(at(1100))
	s.send(at(1100), 1, wire.AskNow)
	s.ack(at(2000), 0, 3)
	s.send(at(2000), 1, wire.AskNow)
	s.Tick(at(2000 + 1000 + 3*(20+60)))
	assert.Equal(t, Abandoned, s.heard[4])
}

func TestOnlyANewRoutesOwnPacketsMeasureIt(t *testing.T) {
	s := newSender(t)
	s.send(0, 2, wire.AskSoon)
	s.ack(at(20), 0, 1)
	s.NewRoute()
	s.send(at(100), 1, wire.AskSoon)
	s.ack(at(250), 0, 2)
	assert.Equal(t, 20*ms, s.RTT.Smoothed)
	s.ack(at(400), 0, 3)
	assert.Equal(t, 300*ms, s.RTT.Smoothed)
	assert.Equal(t, 150*ms, s.RTT.Variation)
}
