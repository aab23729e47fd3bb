package lockstep_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/lockstep"
)

// split cuts every link between the first few players and the rest.
func (tb *table) split(few int) {
	for a := range few {
		for b := few; b < len(tb.peers); b++ {
			tb.held[[2]int{a, b}], tb.held[[2]int{b, a}] = true, true
		}
	}
}

func TestOnlyTheLargerPartOfASplitMatchPlaysOn(t *testing.T) {
	for _, c := range []struct{ players, few int }{{3, 1}, {5, 2}, {8, 3}} {
		variants(t, lockstep.Config{Players: c.players}, func(t *testing.T, cfg lockstep.Config) {
			tb := newTable(t, cfg)
			tb.play(2 * time.Second)
			tb.split(c.few)
			for a := range c.few { // the links time out one by one
				for b := c.few; b < c.players; b++ {
					tb.play(time.Second)
					tb.peers[a].Drop(b)
					tb.peers[b].Drop(a)
				}
			}
			tb.play(4 * time.Second)
			for _, p := range tb.peers[:c.few] {
				assert.ErrorIs(t, p.Update(tb.now), lockstep.ErrDropped)
				assert.Empty(t, p.left, "it must not be told that it has outlasted the others")
			}
			agree(t, 25, tb.peers[c.few:]...)
			assert.Len(t, tb.peers[c.few].left, c.few)
		})
	}
}

func TestOnePlayerOutlastsAnyNumberWhoLeave(t *testing.T) {
	tb := newTable(t, lockstep.Config{Players: 5})
	tb.play(2 * time.Second)
	for _, p := range tb.peers[1:] {
		p.Leave()
		assert.ErrorIs(t, p.Update(tb.now), lockstep.ErrLeft)
	}
	tb.play(2 * time.Second)
	require.NoError(t, tb.peers[0].Update(tb.now))
	assert.Len(t, tb.peers[0].left, 4)
}

func TestOnePlayerOutlastsOthersWhoVanishInTurn(t *testing.T) {
	tb := newTable(t, lockstep.Config{Players: 5})
	for i := 4; i > 0; i-- {
		tb.play(2 * time.Second)
		tb.peers[i].stopped = true
		tb.peers[0].Drop(i)
	}
	tb.play(2 * time.Second)
	require.NoError(t, tb.peers[0].Update(tb.now))
	assert.Len(t, tb.peers[0].left, 4)
}

func TestAFrozenPlayerIsDroppedInTheEnd(t *testing.T) {
	for dropAfter, want := range map[time.Duration]time.Duration{0: time.Minute, 5 * time.Second: 5 * time.Second, -1: 0} {
		tb := newTable(t, lockstep.Config{Players: 4, DropAfter: dropAfter})
		tb.play(2 * time.Second)
		tb.peers[3].stopped = true
		if want == 0 {
			tb.play(3 * time.Minute)
			assert.Empty(t, tb.peers[0].left)
			continue
		}
		tb.play(want)
		assert.Empty(t, tb.peers[0].left)
		tb.play(3 * time.Second)
		agree(t, 20, tb.peers[:3]...)
		assert.Len(t, tb.peers[0].left, 1)
	}
}

func TestOurOwnPauseDropsNobody(t *testing.T) {
	tb := newTable(t, lockstep.Config{Players: 2})
	tb.play(2 * time.Second)
	tb.peers[1].stopped = true
	tb.play(2 * time.Second)
	tb.now = tb.now.Add(time.Hour)
	tb.play(2 * time.Second)
	assert.Empty(t, tb.peers[0].left)
}

func TestDroppingLatePlayersInEachFrameSparesTheSurvivors(t *testing.T) {
	tb := newTable(t, lockstep.Config{Players: 4})
	tb.play(2 * time.Second)
	tb.peers[3].stopped = true
	impatient := tb.peers[0]
	for range 200 {
		for range 2 { // its frames are shorter than a round trip
			if stall, ok := impatient.Stall(); ok && stall.For > 5*time.Second {
				impatient.Drop(stall.Players...)
			}
		}
		tb.play(turnLength / 4)
	}
	agree(t, 25, tb.peers[:3]...)
	assert.Len(t, impatient.left, 1)
}
