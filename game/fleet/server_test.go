package fleet_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/reliable"
)

func (s *gameServer) requireRefusal(c *reliable.Conn, reason string) {
	s.t.Helper()
	_, err := s.Join(c)
	require.Equal(s.t, &reliable.CloseError{Reason: reason}, err)
}

func TestATokenAdmitsOnlyToItsRoom(t *testing.T) {
	f, s, a := small(t)
	s.offer("battle", 2)
	mine := s.offer("race", 2)
	seat := reserve(t, a, fleet.Request{Kind: "race", Users: []string{"ada"}})

	other := newGameServer(t, f, 0)
	_, err := newClient(t).Dial(soon(t), other.endpoint.LocalAddr().String(),
		reliable.ConnectOptions{ServerKey: other.endpoint.PublicKey(), Token: seat.Token})
	require.ErrorIs(t, err, reliable.ErrTokenServer)

	c := s.join(seat)
	again, err := s.Join(c)
	require.NoError(t, err)
	assert.Same(t, mine, again)

	mine.Close()
	s.offer("race", 2)
	s.requireRefusal(c, "the room has closed")

	for _, data := range [][]byte{nil, {1}, {1, 200, 'x'}, {2, 1, 'x'}} {
		seat.Token, err = signer.Issue(reliable.Token{User: "bob", Server: seat.Key, Expires: seat.Expires, Data: data})
		require.NoError(t, err)
		_, c = s.connect(seat)
		s.requireRefusal(c, "no seat was reserved")
		assert.Nil(t, fleet.TokenData(c.Token()))
	}
}

func TestTwoTokensForOneSeatAdmitOnePlayer(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 1)
	first := s.join(reserve(t, a, battle("ada")))
	s.join(reserve(t, a, fleet.Request{Kind: "battle", Users: []string{"ada"}, Data: []byte("another token")}))

	require.ErrorIs(t, first.Send(0, nil), reliable.ErrClosed)
	s.Leave(first)
	s.flush()
	players, reserved := census(t, a)
	assert.Equal(t, [2]int{1, 0}, [2]int{players, reserved})
}

func TestAServerRefusesOneTooManyWhoeverSignedTheToken(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 1)
	seat := reserve(t, a, battle("ada"))
	token := *s.join(seat).Token()
	token.User = "bob"
	seat.Token = must(signer.Issue(token))
	_, c := s.connect(seat)
	s.requireRefusal(c, "the room is full")
}

func TestDrainingLetsAMatchEndAndTakesNobodyNew(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	s, a := newGameServer(t, f, 0), newAllocator(t, f, 3*time.Second)
	r := s.offer("battle", 4)
	playing, late := s.join(reserve(t, a, battle("ada"))), reserve(t, a, battle("bob"))

	drainFor := func(d time.Duration) error {
		ctx, cancel := context.WithTimeout(t.Context(), d)
		defer cancel()
		return s.Drain(ctx)
	}
	require.ErrorIs(t, drainFor(time.Millisecond), context.DeadlineExceeded)
	arrived := s.join(late)
	s.flush()
	assert.True(t, servers(t, a)[0].Draining)
	requireNoRoom(t, a, battle("eve"))
	requireNoRoom(t, a, fleet.Request{Room: r.ID(), Users: []string{"eve"}})
	_, err := s.Offer(fleet.RoomConfig{Capacity: 1})
	require.ErrorIs(t, err, fleet.ErrDraining)

	s.Leave(arrived)
	require.ErrorIs(t, drainFor(time.Until(late.Expires)+200*time.Millisecond), context.DeadlineExceeded)
	require.NoError(t, playing.Send(0, nil), "the match goes on")
	s.Leave(playing)
	require.NoError(t, drainFor(patience))

	require.NoError(t, s.Close())
	assert.Empty(t, servers(t, a))
}

func TestDrainingWaitsForThoseOnTheirWay(t *testing.T) {
	t.Parallel()
	f := open(t, fleet.Config{})
	s := newGameServer(t, f, 0)
	s.offer("battle", 4)
	seat := reserve(t, newAllocator(t, f, time.Second), battle("ada"))
	require.NoError(t, s.Drain(soon(t)))
	assert.False(t, time.Now().Before(seat.Expires))
}

func TestAnOfferEndsWithItsRoom(t *testing.T) {
	_, s, a := small(t)
	host := must(room.NewHost(s.endpoint, room.HostConfig{Place: func(*reliable.Conn) error { return nil }}))
	ended := make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- host.Run(ctx) }()
	defer func() {
		stop()
		<-ended
	}()
	running := must(host.Open(room.Config{Period: time.Second / 20, New: func(r *room.Room) room.Game { return &match{room: r} }}))
	must(s.Offer(fleet.RoomConfig{Kind: "battle", Capacity: 2, UserData: running}))
	s.flush()
	reserve(t, a, battle("ada"))

	running.Close()
	eventually(t, "the room has left the directory", func() bool { return len(servers(t, a)[0].Rooms) == 0 })
	requireNoRoom(t, a, battle("bob"))
}

func TestServersShowsRoomsAndSeats(t *testing.T) {
	_, s, a := small(t)
	s.offer("gone", 1).Close()
	r, err := s.Offer(fleet.RoomConfig{Name: "dunes", Kind: "battle", Capacity: 8})
	require.NoError(t, err)
	s.flush()
	s.join(reserve(t, a, battle("ada", "bob", "eve")))
	s.flush()
	assert.Equal(t, []fleet.ServerStatus{{
		ID: s.ID(), Address: s.endpoint.LocalAddr().String(),
		Rooms: []fleet.RoomStatus{{ID: r.ID(), Name: "dunes", Kind: "battle", Listed: true, Capacity: 8, Players: 1, Reserved: 2}},
	}}, servers(t, a))
}

func TestBadServersAndRoomsAreRefusedByName(t *testing.T) {
	f, s, _ := small(t)
	key := s.endpoint.PublicKey()
	for _, address := range []string{"", ":4000", "0.0.0.0:4000", "[::]:4000", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000"} {
		_, err := f.Announce(soon(t), fleet.ServerConfig{Address: address, Key: key})
		assert.ErrorContains(t, err, "not a host and port", address)
	}
	_, err := f.Announce(soon(t), fleet.ServerConfig{Address: "127.0.0.1:1"})
	assert.ErrorContains(t, err, "no Key")
	_, err = f.Announce(soon(t), fleet.ServerConfig{Address: "127.0.0.1:1", Key: key, Lease: 10})
	assert.ErrorContains(t, err, "Lease is 10ns")
	for _, capacity := range []int{-1, 0, 2049} {
		_, err = s.Offer(fleet.RoomConfig{Capacity: capacity})
		assert.ErrorContains(t, err, "Capacity")
	}
}

// A host asks Place again about a connection whose room closes before its Closed is polled.
func TestAReplacedConnectionCannotTakeItsSeatBack(t *testing.T) {
	_, s, a := small(t)
	s.offer("battle", 1)
	older := s.join(reserve(t, a, battle("ada")))
	newer := s.join(reserve(t, a, fleet.Request{Kind: "battle", Users: []string{"ada"}, Data: []byte("another token")}))

	s.requireRefusal(older, "a newer connection took the seat")
	require.NoError(t, newer.Send(0, nil))
}
