package rules

import "github.com/gamewire/gamewire/examples/arena/proto"

const (
	step         = float32(Period) / 1e9
	acceleration = 20
)

// Drive applies one tick's input to a vehicle, and reports whether it has fired.
//
// Vehicles pass through each other, so that a client, which sees the others in
// the past, can predict its own exactly.
func Drive(v *proto.Vehicle, in proto.Input) (fired bool) {
	if v.Health == 0 {
		return false
	}
	spec := &Specs[v.Class]
	want := max(float32(in.Throttle), -0.4) * spec.Speed
	v.Speed += min(max(want-v.Speed, -acceleration*step), acceleration*step)
	v.Heading += float32(in.Steer) * spec.Turn * step
	v.Turret = in.Aim

	// One axis at a time, so that it slides along a wall.
	to := Along(v.Position, v.Heading, v.Speed*step)
	for axis := range 2 {
		p := v.Position
		if p[axis] = to[axis]; fits(p, spec.Radius) {
			v.Position = p
		}
	}

	if v.Reload > 0 {
		v.Reload--
	}
	if fired = in.Fire && v.Reload == 0; fired {
		v.Reload = spec.Reload
		v.Shots++
	}
	return fired
}

// Lift returns a point in three dimensions.
func Lift(p Point) [3]float32 { return [3]float32{p[0], p[1]} }
