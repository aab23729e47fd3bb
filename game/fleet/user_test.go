package fleet_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
)

func inRoom(id string, users ...string) fleet.Request { return fleet.Request{Room: id, Users: users} }

func reservedSeats(t *testing.T, a *fleet.Allocator) int {
	_, reserved := census(t, a)
	return reserved
}

func TestUsersWhoQueueInEveryPartyHoldOneSeatEach(t *testing.T) {
	const users = 7
	for _, atOnce := range []bool{false, true} {
		t.Run(fmt.Sprint("at once: ", atOnce), func(t *testing.T) {
			_, s, a := small(t)
			for range 12 {
				s.offer("battle", 2)
			}
			var all sync.WaitGroup
			for i := range users {
				for j := range i {
					all.Go(func() {
						_, err := a.Reserve(soon(t), battle(userName(i), userName(j)))
						assert.NoError(t, err)
					})
					if !atOnce {
						all.Wait()
					}
				}
			}
			all.Wait()
			eventually(t, "each user has one seat", func() bool { return reservedSeats(t, a) == users })
			reserve(t, a, battle("ada", "bob"))
		})
	}
}

func TestASeatInAnotherRoomOfTheKindCancelsTheEarlier(t *testing.T) {
	f, s, a := small(t)
	s.offer("battle", 1)
	s.offer("battle", 2)
	s.offer("chat", 1)
	alone := reserve(t, a, battle("ada"))
	chat := reserve(t, a, fleet.Request{Kind: "chat", Users: []string{"ada"}})
	requireNoRoom(t, a, battle("ada", "bob", "eve"))
	require.Equal(t, 2, reservedSeats(t, a), "a request that fails cancels nothing")

	together := reserve(t, newAllocator(t, f, time.Minute), battle("ada", "bob"))
	eventually(t, "the first seat is free", func() bool { return reservedSeats(t, a) == 3 })
	_, c := s.connect(alone)
	s.requireRefusal(c, "the reservation was cancelled")
	s.join(together)
	s.join(chat)
	assert.Equal(t, alone.Room, reserve(t, a, battle("eve")).Room)
}

func TestTheOldestOfAUsersReservationsGivesWayToAFifth(t *testing.T) {
	_, s, a := small(t)
	var seats []fleet.Seat
	for range 6 {
		seats = append(seats, reserve(t, a, inRoom(s.offer("", 1).ID(), "ada")))
	}
	assert.Equal(t, 4, reservedSeats(t, a))
	for _, seat := range seats[:2] {
		_, c := s.connect(seat)
		s.requireRefusal(c, "the reservation was cancelled")
	}
	s.join(seats[2])
}

func TestAUserWhoIsConnectedToTooManyRoomsIsRefusedByName(t *testing.T) {
	f, s, _ := small(t)
	a := must(f.NewAllocator(soon(t), fleet.AllocatorConfig{Signer: signer, MaxUserSeats: 2}))
	defer a.Close()
	first, second, third := s.offer("battle", 2).ID(), s.offer("battle", 2).ID(), s.offer("battle", 2).ID()
	c := s.join(reserve(t, a, inRoom(first, "ada")))
	s.join(reserve(t, a, inRoom(second, "ada")))

	_, err := a.Reserve(soon(t), inRoom(third, "bob", "ada"))
	require.ErrorIs(t, err, fleet.ErrTooManySeats)
	assert.ErrorContains(t, err, `"ada" has 2`)
	reserve(t, a, inRoom(second, "ada")) // a player may rejoin

	s.Leave(c)
	s.flush()
	assert.Equal(t, 1, reservedSeats(t, a), "the seat that was left, and none for the refused party")
	reserve(t, a, inRoom(third, "bob", "ada"))
}
