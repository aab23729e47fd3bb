package replicate_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// Restarts come amid lessons, chains, parcels and lost messages.
func TestARestartedSenderServesANewReplica(t *testing.T) {
	for _, chain := range []bool{false, true} {
		random := rand.New(rand.NewPCG(1, 2))
		cfg := replicate.Config{Chain: chain, MaxMessage: 200, Fields: []replicate.Field{
			{Name: "x", Bits: 20},
			{Name: "text", List: &replicate.List{Max: 500, Fields: []replicate.Field{{Bits: 8}}}},
		}}
		world, err := replicate.NewWorld(cfg)
		require.NoError(t, err)
		codes := func(id, tick uint64) []uint64 {
			list := []uint64{tick * id, 400 * (id / 20)}
			for i := range list[1] {
				list = append(list, (i*i+tick/30)%256)
			}
			return list
		}
		sender := world.NewSender()
		var replica *replicate.Replica
		complete := 0
		for tick := uint64(1); tick <= 1000; tick++ {
			if replica == nil || random.IntN(15) == 0 {
				sender.Restart()
				replica, err = replicate.NewReplica(cfg)
				require.NoError(t, err)
			}
			for id := range uint64(21) {
				require.NoError(t, world.SetCodes(id, codes(id, tick)))
			}
			world.Commit()
			messages, err := sender.Encode(replicate.View{All: true}, replicate.Unlimited)
			require.NoError(t, err)
			for _, m := range messages {
				if random.IntN(30) > 0 {
					require.NoError(t, replica.Decode(m.Data))
					sender.Ack(m.Tag)
				}
			}
			for state := range replica.All() {
				require.Equal(t, codes(state.ID, state.Tick), state.Codes)
			}
			if replica.Complete() {
				require.Equal(t, 21, replica.Len())
				complete++
			}
		}
		require.Greater(t, complete, 500)
	}
}

func TestARestartKeepsTheModelAndAllocatesNothing(t *testing.T) {
	world, err := replicate.NewWorld(replicate.Config{Fields: []replicate.Field{{Name: "x", Bits: 32}}})
	require.NoError(t, err)
	sender := world.NewSender()
	codes := []uint64{0}
	run := func(ticks int) (lastSize int) {
		for range ticks {
			for id := range uint64(100) {
				codes[0] = world.Tick() * (1000 + id)
				_ = world.SetCodes(id, codes)
			}
			world.Commit()
			messages, _ := sender.Encode(replicate.View{All: true}, replicate.Unlimited)
			sender.Ack(messages[0].Tag)
			lastSize = len(messages[0].Data)
		}
		return lastSize
	}
	unlearned, learned := run(4), run(5000)
	require.Less(t, 4*learned, unlearned)
	sender.Restart()
	require.Equal(t, learned, run(4))
	require.Zero(t, testing.AllocsPerRun(20, func() {
		sender.Restart()
		run(4)
	}))
}
