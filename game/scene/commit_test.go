package scene

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene/internal/yard"
)

// Replication keeps one more code for a kind that fields refer to, as they do to a Truck.
func TestAKindThatIsReferredToCanEndAtItsLastState(t *testing.T) {
	cfg, err := Config{}.withDefaults()
	require.NoError(t, err)
	s, err := newScene(yard.Schema, cfg)
	require.NoError(t, err)
	truck := yard.Truck{Pos: [2]float32{1, 2}}
	id := Spawn(s, truck)
	s.commit()
	s.Remove(id)
	s.endAtLastState(s.byID[id])
	require.Equal(t, truck.AppendCodes([]uint64{uint64(markOf(0, s.tick))}), s.world.AppendCodes(nil, id))
}
