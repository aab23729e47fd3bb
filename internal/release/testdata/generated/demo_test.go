package release

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/internal/release/testdata/v1/demo"
)

// The stored schema's comment says what the demo holds.
func TestTheStoredDemoPlaysWhole(t *testing.T) {
	c, err := scene.OpenDemo(v1+"demo/match.gwdemo", demo.Schema, scene.DemoOptions{})
	require.NoError(t, err)
	defer c.Close()
	p := c.Playback()
	p.Pause(true)
	require.NoError(t, p.Info().Err)
	require.EqualValues(t, 39, p.Info().Lost)

	var heard []string
	scene.On(c, func(ev scene.Event, m *demo.Boom) {
		heard = append(heard, fmt.Sprint(ev.Tick, " boom ", m.Tick, " ", ev.ID))
	})
	scene.On(c, func(ev scene.Event, m *demo.Say) {
		to, _ := p.Addressee()
		heard = append(heard, fmt.Sprint(ev.Tick, " ", m.Text, " ", to))
	})
	frames := 0
	for ; c.Update() == nil; p.Step(50 * time.Millisecond) {
		checkDemoTick(t, c)
		frames++
	}
	require.Equal(t, scene.ErrDemoEnded, c.Update())
	require.Equal(t, 320-39, frames)
	require.Equal(t, []string{
		"50 hello 0", "55 boom 55 8", "60 secret 7", "95 boom 95 9", "135 boom 135 10", "175 boom 175 11", "215 boom 215 12", "295 boom 295 14", "321 bye 0",
	}, heard)
	for _, tick := range []time.Duration{300, 7, 201, 199} {
		p.Seek((tick - 1) * 50 * time.Millisecond)
		require.NoError(t, c.Update())
		require.EqualValues(t, tick, c.Moment())
		checkDemoTick(t, c)
	}
}

func checkDemoTick(t *testing.T, c *scene.Client) {
	tick := int(c.Moment())
	for id := 1; id <= 6; id++ {
		car, n := scene.Get[demo.Car](c, scene.ID(id)), float64(id)
		a := float64(tick) / (20 + n)
		sin, cos := math.Sincos(a)
		speed := 200 * n / (20 + n)
		require.InDeltaSlice(t, []float64{10 * n * cos, 10 * n * sin, -speed * sin, speed * cos}, append(car.Pos[:], car.Vel[:]...), 0.0051)
		require.InDelta(t, 0, math.Remainder(a-float64(car.Heading), 2*math.Pi), 0.001)
		require.InDelta(t, 1, math.Abs(float64(car.Turn[2])*math.Sin(a/2)+float64(car.Turn[3])*math.Cos(a/2)), 1e-5)
		require.Equal(t, 1000-float32(tick*id)/8, car.Fuel)
	}
	require.Equal(t, demo.Player{
		Ride: scene.RefTo[demo.Car](c, 2), Name: "ada" + strings.Repeat("é", tick/100), Health: uint8(100 - tick/4),
		Ammo: uint8(tick / 2), Bag: map[uint8]uint16{1: uint16(tick / 10), 9: 500},
	}, *scene.Get[demo.Player](c, 7))

	var rockets, want [][2]float32
	for _, rocket := range scene.Shown[demo.Rocket](c) {
		rockets = append(rockets, rocket.Pos)
	}
	if tick >= 40 && tick%40 <= 15 {
		want = append(want, [2]float32{float32(tick % 40 * 2), float32(tick / 40)})
	}
	require.Equal(t, want, rockets, tick)
}
