package wire

import "math"

// Each of these functions returns x plus t times the way between from and to.
// If that way is nothing, or is not finite, it returns x as it is.

// Finite reports whether no part is NaN or infinite.
func Finite[T float](parts ...T) bool {
	for _, x := range parts {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return false
		}
	}
	return true
}

// moves reports whether by is finite and not zero.
func moves(by float64) bool { return by != 0 && math.Abs(by) <= math.MaxFloat64 }

// AdvanceNumber moves along a line.
func AdvanceNumber[T float](x, from, to T, t float64) T {
	by := float64((float64(to) - float64(from)) * t) // the conversion forbids a fused add, which would round otherwise
	if !moves(by) {
		return x
	}
	return T(float64(x) + by)
}

// AdvanceInteger moves along a line, to the nearest whole number within lo..hi. Halves go up.
func AdvanceInteger[T integer](x, from, to T, t, lo, hi float64) T {
	by := float64((float64(to) - float64(from)) * t)
	if !moves(by) {
		return x
	}
	return T(min(max(float64(x)+math.Floor(by+0.5), lo), hi))
}

// AdvanceAngle turns the short way, to an angle that is at least 0 and less than a turn.
func AdvanceAngle[T float](x, from, to T, t, turn float64) T {
	way := float64(to) - float64(from)
	by := float64((way - float64(turn*math.Floor(way/turn+0.5))) * t)
	if !moves(by) {
		return x
	}
	angle := float64(x) + by
	x = T(angle - float64(turn*math.Floor(angle/turn)))
	if x < 0 || x >= T(turn) { // by rounding
		return 0
	}
	return x
}

// AdvanceRotation follows x with t of the shorter rotation that takes from to to.
func AdvanceRotation[T ~[4]float32](x, from, to T, t float64) T {
	if from == to {
		return x
	}
	way := rotation(to).times(rotation(from).inverse())
	if way.w < 0 {
		t = -t // the opposite quaternion is the same rotation, by the short way
	}
	sin := way.sin()
	half := math.Atan2(sin, math.Abs(way.w)) * t
	if !moves(half) {
		return x
	}
	q := way.turning(half).times(rotation(x))
	return T{float32(q.x), float32(q.y), float32(q.z), float32(q.w)}
}

// AdvanceDirection turns x by t of the arc between from and to. Opposite directions have no one arc.
func AdvanceDirection[T ~[3]float32](x, from, to T, t float64) T {
	if from == to {
		return x
	}
	way := direction(from).times(direction(to)) // the cross product, and minus the dot product
	sin := way.sin()
	half := math.Atan2(sin, -way.w) * t / 2
	if sin == 0 || !moves(half) {
		return x
	}
	turn := way.turning(half)
	q := turn.times(direction(x)).times(turn.inverse())
	return T{float32(q.x), float32(q.y), float32(q.z)}
}

type quaternion struct{ x, y, z, w float64 }

// rotation returns q at unit length. Like the codec, it takes one with no length for the identity.
func rotation(q [4]float32) quaternion {
	x, y, z, w := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	length := math.Sqrt(x*x + y*y + z*z + w*w)
	if !moves(length) {
		return quaternion{w: 1}
	}
	return quaternion{x / length, y / length, z / length, w / length}
}

func direction(v [3]float32) quaternion {
	return quaternion{float64(v[0]), float64(v[1]), float64(v[2]), 0}
}

func (q quaternion) inverse() quaternion { return quaternion{-q.x, -q.y, -q.z, q.w} }

// sin returns the length of q's axis.
func (q quaternion) sin() float64 { return math.Sqrt(q.x*q.x + q.y*q.y + q.z*q.z) }

// turning returns the rotation about q's axis by twice an angle.
func (q quaternion) turning(half float64) quaternion {
	scale := math.Sin(half) / q.sin()
	return quaternion{q.x * scale, q.y * scale, q.z * scale, math.Cos(half)}
}

func (q quaternion) times(p quaternion) quaternion {
	return quaternion{
		q.w*p.x + q.x*p.w + q.y*p.z - q.z*p.y,
		q.w*p.y + q.y*p.w + q.z*p.x - q.x*p.z,
		q.w*p.z + q.z*p.w + q.x*p.y - q.y*p.x,
		q.w*p.w - q.x*p.x - q.y*p.y - q.z*p.z,
	}
}
