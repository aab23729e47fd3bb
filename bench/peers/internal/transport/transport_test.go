package transport

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

func TestEveryGameCarriesAnInputAndAState(t *testing.T) {
	h, err := hub.New()
	require.NoError(t, err)
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			h.Drain(hub.MaxDrain)
		}
	}()
	for name, game := range Games {
		if strings.HasPrefix(name, "enet") && !HaveENet {
			continue
		}
		t.Run(name, func(t *testing.T) {
			server, err := game.Listen(1)
			require.NoError(t, err)
			rooms := make(chan Room)
			go func() {
				room, err := server.Gather(1)
				assert.NoError(t, err)
				rooms <- room
			}()
			player, err := game.Join(h, server.Target())
			require.NoError(t, err)
			room := <-rooms

			player.Send(make([]byte, InputSize))
			assert.Equal(t, 1, room.Broadcast(make([]byte, StateSize)))
			room.Flush()
			var inputs, states Tally
			assert.Eventually(t, func() bool {
				room.Poll(&inputs)
				player.Poll(&states)
				return inputs == Tally{Messages: 1} && states == Tally{Messages: 1}
			}, time.Minute, time.Millisecond)
		})
	}
}
