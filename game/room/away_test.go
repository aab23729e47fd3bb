package room_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	holdTime = 30 * time.Second
	noticed  = 16 * time.Second // by when a server has timed out an idle client
)

var ticket = reliable.Ticket{1}

// A holding game is a scripted one that holds seats.
type holding struct {
	scripted
	room *room.Room
}

func (g holding) Join(c *reliable.Conn) {
	c.SetUserData(nameOf(c))
	g.w.note("%s: join %s, visit %d", g.name, nameOf(c), g.room.Visit(c))
}

func (g holding) Away(c *reliable.Conn, reason error) {
	assert.Error(g.w, reason)
	g.w.note("%s: away %s", g.name, nameOf(c))
}

func (g holding) Back(old, c *reliable.Conn) {
	assert.Equal(g.w, old.UserData(), c.UserData())
	g.w.note("%s: %s back as %s, visit %d", g.name, nameOf(old), nameOf(c), g.room.Visit(c))
}

func (v *venue) openHolding(cfg room.Config) *room.Room {
	cfg.Hold = holdTime
	cfg.New = func(r *room.Room) room.Game { return holding{scripted{w: v.world, name: cfg.Name}, r} }
	return must(v.host.Open(cfg))
}

// seatAnn opens a match of one held seat, and gives that to an app called a.
func (v *venue) seatAnn() (app, *reliable.Conn) {
	v.match = v.openHolding(room.Config{Name: "match", Capacity: 1, CloseAfter: 2 * time.Second})
	v.place = func(c *reliable.Conn) error {
		v.note("place %s", nameOf(c))
		return v.match.Add(c)
	}
	a := v.launchWith("a", reliable.ConnectOptions{Token: v.token("ann"), Ticket: ticket})
	v.advance(time.Second)
	v.expect("place a", "match: join a, visit 1", "match: a says hello")
	return a, slices.Collect(v.srv.Conns())[0]
}

// loseAnn is seatAnn, and then has the app die.
func (v *venue) loseAnn() *reliable.Conn {
	a, down := v.seatAnn()
	a.kill()
	v.advance(noticed)
	v.expect("match: away a")
	return down
}

// redial starts an app called b, which has only the ticket.
func (v *venue) redial() app {
	a := v.launchWith("b", reliable.ConnectOptions{Ticket: ticket})
	v.advance(time.Second)
	return a
}

func (v *venue) expect(events ...string) {
	v.Helper()
	assert.Equal(v, events, v.take())
}

func TestAnAwayPlayerKeepsItsSeatAndReturnsByItsTicket(t *testing.T) {
	for _, tokens := range []bool{false, true} {
		inBothModes(t, tokens, func(v *venue) {
			v.loseAnn()
			status := v.match.Status()
			assert.Equal(t, [2]int{1, 1}, [2]int{status.Players, status.Away})
			stranger := v.launch("a", v.token("eve")) // at the very same port
			v.advance(time.Second)
			assert.ErrorContains(t, stranger.poll().err, "no room")
			v.expect("place a", "closed a")

			b := v.redial()
			v.expect("match: a back as b, visit 1", "match: b says hello")
			assert.Zero(t, v.match.Status().Away)
			v.advance(2 * holdTime)
			b.Close(0, "")
			v.advance(time.Second)
			v.expect("match: lose b", "closed b")
		})
	}
}

func TestARedialThatBeatsTheTimeoutIsStillAwayAndBack(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		a, _ := v.seatAnn()
		a.kill()
		v.redial().kill()
		v.expect("match: away a", "match: a back as b, visit 1", "match: b says hello")
		v.launch("c", v.token("ann"))
		v.advance(time.Second)
		v.expect("match: away b", "match: b back as c, visit 1", "match: c says hello")
	})
}

func TestAHoldEndsOnTime(t *testing.T) {
	v := steppedVenue(t, true)
	a, down := v.seatAnn()
	a.kill()
	require.True(t, v.net.AdvanceUntil(noticed, func() bool { return down.Err() != nil }))
	v.advance(holdTime - 100*time.Millisecond)
	v.expect("match: away a")
	v.advance(200 * time.Millisecond)
	v.expect("match: lose a", "closed a")
	assert.ErrorIs(t, v.redial().poll().err, reliable.ErrTokenMissing)
}

func TestClosingALostConnectionEndsItsHold(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		v.loseAnn().Close(0, "kicked")
		v.advance(100 * time.Millisecond)
		v.expect("match: lose a", "closed a")
		assert.ErrorIs(t, v.redial().poll().err, reliable.ErrTokenMissing)
	})
}

func TestNoSeatIsHeldWithoutAHolderAHoldOrAWayBack(t *testing.T) {
	for name, c := range map[string]struct {
		holder bool
		hold   time.Duration
		ticket reliable.Ticket
	}{"no Holder": {false, holdTime, ticket}, "no Hold": {true, 0, ticket}, "no ticket": {true, holdTime, reliable.Ticket{}}} {
		v := steppedVenue(t, false)
		v.match = must(v.host.Open(room.Config{Hold: c.hold, New: func(r *room.Room) room.Game {
			game := scripted{w: v.world, name: "match"}
			if c.holder {
				return holding{game, r}
			}
			return game
		}}))
		a := v.launchWith("a", reliable.ConnectOptions{Ticket: c.ticket})
		v.settle()
		v.take()
		a.kill()
		v.advance(noticed)
		assert.Equal(t, []string{"match: lose a", "closed a"}, v.take(), name)
	}
}

func TestAHeldSeatMoves(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		down := v.loseAnn()
		next := v.openHolding(room.Config{Name: "next", Capacity: 1})
		require.NoError(t, next.Add(down))
		v.advance(time.Second)
		v.expect("match: leave a", "next: join a, visit 2", "next: away a")
		assert.Equal(t, 1, next.Status().Away)
		v.redial()
		assert.Equal(t, []string{"next: a back as b, visit 1", "next: b says hello"}, matching(v.take(), "next"))
	})
}

func TestAGameThatIsNoHolderHearsOfAnAwayPlayerWhenItIsBack(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		down := v.loseAnn()
		require.NoError(t, v.open(room.Config{Name: "lobby"}, script{}).Add(down))
		v.advance(5 * time.Second)
		v.expect("match: leave a", "match: close")
		v.redial().kill()
		v.advance(noticed)
		v.expect("lobby: join b", "lobby: b says hello", "lobby: lose b", "closed b")
	})
}

func TestAPlayerWhoseRoomClosedWhileItWasAwayIsPlacedOnItsReturn(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		v.loseAnn()
		v.match.Close()
		v.match = v.openHolding(room.Config{Name: "next"})
		v.advance(time.Second)
		v.expect("match: leave a", "match: close")
		v.redial().kill()
		v.expect("place b", "next: join b, visit 1", "next: b says hello")

		v.advance(noticed)
		v.match.Close()
		v.advance(time.Second)
		v.expect("next: away b", "next: leave b", "next: close")
		v.advance(holdTime)
		v.expect("closed b")
	})
}

func TestAHostThatStopsEndsItsHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, netsim.NewRealTime(1), true)
		v.advance = time.Sleep
		v.match.Close()
		ctx, cancel := context.WithCancel(t.Context())
		go func() { assert.NoError(t, v.host.Run(ctx)) }()
		synctest.Wait()
		v.take()
		down := v.loseAnn()
		cancel()
		synctest.Wait()
		v.expect("match: leave a", "match: close", "closed a")
		assert.False(t, down.Seat().Held())
	})
}

func TestAPanicInBackEndsThatPlayersSeat(t *testing.T) {
	v := steppedVenue(t, true)
	v.match = must(v.host.Open(room.Config{Hold: holdTime, New: func(r *room.Room) room.Game {
		return panicsInBack{holding{scripted{w: v.world, name: "match"}, r}}
	}}))
	v.launchWith("a", reliable.ConnectOptions{Token: v.token("ann"), Ticket: ticket})
	v.settle()
	assert.ErrorContains(t, v.redial().poll().err, "the room failed")
	assert.Equal(t, []string{"closed b"}, matching(v.take(), "closed"))
}

type panicsInBack struct{ holding }

func (panicsInBack) Back(_, c *reliable.Conn) { panic(fmt.Sprint("no way back for ", nameOf(c))) }
