package wire

import "math"

// These functions do what a codec of package quantize does in its commonest case.
// They inline, so a schema's numbers become constants. Each conversion to float64
// forbids a fused add, which would round otherwise.

// Level returns the level that is first+code steps from zero. Generated code uses it
// only for a range whose every code it decodes as [quantize.Float.Decode] does.
func Level(code uint64, first int64, step float64) float64 {
	return float64(float64(int64(code)+first) * step)
}

// AngleCode is [quantize.Angle.Encode] for an x that is less than a turn from zero.
func AngleCode(x, turn float64, bits uint) uint64 {
	steps := int64(1) << bits
	step := turn / float64(steps)
	return uint64(int64(math.Floor(float64(x/step)+0.5)) & (steps - 1))
}
