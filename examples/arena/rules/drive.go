package rules

import (
	"math"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

const (
	step         = float64(Period) / 1e9 // seconds
	acceleration = 20                    // metres a second, each second
	reverse      = 0.4                   // of the top speed
)

// Drive applies one tick's input to a vehicle, and reports whether it has fired.
//
// Vehicles pass through each other, so that a client, which sees the others in
// the past, can predict its own exactly. The page has a copy in TypeScript, so
// this computes in float64 as JavaScript does, and rounds only what it stores.
func Drive(t *proto.Tuning, v *proto.Vehicle, in proto.Input) (fired bool) {
	if v.Health == 0 {
		return false
	}
	figures, gear, radius := &t.Classes[v.Class], &Gear[v.Gear], Classes[v.Class].Radius
	want := max(float64(in.Throttle), -reverse) * (float64(figures.Speed) * gear.Speed)
	speed := float64(v.Speed) + min(max(want-float64(v.Speed), -acceleration*step), acceleration*step)
	heading := float64(v.Heading) + float64(in.Steer)*float64(figures.Turn)*(math.Pi/180*step)

	// One axis at a time, so that it slides along a wall.
	sin, cos := math.Sincos(heading)
	if x := float64(v.Position[0]) + cos*speed*step; fits(x, float64(v.Position[1]), radius) {
		v.Position[0] = float32(x)
	}
	if y := float64(v.Position[1]) + sin*speed*step; fits(float64(v.Position[0]), y, radius) {
		v.Position[1] = float32(y)
	}
	v.Speed = float32(speed)
	v.Heading = float32(heading)
	v.Turret = in.Aim

	if v.Reload > 0 {
		v.Reload--
	}
	if fired = in.Fire && v.Reload == 0; fired {
		v.Reload = uint8(math.Ceil(float64(figures.Reload) * gear.Reload))
		v.Shots++
	}
	return fired
}

// Lift returns a point in three dimensions.
func Lift(p Point) [3]float32 { return [3]float32{p[0], p[1]} }
