package interop

import (
	"math"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/clients/interop/internal/depot"
	"github.com/gamewire/gamewire/game/scene"
)

// hiddenTab has a game ask for no frame for two minutes, in which the scene is busy and the connection drops.
func hiddenTab(r *rig) {
	th, st := r.stage(scene.Config{})
	st.endRockets(40)
	truck := st.driveTruck()
	p := th.join(lossyLink)
	id := p.Controlled
	var sent []uint32
	chatter := true
	st.OnTick(func(tick scene.Tick) {
		for range 4 {
			scene.Spawn(st, depot.Rocket{})
		}
		if chatter {
			sent = append(sent, uint32(tick.Number))
			st.Broadcast(&depot.Boom{Serial: uint32(tick.Number)})
		}
	})
	heap := func() int {
		var answer struct{ Bytes int }
		p.ask(&answer, "heap")
		return answer.Bytes
	}

	p.hold(depot.Controls{Move: [2]float32{0, 1}})
	p.tell("hide", true)
	p.stop()
	p.stop = th.Every(4*scenePeriod, func() {
		p.update()
		p.turn()
	})
	inputs := p.Stats.Inputs
	th.Advance(30 * time.Second)
	before := heap()
	th.Advance(time.Minute)
	// Keeping that minute's 100,000 states would take over 8 MiB.
	assert.Less(r, heap()-before, 1<<20)

	chatter = false
	th.Advance(2 * time.Second)
	var heard []uint32
	for _, n := range p.notes("boom") {
		if n.Serial != 0 {
			heard = append(heard, n.Serial)
		}
	}
	assert.Equal(r, sent, heard, "no message is lost")

	p.socket.Outage(15 * time.Second)
	th.Advance(28 * time.Second)
	assert.Equal(r, "away() back() ", p.story("away", "back", "ended"))
	assert.Equal(r, inputs, p.Stats.Inputs, "keys that were down do not stay so")

	p.tell("hide", false)
	p.update()
	require.Equal(r, id, p.Controlled)
	assert.InDelta(r, float64(st.Tick())-4, p.Moment, 4, "the first frame shows the present")
	assert.InDelta(r, 30*math.Sin(p.Moment/30), p.find(truck).Pos[0], 0.5)
	th.Advance(time.Second)
	assert.Positive(r, st.player(0).Pos[1])
	assert.Len(r, st.seats, 1)
}
