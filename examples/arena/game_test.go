package main

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/examples/arena/server"
	"github.com/gamewire/gamewire/game/scene"
)

func TestBotsFightABattleAreRatedAndGoAgain(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{Battle: 30 * time.Second})
	bots := s.addBots(12, "rtt=100ms,jitter=10ms,loss=5%")
	first := bots[0]
	require.True(t, s.AdvanceUntil(40*time.Second, func() bool { return first.Board.Over && first.InGarage }))

	board := first.Board
	require.Len(t, board.Scores, 12)
	assert.Positive(t, board.Kills[0]+board.Kills[1])
	var kills, deaths [2]uint32
	var medals proto.Medals
	for _, score := range board.Scores {
		kills[score.Team] += score.Kills
		deaths[1-score.Team] += score.Deaths
		medals |= score.Medals
		assert.InDelta(t, 16*cmp.Compare(board.Kills[score.Team], board.Kills[1-score.Team]), score.Change, 1, score.Name)
		if score.Name == "bot 1" {
			assert.EqualValues(t, rules.FirstRating+int(score.Change), first.Rating)
		}
	}
	assert.Equal(t, board.Kills, kills)
	assert.Equal(t, board.Kills, deaths)
	assert.Equal(t, proto.TopGun|proto.Hammer|proto.Spotter, medals&(proto.TopGun|proto.Hammer|proto.Spotter))

	s.Advance(8 * time.Second)
	assert.False(t, first.InGarage || first.Board.Over)
	assert.Len(t, first.Board.Scores, 12)
}

func TestThe33rdPlayerOpensAnotherBattle(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{Plain: true})
	s.addBots(rules.Seats+1, "rtt=20ms")
	s.Advance(3 * time.Second)
	var rooms []string
	for _, r := range s.game.Host.Rooms() {
		rooms = append(rooms, fmt.Sprint(r.Status().Name, " ", r.Status().Players))
	}
	assert.Equal(t, []string{"garage 0", "battle 32", "battle 1"}, rooms)
}

func TestAClientHoldsTheServersStatesOfItsTeamAndOfSpottedEnemiesOnly(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	s.addBots(7, "rtt=20ms")
	p := s.addPerson("ada", "rtt=100ms,loss=10%")
	p.Options.Interpolation = false
	s.enlist(p, proto.Heavy)

	var spotted, hidden int
	p.frame = func() {
		truth := p.truth[p.view.Tick].Vehicles
		hidden += len(truth) - 1 - len(p.view.Others)
		for _, shown := range p.view.Others {
			actual := truth[uint32(shown.ID)]
			actual.Speed, actual.Reload, actual.Shots = 0, 0, 0 // private
			actual.WireRound()
			require.Equal(t, actual, shown.Vehicle)
			if shown.Team != p.view.Me.Team {
				spotted++
				require.True(t, lately(p, shown.ID), "vehicle %d at tick %d", shown.ID, p.view.Tick)
			}
		}
	}
	s.Advance(25 * time.Second)
	assert.Greater(t, spotted, 500)
	assert.Greater(t, hidden, 500)
}

// lately reports whether one of p's team has had an enemy in sight within the linger time.
func lately(p *person, enemy uint64) bool {
	for back := range uint64(rules.SpotLinger/rules.Period) + 1 {
		vehicles := p.truth[p.view.Tick-back].Vehicles
		at := vehicles[uint32(enemy)].Position
		for _, v := range vehicles {
			if v.Team == p.view.Me.Team && rules.Distance(v.Position, at) <= rules.Sight(&rules.DefaultTuning, &v) && rules.Clear(v.Position, at) == 1 {
				return true
			}
		}
	}
	return false
}

func TestPredictionAnswersAtOnceAndIsNeverCorrectedWhenNothingInterferes(t *testing.T) {
	t.Parallel()
	for prediction, within := range map[bool][2]time.Duration{true: {0, 100 * time.Millisecond}, false: {200 * time.Millisecond, time.Second}} {
		s := simulate(t, server.Config{})
		p := s.addPerson("ada", "rtt=200ms,jitter=10ms,loss=10%")
		p.Options.Prediction = prediction
		s.enlist(p, proto.Scout)
		s.Advance(2 * time.Second)

		start, pressed := p.view.Me.Position, s.Now()
		p.Controls = client.Controls{Throttle: 1, Steer: 1, Fire: true}
		s.AdvanceUntil(time.Second, func() bool { return p.view.Me.Position != start })
		assert.WithinRange(t, s.Now(), pressed.Add(within[0]), pressed.Add(within[1]))
		s.Advance(20 * time.Second)
		assert.Zero(t, p.Stats().Corrections)
	}
}

// duel has one scout drive up to another, which stands and shoots, and then circle in front of it.
func duel(t *testing.T, interval int, rewind bool) (shots, hits int) {
	s := simulate(t, server.Config{Interval: interval})
	shooter, target := s.addPerson("shooter", "rtt=250ms,jitter=10ms,loss=5%"), s.addPerson("target", "rtt=20ms")
	shooter.Options.Rewind = rewind
	s.enlist(shooter, proto.Scout)
	s.enlist(target, proto.Scout) // both start by the top edge, which is free of walls
	target.Controls.Throttle = 1
	require.True(t, s.AdvanceUntil(time.Minute, func() bool { return target.view.Me.Position[0] < 30 }))
	target.Controls.Steer = 1
	s.Advance(time.Second)
	// A shot passes through a wreck, even one that its shooter has yet to hear of.
	shooter.frame = func() { shooter.Controls.Fire = shooter.view.HasTarget && target.view.Me.Health > 0 }
	s.Advance(7 * time.Second)
	return shooter.view.Shots, shooter.view.Hits
}

func TestRewindMakesPerfectAimHit(t *testing.T) {
	t.Parallel()
	for interval := 1; interval <= 2; interval++ {
		shots, hits := duel(t, interval, true)
		assert.GreaterOrEqual(t, shots, 7)
		assert.Equal(t, shots, hits)
		shots, hits = duel(t, interval, false)
		assert.Less(t, hits, shots/2)
	}
}

func TestARetreatCostsRatingAndTheNextBattleStartsAfresh(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{Battle: 20 * time.Second})
	s.addBots(1, "rtt=20ms")
	p := s.addPerson("ada", "rtt=300ms,loss=20%")
	for _, class := range []proto.Class{proto.Engineer, proto.Artillery, proto.Scout} {
		s.enlist(p, class)
		s.Advance(2 * time.Second)
		assert.Equal(t, class, p.view.Me.Class)
		require.NoError(t, p.Retreat())
		require.True(t, s.AdvanceUntil(5*time.Second, func() bool { return p.InGarage }))
	}
	assert.EqualValues(t, rules.FirstRating-3*rules.LeavingCost, p.Rating)
	assert.Equal(t, proto.Left, p.Last.Verdict)
	assert.EqualValues(t, -rules.LeavingCost, p.Last.Score.Change)
	assert.NoError(t, p.Err)
}

func TestChatStaysInItsRoomAndIsRationed(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob, away := s.addPerson("ada", "rtt=20ms"), s.addPerson("bob", "rtt=20ms"), s.addPerson("eve", "rtt=20ms")
	s.enlist(away, proto.Scout)
	for i := range 7 {
		require.NoError(t, ada.Say(fmt.Sprint(i)))
	}
	s.Advance(time.Second)
	assert.Len(t, bob.Chat, 5)
	assert.Equal(t, proto.Said{Name: "ada", Text: "4"}, bob.Chat[4])
	assert.Contains(t, fmt.Sprint(ada.Chat), "Too fast")
	assert.Empty(t, away.Chat)
}

func TestALineOfChatIsCountedInCharacters(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob := s.addPerson("ada", "rtt=20ms"), s.addPerson("bob", "rtt=20ms")
	var want []proto.Said
	for _, text := range []string{strings.Repeat("ж", 119), strings.Repeat("🚀", 200)} {
		require.NoError(t, ada.Say(text))
		want = append(want, proto.Said{Name: "ada", Text: text})
	}
	require.NoError(t, ada.Say(strings.Repeat("x", 201)))
	require.NoError(t, ada.Say(" "))
	s.Advance(time.Second)
	assert.Equal(t, want, bob.Chat)
	assert.Contains(t, fmt.Sprint(ada.Chat), "A line may have 200 characters, and this has 201.")
	assert.Contains(t, fmt.Sprint(ada.Chat), "The line is empty.")
}

func TestJunkInputsAreReportedAndTheBattleGoesOn(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	p := s.addPerson("eve", "rtt=20ms")
	s.enlist(p, proto.Scout)
	s.Advance(time.Second)
	const epoch = 2                          // the garage was the first; see docs/scene-format.md
	for _, channel := range []int{0, 1, 3} { // inputs, pings and shots
		require.NoError(t, p.Conn().Send(channel, []byte{epoch, 0xff}))
	}
	tick := p.view.Tick
	s.Advance(time.Second)
	assert.Equal(t, tick+20, p.view.Tick)
	assert.Equal(t, []string{"eve: bad input"}, s.reports)
	s.reports = nil
}

func TestAPlayerWhoDropsOutGetsItsVehicleBackAndLosesNoRating(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob := s.addPerson("ada", "rtt=100ms"), s.addPerson("bob", "rtt=100ms")
	s.enlist(ada, proto.Heavy)
	ada.Controls.Throttle = 1
	s.Advance(time.Second)
	ada.Controls.Throttle = 0
	s.Advance(2 * time.Second)
	before := ada.view.Me

	ada.socket.Outage(20 * time.Second)
	bob.socket.Outage(20 * time.Second)
	s.Advance(19 * time.Second)
	assert.Equal(t, scene.Away, ada.State())
	assert.False(t, bob.InGarage)
	s.Advance(6 * time.Second)
	assert.Equal(t, before, ada.view.Me)
	assert.True(t, bob.InGarage)

	ada.Controls.Throttle = 1
	s.Advance(time.Second)
	assert.Greater(t, ada.view.Me.Position[0], before.Position[0])
	assert.EqualValues(t, rules.FirstRating, ada.Board.Scores[0].Rating)
}

func TestAPlayerWhoStaysAwayLosesItsSeat(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob := s.addPerson("ada", "rtt=100ms"), s.addPerson("bob", "rtt=100ms")
	s.enlist(ada, proto.Heavy)
	s.enlist(bob, proto.Heavy)
	ada.socket.Outage(time.Minute)
	s.Advance(35 * time.Second)
	assert.Len(t, bob.Board.Scores, 2)
	s.Advance(25 * time.Second)
	assert.Len(t, bob.Board.Scores, 1)
	assert.ErrorIs(t, ada.Err, scene.ErrSeatLost)
	assert.Less(t, s.addPerson("ada", "rtt=100ms").Rating, int16(rules.FirstRating))
}

func TestAPlayerWhoseBattleEndsWhileItIsAwayReturnsToTheGarage(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{Battle: 15 * time.Second})
	p := s.addPerson("ada", "rtt=100ms")
	s.enlist(p, proto.Heavy)
	p.socket.Outage(20 * time.Second)
	s.Advance(26 * time.Second)
	assert.True(t, p.InGarage)
	assert.Nil(t, p.view)
	assert.Equal(t, proto.Draw, p.Last.Verdict)
	s.enlist(p, proto.Scout)
}
