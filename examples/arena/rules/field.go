package rules

import (
	"math"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

// The size of the field in metres. proto.Vehicle's Position has the same range.
const (
	Width  = 240
	Height = 160
)

// A Point is a place on the field.
type Point = [2]float32

// A Wall stops vehicles, sight and all shots but artillery's.
type Wall struct {
	Min Point `json:"min"`
	Max Point `json:"max"`
}

// Walls are the same for both teams.
var Walls = [...]Wall{
	{Point{44, 24}, Point{50, 60}}, {Point{190, 100}, Point{196, 136}},
	{Point{44, 100}, Point{50, 136}}, {Point{190, 24}, Point{196, 60}},
	{Point{84, 40}, Point{112, 46}}, {Point{128, 114}, Point{156, 120}},
	{Point{82, 104}, Point{94, 128}}, {Point{146, 32}, Point{158, 56}},
	{Point{112, 70}, Point{128, 90}},
}

// Spawn returns a vehicle at one of its team's starting places.
func Spawn(t *proto.Tuning, class proto.Class, gear proto.Gear, team uint8, place int) proto.Vehicle {
	v := proto.Vehicle{Class: class, Gear: gear, Team: team, Health: t.Classes[class].Health}
	v.Position = Point{10, 5 + 10*float32(place%(Seats/2))}
	if team == 1 {
		v.Position[0], v.Heading, v.Turret = Width-10, math.Pi, math.Pi
	}
	return v
}

// Distance returns the distance between two points.
func Distance(a, b Point) float32 {
	x, y := b[0]-a[0], b[1]-a[1]
	return float32(math.Sqrt(float64(x*x + y*y)))
}

// Bearing returns the direction from a to b, in radians.
func Bearing(a, b Point) float32 { return float32(math.Atan2(float64(b[1]-a[1]), float64(b[0]-a[0]))) }

// Along returns the point at a bearing and a distance from p.
func Along(p Point, bearing, distance float32) Point {
	sin, cos := math.Sincos(float64(bearing))
	return Point{p[0] + float32(cos*float64(distance)), p[1] + float32(sin*float64(distance))}
}

// Clear returns how much of the way from a to b is free of walls, from 0 to 1.
func Clear(a, b Point) float32 {
	free := float32(1)
	for i := range Walls {
		if at, hit := Walls[i].entry(a, b); hit {
			free = min(free, at)
		}
	}
	return free
}

func (w *Wall) entry(a, b Point) (at float32, hit bool) {
	enter, leave := float32(0), float32(1)
	for axis := range 2 {
		from, to := a[axis], b[axis]
		if from < w.Min[axis] && to < w.Min[axis] || from > w.Max[axis] && to > w.Max[axis] {
			return 0, false
		}
		if from != to {
			near, far := (w.Min[axis]-from)/(to-from), (w.Max[axis]-from)/(to-from)
			enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
		}
	}
	return enter, enter <= leave
}

// Sees reports whether one point is within some distance of another, with no wall between.
func Sees(from, to Point, sight float32) bool {
	return Distance(from, to) <= sight && Clear(from, to) == 1
}

// Reach returns how far a vehicle's shot goes if it meets no other vehicle. It never leaves the field.
func Reach(t *proto.Tuning, v *proto.Vehicle, aim float32) float32 {
	reach := Range(t, v)
	reach *= withinField(v.Position, Along(v.Position, aim, reach))
	if Classes[v.Class].Lobs {
		return reach
	}
	return reach * Clear(v.Position, Along(v.Position, aim, reach))
}

// withinField returns how much of the way from a, which is on the field, to b stays on it, from 0 to 1.
func withinField(a, b Point) float32 {
	share := float32(1)
	for axis, size := range (Point{Width, Height}) {
		if edge := min(max(b[axis], 0), size); edge != b[axis] {
			share = min(share, (edge-a[axis])/(b[axis]-a[axis]))
		}
	}
	return share
}

// fits reports whether a vehicle can stand at a point.
func fits(x, y, radius float64) bool {
	for i := range Walls {
		w := &Walls[i]
		if x > float64(w.Min[0])-radius && x < float64(w.Max[0])+radius && y > float64(w.Min[1])-radius && y < float64(w.Max[1])+radius {
			return false
		}
	}
	return x >= radius && x <= Width-radius && y >= radius && y <= Height-radius
}
