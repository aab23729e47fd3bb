package quantize

import "math"

// Every result here must be the same on every CPU. IEEE 754 promises that for
// addition, subtraction, multiplication, division and square root, provided
// that each is rounded by itself.

// mul returns a*b, rounded. Without the conversion, Go may fuse the product
// with a later addition, and does on arm64 and amd64 v3.
func mul(a, b float64) float64 {
	return float64(a * b)
}

// round returns the integer nearest to x. Halves go up.
func round(x float64) float64 {
	return math.Floor(x + 0.5)
}

// float32Error bounds, as a share of a value's size, how far rounding to
// float32 moves it.
const float32Error = 0x1p-24

// A vector is a [3]float32 widened for arithmetic.
type vector [3]float64

func widen(v [3]float32) vector {
	return vector{float64(v[0]), float64(v[1]), float64(v[2])}
}

func (v vector) narrow() [3]float32 {
	return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])}
}

func (v vector) plus(u vector) vector {
	return vector{v[0] + u[0], v[1] + u[1], v[2] + u[2]}
}

func (v vector) minus(u vector) vector {
	return vector{v[0] - u[0], v[1] - u[1], v[2] - u[2]}
}

func (v vector) times(k float64) vector {
	return vector{mul(v[0], k), mul(v[1], k), mul(v[2], k)}
}

func (v vector) dot(u vector) float64 {
	return mul(v[0], u[0]) + mul(v[1], u[1]) + mul(v[2], u[2])
}

func (v vector) length() float64 {
	return math.Sqrt(v.dot(v))
}

// normalizable reports whether one can divide by a length: it is not zero,
// infinite or NaN.
func normalizable(length float64) bool {
	return length > 0 && length <= math.MaxFloat64
}

func must[T any](codec *T, err error) *T {
	if err != nil {
		panic(err)
	}
	return codec
}

func abs(n int64) int64 {
	return max(n, -n)
}
