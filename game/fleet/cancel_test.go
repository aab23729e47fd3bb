package fleet_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

func TestACancelledSeatIsFreeAtOnceAndItsTokensAreVoid(t *testing.T) {
	f, s, a := small(t)
	s.offer("battle", 1)
	seat := reserve(t, a, battle("ada"))
	later := reserve(t, newAllocator(t, f, 2*time.Minute), battle("ada"))
	for range 2 {
		require.NoError(t, newAllocator(t, f, 0).Cancel(soon(t), seat))
	}

	bob := reserve(t, a, battle("bob"))
	for _, void := range []fleet.Seat{seat, later} {
		_, c := s.connect(void)
		s.requireRefusal(c, "the reservation was cancelled")
	}
	s.join(bob)
}

func TestACancelledSeatCanBeReservedAgain(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 1)
	require.NoError(t, a.Cancel(soon(t), reserve(t, a, battle("ada"))))
	again := reserve(t, a, battle("ada"))
	requireNoRoom(t, a, battle("bob"))
	s.join(again)
}

func TestCancelLeavesAConnectedPlayerSeated(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 2)
	seats := must(a.Reserve(soon(t), battle("ada", "bob")))
	c := s.join(seats[0])

	err := a.Cancel(soon(t), seats...)
	require.ErrorIs(t, err, fleet.ErrSeatTaken)
	assert.ErrorContains(t, err, `"ada"`)
	require.NoError(t, c.Send(0, nil))
	players, reserved := census(t, a)
	assert.Equal(t, [2]int{1, 0}, [2]int{players, reserved})

	s.Leave(c)
	require.NoError(t, a.Cancel(soon(t), seats[0]))
	assert.Zero(t, reservedSeats(t, a))
}

func TestCancellingASeatThatIsGoneIsNoError(t *testing.T) {
	_, s, a := small(t)
	r := s.offer("battle", 1)
	seat := reserve(t, a, battle("ada"))
	r.Close()
	for _, seat.Room = range []string{r.ID(), s.ID() + ".*", s.ID() + ".99", "nowhere", ">"} {
		require.NoError(t, a.Cancel(soon(t), seat), seat.Room)
	}
	assert.ErrorContains(t, a.Cancel(soon(t), fleet.Seat{User: "ada"}), "lacks its User, Room or Expires")
}

func TestASeatIsKeptWhileItsServerCannotVoidTheToken(t *testing.T) {
	t.Run("a silent server", func(t *testing.T) {
		_, s, a := small(t)
		s.offer("battle", 1)
		seat := reserve(t, a, battle("ada"))
		require.NoError(t, s.Deafen())
		brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, a.Cancel(brief, seat), fleet.ErrUnavailable)
		requireNoRoom(t, a, battle("bob"))
	})
	t.Run("a server of the first release", func(t *testing.T) {
		a := newAllocator(t, openGolden(t), 0)
		seat := reserve(t, a, battle("eve"))
		before := reservedSeats(t, a)
		require.ErrorIs(t, a.Cancel(soon(t), seat), errors.ErrUnsupported)
		assert.Equal(t, before, reservedSeats(t, a))
	})
}
