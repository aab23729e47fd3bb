package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestHoldRoundsDown(t *testing.T) {
	const us = time.Microsecond
	for _, tc := range []struct {
		d    time.Duration
		code Hold
		back time.Duration
	}{
		{-time.Second, 0, 0},
		{249 * us, 0, 0},
		{1000 * us, 4, 1000 * us},
		{31_999 * us, 127, 31_750 * us},
		{32_000 * us, 128, 32_000 * us},
		{158_999 * us, 254, 158_000 * us},
	} {
		assert.Equal(t, tc.code, NewHold(tc.d))
		back, known := tc.code.Duration()
		assert.True(t, known)
		assert.Equal(t, tc.back, back)
	}
	for _, d := range []time.Duration{159 * time.Millisecond, time.Hour} {
		_, known := NewHold(d).Duration()
		assert.False(t, known, d)
	}
}

func TestAckRoundTripsAndExpandsUpwards(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ack := Ack{Wide: rapid.Bool().Draw(t, "wide"), Hold: Hold(rapid.Byte().Draw(t, "hold"))}
		previous, reach := rapid.Uint64Max(1<<62).Draw(t, "previous"), uint64(0xffff)
		if ack.Wide {
			reach = 0xffff_ffff
		}
		ack.Largest = previous + rapid.Uint64Max(reach).Draw(t, "ahead")
		ack.Runs = append([]byte{0x41}, rapid.SliceOfN(rapid.ByteMin(0x40), 0, MaxRuns-2).Draw(t, "runs")...)
		ack.Runs = append(ack.Runs, rapid.ByteMax(MaxRunLength).Draw(t, "final"))
		payload := ack.Append(nil)

		var got Ack
		_, err := got.Parse(payload[:rapid.IntRange(0, len(payload)-1).Draw(t, "cut")], ack.Wide)
		require.ErrorIs(t, err, ErrMalformed)
		frames, err := got.Parse(append(payload, "frames"...), ack.Wide)
		require.NoError(t, err)
		require.Equal(t, "frames", string(frames))
		got.Largest = got.Expand(previous)
		require.Equal(t, ack, got)
	})
}
