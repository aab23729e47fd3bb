package wire

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bitstream"
)

// A time is its seconds since the zero Time, and the nanoseconds after those.
// It has no zone and no monotonic reading, and decodes in UTC.
const (
	secondsBits = 40 // signed: some 17,000 years either way
	minSeconds  = -1 << (secondsBits - 1)
	maxSeconds  = 1<<(secondsBits-1) - 1
	maxNanos    = 999_999_999
	zeroUnix    = -62135596800 // time.Time{}.Unix()
)

func timeOf(seconds, nanos int64) time.Time { return time.Unix(seconds+zeroUnix, nanos).UTC() }

// CheckTime returns an error if t is too far from the present to be sent.
func CheckTime(t time.Time) error {
	if unix := t.Unix(); unix < minSeconds+zeroUnix || unix > maxSeconds+zeroUnix {
		return fmt.Errorf("%w: the Unix time %d is outside the years -17000..17000", bitstream.ErrRange, unix)
	}
	return nil
}

// secondsOf clamps a time that CheckTime refuses.
func secondsOf(t time.Time) int64 {
	return min(max(t.Unix(), minSeconds+zeroUnix), maxSeconds+zeroUnix) - zeroUnix
}

// WriteTime writes the instant of t.
func WriteTime(w *bitstream.Writer, t time.Time) {
	if err := CheckTime(t); err != nil {
		w.Fail(err)
	}
	w.WriteSigned(secondsOf(t), secondsBits)
	w.WriteRange(int64(t.Nanosecond()), 0, maxNanos)
}

// ReadTime reads what [WriteTime] wrote.
func ReadTime(r *bitstream.Reader) time.Time {
	seconds := r.ReadSigned(secondsBits)
	return timeOf(seconds, r.ReadRange(0, maxNanos))
}

// EqualTimes reports whether a and b encode alike. Unlike Time.Equal, it ignores monotonic readings.
func EqualTimes(a, b time.Time) bool { return a.Unix() == b.Unix() && a.Nanosecond() == b.Nanosecond() }

// AppendTime appends the two codes of a time.
func AppendTime(codes []uint64, t time.Time) []uint64 {
	return append(codes, uint64(secondsOf(t))&(1<<secondsBits-1), uint64(t.Nanosecond()))
}

// TimeAt undoes [AppendTime], for the first two of codes.
func TimeAt(codes []uint64) time.Time {
	const spare = 64 - secondsBits
	return timeOf(int64(codes[0]<<spare)>>spare, int64(min(codes[1], maxNanos)))
}
