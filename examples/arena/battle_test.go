package main

import (
	"slices"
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

func TestEachPlayerLearnsWhoWonAndHowItsRatingMoved(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{Battle: time.Minute})
	ada, bob := s.faceOff()
	ada.Controls.Fire = true
	s.until(func() bool { return ada.InGarage && bob.InGarage })

	reloaded := s.addPerson("bob", "rtt=20ms")
	for p, want := range map[*person]struct {
		verdict proto.Verdict
		change  int
	}{ada: {proto.Victory, 16}, bob: {proto.Defeat, -16}, reloaded: {proto.Defeat, -16}} {
		assert.Equal(t, want.verdict, p.Last.Verdict)
		assert.Equal(t, [2]uint32{1, 0}, p.Last.Kills)
		assert.EqualValues(t, want.change, p.Last.Score.Change)
		assert.EqualValues(t, rules.FirstRating+want.change, p.Rating)
	}
	assert.NotZero(t, ada.Last.Score.Medals&proto.TopGun)
}

func TestNobodyJoinsABattleThatIsNearlyOver(t *testing.T) {
	t.Parallel()
	for battle, lastCall := range map[time.Duration]time.Duration{100 * time.Second: 70 * time.Second, 10 * time.Second: 5 * time.Second} {
		s := simulate(t, server.Config{Battle: battle})
		first, inTime, late := s.addPerson("ada", "rtt=20ms"), s.addPerson("bob", "rtt=20ms"), s.addPerson("eve", "rtt=20ms")
		s.enlist(first, proto.Scout)
		s.Advance(lastCall - time.Second)
		s.enlist(inTime, proto.Scout)
		s.Advance(time.Second)
		s.enlist(late, proto.Scout)
		s.Advance(time.Second)
		assert.Len(t, inTime.Board.Scores, 2)
		assert.Len(t, late.Board.Scores, 1)
	}
}

func TestASecondClickOnJoinOrLeaveDoesNothing(t *testing.T) {
	t.Parallel()
	for _, gap := range []time.Duration{0, 60 * time.Millisecond, 150 * time.Millisecond, time.Second} {
		s := simulate(t, server.Config{})
		p := s.addPerson("ada", "rtt=100ms")
		twice := func(click func() error) {
			require.NoError(t, click())
			s.Advance(gap)
			require.NoError(t, click())
			s.Advance(2 * time.Second)
		}
		twice(func() error { return p.Enlist(proto.Heavy) })
		require.NotNil(t, p.view)
		assert.Len(t, s.game.Host.Rooms(), 2)
		twice(p.Retreat)
		assert.True(t, p.InGarage)
		assert.EqualValues(t, rules.FirstRating-rules.LeavingCost, p.Rating)
		assert.Empty(t, p.Chat)
	}
}

func TestAWreckKnowsItsKillerAndItsRespawnEvenAfterAReload(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob := s.faceOff()
	ada.Controls.Fire = true
	s.until(func() bool { return bob.Death != nil })
	death := *bob.Death
	assert.Equal(t, "ada", death.Killer)
	assert.Nil(t, ada.Death)

	reloaded := s.launch("bob", "rtt=60ms")
	s.until(func() bool { return reloaded.Death != nil })
	assert.Equal(t, death, *reloaded.Death)
	s.until(func() bool { return reloaded.view.Me.Health > 0 })
	id, respawn := uint32(reloaded.view.Me.ID), uint64(death.RespawnTick)
	assert.Zero(t, reloaded.truth[respawn-1].Vehicles[id].Health)
	assert.EqualValues(t, 70, reloaded.truth[respawn].Vehicles[id].Health)
}

func TestShotsAtNothingAreMarkedAsSuch(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	p := s.addPerson("ada", "rtt=20ms")
	s.enlist(p, proto.Scout)
	p.Controls.Fire = true
	s.Advance(3 * time.Second)
	assert.Positive(t, p.view.Me.Shots)
	assert.Zero(t, p.view.Shots)
}

// lockers returns those that a person is shown.
func lockers(p *person) (all []proto.Locker) {
	for _, l := range scene.Shown[proto.Locker](p.Client.Client) {
		all = append(all, *l)
	}
	return all
}

func TestGearIsFittedAtTheNextLife(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	ada, bob := s.faceOff()
	require.NoError(t, bob.Equip(proto.Turbo))
	require.NoError(t, bob.Equip(proto.Barrel))
	s.Advance(time.Second)
	assert.Equal(t, proto.Standard, bob.view.Me.Gear)
	require.Len(t, bob.Chat, 1)
	assert.Contains(t, bob.Chat[0].Text, "Long barrel is a quest's reward")

	ada.Controls.Fire = true
	s.until(func() bool { return bob.view.Me.Health == 0 })
	s.until(func() bool { return bob.view.Me.Health > 0 })
	assert.Equal(t, proto.Turbo, bob.view.Me.Gear)
}

func TestAQuestFillsOnlyItsOwnersLockerAndOutlastsTheBattle(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	require.NoError(t, s.game.Tune(int(proto.Scout), "health", 160))
	ada, bob := s.faceOff()
	for range 2 {
		require.NoError(t, ada.Send(&proto.OpenLocker{}))
	}
	ada.Controls.Fire = true
	s.until(func() bool { return bob.Death != nil })
	s.Advance(time.Second)

	want := proto.Locker{
		Owned:    []proto.Gear{proto.Standard, proto.Armour, proto.Turbo, proto.Loader},
		Progress: map[proto.Quest]uint16{proto.DealDamage: 150, proto.SpotEnemies: 1, proto.DestroyEnemies: 1},
	}
	assert.Equal(t, []proto.Quest{proto.DealDamage}, ada.Rewards)
	assert.Equal(t, []proto.Locker{want}, lockers(ada))
	require.Len(t, lockers(bob), 1)
	assert.Empty(t, lockers(bob)[0].Owned)
	assert.Empty(t, lockers(bob)[0].Progress)

	require.NoError(t, ada.Retreat())
	s.until(func() bool { return ada.InGarage })
	require.NoError(t, ada.Send(&proto.OpenLocker{}))
	require.NoError(t, ada.Equip(proto.Loader))
	s.Advance(2 * time.Second)
	want.Next = proto.Loader
	assert.Equal(t, []proto.Locker{want}, lockers(ada))
	assert.Empty(t, lockers(bob))
}

func TestBotsUseTheGearThatTheyHaveEarned(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	bots := s.addBots(12, "rtt=20ms")
	var earned bool
	s.game.Watch("bot 1", func(truth *proto.Truth) {
		for _, v := range truth.Vehicles {
			earned = earned || !slices.Contains(rules.NewLocker().Owned, v.Gear)
		}
	})
	require.True(t, s.AdvanceUntil(2*time.Minute, func() bool { return earned }))
	for _, b := range bots {
		assert.False(t, slices.ContainsFunc(b.Chat, func(line proto.Said) bool { return line.Name == "" }), "a refusal in %v", b.Chat)
	}
}

func TestNewFiguresReachEveryRoomAndPredictionFollowsThem(t *testing.T) {
	t.Parallel()
	s := simulate(t, server.Config{})
	driver, idler := s.addPerson("ada", "rtt=200ms,loss=5%"), s.addPerson("bob", "rtt=20ms")
	s.enlist(driver, proto.Heavy)
	driver.Controls = client.Controls{Throttle: 1, Steer: 1, Fire: true}
	s.Advance(2 * time.Second)

	for name, value := range map[string]int{"speed": 20, "turn": 200, "reload": 7, "health": 50} {
		require.NoError(t, s.game.Tune(int(proto.Heavy), name, value))
	}
	s.Advance(2 * time.Second)
	assert.InDelta(t, 20, driver.view.Me.Speed, 0.001)
	assert.EqualValues(t, 50, driver.view.Me.Health)
	assert.EqualValues(t, 20, idler.Tuning().Classes[proto.Heavy].Speed)
	corrections := driver.Stats().Corrections // of the inputs that it made before it heard
	s.Advance(20 * time.Second)
	assert.Equal(t, corrections, driver.Stats().Corrections)

	s.game.ResetTuning()
	s.Advance(2 * time.Second)
	assert.InDelta(t, 8, driver.view.Me.Speed, 0.001)
}
