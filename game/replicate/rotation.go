package replicate

import "math"

// A rotation is four columns, as package quantize makes them: which part of a unit
// quaternion is the largest, and then the other three.
const rotationColumns = 4

// A quaternion is x, y, z and w, in the steps of a rotation's parts.
type quaternion [4]int64

// zero returns the number that stands for 0 in a part of a rotation.
func (c *column) zero() int64 { return int64(^uint64(0) >> (c.unused & 63) >> 1) }

// expand returns a whole quaternion from its three parts.
func expand(largest uint64, parts []uint64, zero int64) (q quaternion) {
	square := 2 * zero * zero
	for k, n := range parts[:3] {
		part := int64(n) - zero
		q[partIndex(k, largest)] = part
		square -= part * part
	}
	// Below 2^48 a float64's square root is never rounded up to a whole number.
	q[largest&3] = int64(math.Sqrt(float64(min(max(square, 0), 1<<48))))
	return q
}

// partIndex returns where in a quaternion the k'th part that is sent belongs.
func partIndex(k int, largest uint64) int {
	if k >= int(largest&3) {
		return k + 1
	}
	return k
}

// reframe gives the rotation at the start of a row the parts that it would have with
// another one left out. They may not fit their columns. Without this, an entity that
// turns smoothly would seem to jump whenever another part becomes the largest.
func reframe(row []uint64, largest uint64, zero int64) {
	if row[0] == largest {
		return
	}
	q := expand(row[0], row[1:], zero)
	sign := int64(1)
	if q[largest&3] < 0 {
		sign = -1
	}
	for k := range 3 {
		row[1+k] = uint64(zero + sign*q[partIndex(k, largest)])
	}
}

// reframe does that to both rows of a basis, for the rotation that begins at some column, and reports
// whether it had to. The rows are shared, so the basis then has copies, which are kept in scratch.
func (b *basis) reframe(s *shape, first int, largest uint64, scratch *[2][]uint64) bool {
	if largest == b.base[first] && largest == b.older[first] {
		return false
	}
	scratch[0] = append(scratch[0][:0], b.base...)
	scratch[1] = append(scratch[1][:0], b.older...)
	b.base = scratch[0]
	b.older = scratch[1]
	reframe(b.base[first:], largest, s.columns[first+1].zero())
	reframe(b.older[first:], largest, s.columns[first+1].zero())
	return true
}

// Half-angles are in units of 2^-20 radians, and count up to maxHalfAngle.
const angleShift, maxHalfAngle = 20, 2 << 20

// turn returns how far a part of a rotation moves, if the term's column and the next
// two are an angular velocity about the world's axes. The weight makes that a half-angle.
func (t *term) turn(s *shape, b *basis, row []uint64, column int) int64 {
	var h [3]int64
	var square int64
	for axis := range h {
		angle := t.weight * b.spin(s, row, t.column+axis) >> weightShift
		h[axis] = min(max(angle, -maxHalfAngle), maxHalfAngle)
		square += h[axis] * h[axis]
	}
	square >>= angleShift
	fourth := square * square >> angleShift
	sinc := 1<<angleShift - square/6 + fourth/120
	cosLessOne := fourth/24 - square/2

	part := int(t.feature - featureTurn)
	first := column - part - 1
	q := expand(row[first], b.base[first+1:], s.columns[column].zero())
	i := partIndex(part, row[first])
	product := -(h[0]*q[0] + h[1]*q[1] + h[2]*q[2]) // part i of the quaternion (h, 0) times q
	if i < 3 {
		j, k := (i+1)%3, (i+2)%3
		product = h[i]*q[3] + h[j]*q[k] - h[k]*q[j]
	}
	return ((product>>angleShift)*sinc + q[i]*cosLessOne) >> angleShift
}

// spin returns the rate of a column that is part of an angular velocity.
func (b *basis) spin(s *shape, row []uint64, column int) int64 {
	if s.columns[column].float {
		return b.realRate(row, column)
	}
	return b.rate(s, row, column)
}
