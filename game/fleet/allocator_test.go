package fleet_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/reliable"
)

// small returns a fleet with one server, which has no rooms yet, and one allocator.
func small(t *testing.T) (*fleet.Fleet, *gameServer, *fleet.Allocator) {
	t.Parallel()
	f := open(t, fleet.Config{})
	return f, newGameServer(t, f, 0), newAllocator(t, f, time.Minute)
}

func TestPartiesSitTogetherInTheFullestRoomThatFits(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 4)
	s.offer("battle", 4)
	s.offer("race", 8)

	first := reserve(t, a, battle("a", "b", "c")).Room
	second := reserve(t, a, battle("d", "e")).Room
	assert.NotEqual(t, first, second)
	requireNoRoom(t, a, battle("f", "g", "h")) // three seats are free, but not together
	assert.Equal(t, first, reserve(t, a, battle("f")).Room)
	assert.Equal(t, second, reserve(t, a, battle("g", "h")).Room)
	requireNoRoom(t, a, battle("i"))
	_, reserved := census(t, a)
	assert.Equal(t, 8, reserved)
}

func TestRivalAllocatorsFillEverySeatAndNoMore(t *testing.T) {
	f, s, a := small(t)
	for range 5 {
		s.offer("battle", 30)
	}
	allocators := []*fleet.Allocator{a, newAllocator(t, f, time.Minute), newAllocator(t, f, time.Minute)}
	var seated atomic.Int64
	var all sync.WaitGroup
	for i := range 160 {
		all.Go(func() {
			if _, err := allocators[i%3].Reserve(soon(t), battle(userName(i))); err == nil {
				seated.Add(1)
			} else {
				assert.ErrorIs(t, err, fleet.ErrNoRoom)
			}
		})
	}
	all.Wait()
	_, reserved := census(t, a)
	assert.Equal(t, 150, reserved)
	assert.EqualValues(t, 150, seated.Load())
}

func TestRepeatsThroughAnyAllocatorTakeNoMoreSeats(t *testing.T) {
	f, s, a := small(t)
	for range 10 {
		s.offer("battle", 4) // just enough, so that a second seat would cost someone theirs
	}
	allocators := []*fleet.Allocator{a, newAllocator(t, f, time.Minute), newAllocator(t, f, time.Minute)}
	var rooms [20][3]string
	var all sync.WaitGroup
	for party := range rooms {
		for i, a := range allocators {
			all.Go(func() {
				users := []string{userName(2*party + i%2), userName(2*party + 1 - i%2)}
				if seats, err := a.Reserve(soon(t), battle(users...)); assert.NoError(t, err) {
					rooms[party][i] = seats[0].Room
				}
			})
		}
	}
	all.Wait()
	for party, got := range rooms {
		again := reserve(t, a, battle(userName(2*party), userName(2*party+1))).Room
		assert.Equal(t, [3]string{again, again, again}, got)
	}
}

func TestARepeatFindsItsSeatInAMatchThatHasBegun(t *testing.T) {
	_, s, a := small(t)
	begun := s.offer("battle", 4)
	seat := reserve(t, a, battle("ada"))
	begun.SetListed(false)
	following := s.offer("battle", 4)

	assert.Equal(t, seat, reserve(t, a, battle("ada")))
	assert.Equal(t, following.ID(), reserve(t, a, battle("bob")).Room)

	c := s.join(seat)
	s.flush()
	s.Leave(c)
	s.flush()
	assert.Equal(t, following.ID(), reserve(t, a, battle("ada")).Room, "one who has played wants another match")
}

func TestPrivateAndUnlistedRoomsAreFoundOnlyByID(t *testing.T) {
	_, s, a := small(t)
	private, unlisted := s.offer("", 1), s.offer("battle", 2)
	unlisted.SetListed(false)
	s.flush()

	requireNoRoom(t, a, battle("ada"))
	for _, r := range []*fleet.Room{private, unlisted} {
		assert.Equal(t, r.ID(), reserve(t, a, fleet.Request{Room: r.ID(), Users: []string{"ada"}}).Room)
	}
	for _, id := range []string{private.ID(), "nowhere", ">", s.ID() + ".*"} {
		requireNoRoom(t, a, fleet.Request{Room: id, Users: []string{"bob"}})
	}
	unlisted.SetListed(true)
	s.flush()
	reserve(t, a, battle("bob"))
}

func TestASeatThatIsNeverTakenExpiresAndATakenOneDoesNot(t *testing.T) {
	t.Parallel()
	const lease = time.Second
	f := open(t, fleet.Config{})
	s, a := newGameServer(t, f, lease), newAllocator(t, f, 2*time.Second)
	s.offer("battle", 2)
	var absent []fleet.Seat
	eventually(t, "a party is seated", func() bool {
		absent, _ = a.Reserve(soon(t), battle("here", "absent"))
		return absent != nil
	})
	c := s.join(absent[0])

	tryUntilSeated := func(user string) {
		eventually(t, user+" is seated", func() bool {
			seats, err := a.Reserve(soon(t), battle(user))
			if err == nil {
				s.Arrive(seats[0])
			}
			return err == nil
		})
	}
	tryUntilSeated("second")
	assert.False(t, time.Now().Before(absent[1].Expires.Add(lease)), "the seat was given away early")
	_, err := newClient(t).Dial(soon(t), absent[1].Address, absent[1].Options())
	require.ErrorIs(t, err, reliable.ErrTokenExpired)
	requireNoRoom(t, a, battle("third"))
	s.Leave(c)
	tryUntilSeated("third")
}

func TestPlayersAreHandedToARoomOnAnotherServer(t *testing.T) {
	f, old, a := small(t)
	old.offer("battle", 4)
	var clients []*reliable.Endpoint
	var conns []*reliable.Conn
	for _, user := range []string{"ada", "bob"} {
		client, c := old.connect(reserve(t, a, battle(user)))
		clients, conns = append(clients, client), append(conns, c)
	}
	req := fleet.Request{Kind: "battle", Avoid: old.ID(), Data: bytes.Repeat([]byte{7}, 320)}
	require.ErrorIs(t, a.HandOff(soon(t), req, 0, conns...), fleet.ErrNoRoom)

	other := newGameServer(t, f, 0)
	there := other.offer("battle", 4)
	require.NoError(t, a.HandOff(soon(t), req, 0, conns...))
	for i, client := range clients {
		var seat fleet.Seat
		require.NoError(t, json.Unmarshal(next(t, client, reliable.Message).Data, &seat))
		assert.Equal(t, there.ID(), seat.Room)
		token := other.join(seat).Token()
		assert.Equal(t, conns[i].Token().User, token.User)
		assert.Equal(t, req.Data, fleet.TokenData(token))
	}

	conns[0].Abort(0, "")
	err := a.HandOff(soon(t), req, 0, conns...)
	require.ErrorIs(t, err, reliable.ErrClosed)
	assert.ErrorContains(t, err, `"ada"`)
	next(t, clients[1], reliable.Message)
}

func TestBadRequestsAreRefusedByName(t *testing.T) {
	f, _, a := small(t)
	for want, req := range map[string]fleet.Request{
		"a Kind or a Room": {Users: []string{"a"}},
		"not both":         {Users: []string{"a"}, Kind: "k", Room: "r"},
		"0 Users":          battle(),
		"named twice":      battle("a", "b", "a"),
		"is empty":         battle(""),
		"not UTF-8":        battle("\xff"),
		"64 bytes":         battle(strings.Repeat("x", 65)),
		"321 bytes":        {Users: []string{"a"}, Kind: "k", Data: make([]byte, 321)},
	} {
		_, err := a.Reserve(soon(t), req)
		assert.ErrorContains(t, err, want)
	}
	_, err := f.NewAllocator(soon(t), fleet.AllocatorConfig{})
	assert.ErrorContains(t, err, "no Signer")
	_, err = f.NewAllocator(soon(t), fleet.AllocatorConfig{Signer: signer, Hold: 15})
	assert.ErrorContains(t, err, "Hold is 15ns")
	_, err = f.NewAllocator(soon(t), fleet.AllocatorConfig{Signer: signer, MaxUserSeats: -1})
	assert.ErrorContains(t, err, "MaxUserSeats is negative")
}

func TestTheLargestRoomHoldsTheMostAwkwardNames(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 2048)
	users := make([]string, 2048)
	for i := range users {
		users[i] = userName(i)[4:] + strings.Repeat("\x01", 60) // six bytes each in JSON
	}
	reserve(t, a, battle(users...))
}

func TestCallsAfterCloseFail(t *testing.T) {
	f, s, a := small(t)
	s.offer("battle", 1)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := a.Reserve(ended, battle("ada"))
	require.ErrorIs(t, err, context.Canceled)

	require.NoError(t, f.Close())
	_, err = a.Reserve(soon(t), battle("ada"))
	require.ErrorIs(t, err, fleet.ErrClosed)
	_, err = f.NewAllocator(soon(t), fleet.AllocatorConfig{Signer: signer})
	require.ErrorIs(t, err, fleet.ErrClosed)
	_, err = s.Offer(fleet.RoomConfig{Capacity: 1})
	require.ErrorIs(t, err, fleet.ErrClosed)
	require.ErrorIs(t, s.Flush(soon(t)), fleet.ErrClosed)
	require.ErrorIs(t, s.Drain(soon(t)), fleet.ErrClosed)
}
