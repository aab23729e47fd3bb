package wire

import "github.com/gamewire/gamewire/quantize"

// These functions clamp, so that any value has a code and any code a value. A World
// has already refused what [CheckRange] and its like would.

// BoolCode returns 1 for true and 0 for false.
func BoolCode(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// RangeCode returns v-lo, after clamping v to lo..hi.
func RangeCode[T integer](v, lo, hi T) uint64 {
	return uint64(min(max(v, lo), hi)) - uint64(lo)
}

// RangeValue undoes [RangeCode]. Codes above the last give hi.
func RangeValue(code uint64, lo, hi int64) int64 {
	return lo + int64(min(code, uint64(hi-lo)))
}

// EnumCode returns v's index in members, which are sorted, or 0 if it has none.
func EnumCode[T integer](v T, members []T) uint64 {
	if i, found := indexOf(v, members); found {
		return uint64(i)
	}
	return 0
}

// EnumValue undoes [EnumCode]. Codes above the last give the first member.
func EnumValue[T integer](code uint64, members []T) T {
	if code >= uint64(len(members)) {
		return members[0]
	}
	return members[code]
}

// AppendRotation appends the four codes of a rotation.
func AppendRotation(codes []uint64, c quantize.RotationCode) []uint64 {
	return append(codes, uint64(c.Largest), uint64(c.Parts[0]), uint64(c.Parts[1]), uint64(c.Parts[2]))
}

// RotationAt undoes [AppendRotation], for the first four of codes.
func RotationAt(codes []uint64) quantize.RotationCode {
	return quantize.RotationCode{
		Largest: uint8(codes[0]),
		Parts:   [3]uint32{uint32(codes[1]), uint32(codes[2]), uint32(codes[3])},
	}
}
