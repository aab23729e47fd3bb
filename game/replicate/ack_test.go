package replicate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

func TestAReceiptForAnotherSenderAcknowledgesNothing(t *testing.T) {
	cfg := replicate.Config{Fields: healthOnly}
	old, p := newPair(t, cfg), newPair(t, cfg)
	for health := range uint64(5) {
		old.set(1, health)
		p.set(1, health)
		p.next() // which is lost
		tag := old.next().Tag
		require.Zero(t, tag>>48)
		p.sender.Ack(tag)
	}
	p.sync()
	assert.Equal(t, []uint64{4}, p.has(1))
}

func TestTheTagOfAnotherWorldsReplicaAcknowledgesNothing(t *testing.T) {
	cfg := replicate.Config{Fields: healthOnly}
	old, p := newPair(t, cfg), newPair(t, cfg)
	for health := range uint64(5) {
		old.set(1, 50+health)
		old.sync()
		p.set(1, health)
		p.next() // which is lost
		p.sender.Ack(old.replica.Tag())
	}
	p.sync()
	assert.Equal(t, []uint64{4}, p.has(1))
}

// slowAcks returns a function that syncs a tick, whose acks take some ticks.
func (p *pair) slowAcks(ticks uint64) (sync func() (bytes int)) {
	due := map[uint64][]uint64{}
	return func() (bytes int) {
		now := p.Commit()
		for _, tag := range due[now] {
			p.sender.Ack(tag)
		}
		for _, m := range p.encode() {
			p.decode(m)
			due[now+ticks] = append(due[now+ticks], m.Tag)
			bytes += len(m.Data)
		}
		return bytes
	}
}

func TestSpawnsAndUpdatesGoOnWhateverTheRoundTrip(t *testing.T) {
	const life = 10 // ticks, of an entity; one is born in each
	for _, roundTrip := range []uint64{7, 9, 66, 130, 600, 10_000} {
		t.Run(fmt.Sprint(roundTrip, " ticks"), func(t *testing.T) {
			p := newPair(t, replicate.Config{Fields: healthOnly, History: 8, MaxEntities: 2 * life})
			sync := p.slowAcks(roundTrip)
			for tick := range uint64(1000) {
				p.Clear()
				for id := tick; id < tick+life; id++ {
					p.set(id, tick%100)
				}
				sync()
				require.True(t, p.replica.Complete())
				require.Equal(t, life, p.replica.Len())
				for id := tick; id < tick+life; id++ {
					require.Equal(t, []uint64{tick % 100}, p.has(id))
				}
			}
		})
	}
}

func TestAWorldAtRestFallsSilentThoughAcksTakeLongerThanHistory(t *testing.T) {
	for _, roundTrip := range []uint64{66, 130, 600} {
		p := newPair(t, replicate.Config{Fields: healthOnly})
		for id := range uint64(50) {
			p.set(id, id)
		}
		sync := p.slowAcks(roundTrip)
		for range 2 * roundTrip {
			sync()
		}
		before := p.sender.Stats().FullStates
		sync()
		assert.Equal(t, before, p.sender.Stats().FullStates, "%d ticks", roundTrip)
	}
}
