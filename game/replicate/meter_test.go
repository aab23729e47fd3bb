package replicate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// firstMessage returns a world of n entities, all in one message.
func firstMessage(t *testing.T, cfg replicate.Config, n uint64, codes ...uint64) []byte {
	world, err := replicate.NewWorld(cfg)
	require.NoError(t, err)
	for id := range n {
		require.NoError(t, world.SetCodes(id, codes))
	}
	world.Commit()
	sender := world.NewSender()
	sender.LiftMaxEntities()
	sender.SetMaxMessage(1 << 20)
	messages, err := sender.Encode(replicate.View{All: true}, replicate.Unlimited)
	require.NoError(t, err)
	require.Len(t, messages, 1)
	return messages[0].Data
}

func TestAMeterCountsEachFieldsBits(t *testing.T) {
	cfg := replicate.Config{Fields: []replicate.Field{
		{Name: "still", Bits: 8},
		{Name: "name", List: &replicate.List{Max: 9, Fields: []replicate.Field{{Bits: 8}}}},
		{Name: "x", Bits: 8},
	}}
	replica, err := replicate.NewReplica(cfg)
	require.NoError(t, err)
	meter := replica.Meter()
	require.NoError(t, replica.Decode(firstMessage(t, cfg, 3, 0, 2, 'h', 'i', 1)))

	// By the format, the list is one edit (3 bits), a gap (1), two items (3) and their bytes.
	// The number is the plain table's escape, and an index among 17 symbols.
	assert.Equal(t, []uint64{0, 3 * (3 + 1 + 3 + 16), 3 * (1 + 5)}, meter[0].Fields)
	assert.EqualValues(t, 3, meter[0].Records)
	assert.Greater(t, meter[0].Bits, uint64(3*(23+6)))
}

func TestMaxStateBytesBoundsALiftedView(t *testing.T) {
	cfg := replicate.Config{Fields: []replicate.Field{{Name: "x", Bits: 8}}, MaxEntities: 10}
	message := firstMessage(t, cfg, 1000, 7)

	cfg.MaxEntities = 1000
	for limit, want := range map[int]error{100_000: replicate.ErrTooLarge, 200_000: nil} {
		cfg.MaxStateBytes = limit
		replica, err := replicate.NewReplica(cfg)
		require.NoError(t, err)
		assert.ErrorIs(t, replica.Decode(message), want)
	}
}
