package wire

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASeriesIsWrittenAsItsMessagesWouldBeOneByOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var single, together Builder
		single.Reset(make([]byte, 0, 4000), 4000)
		together.Reset(make([]byte, 0, 4000), 4000)
		id := uint64(1<<24 - 2)
		for channel := range rapid.IntRange(1, 3).Draw(t, "series") {
			kind := rapid.SampledFrom([]Kind{FrameReliable, FrameUnreliable}).Draw(t, "kind")
			var frames, message []byte
			for _, size := range rapid.SliceOfN(rapid.IntRange(0, 200), 1, 4).Draw(t, "sizes") {
				message = rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "message")
				frame := make([]byte, WholeSize(kind, size))
				PutWhole(frame, kind, uint8(channel), message)
				if kind == FrameReliable {
					SetID(frame, id)
					single.Reliable(channel, id, message)
					id++
				} else {
					single.Unreliable(channel, message)
				}
				frames = append(frames, frame...)
			}
			together.Series(frames, len(message))
			require.Equal(t, single.Len(), together.Len())
			require.Equal(t, single.Room(), together.Room())
			if rapid.Bool().Draw(t, "credit") {
				single.Credit(0, 1, 2)
				together.Credit(0, 1, 2)
			}
		}
		require.Equal(t, single.Bytes(), together.Bytes())
	})
}

// FuzzSeries checks that a series holds only what Frame.Parse would have made of the same bytes.
func FuzzSeries(f *testing.F) {
	f.Add([]byte{0x41, 1, 'a', 0x41, 0, 0x61, 'b', 'c'})
	f.Add([]byte{0x80, 0xff, 0xff, 0xff, 1, 'a', 0x80, 0, 0, 0, 0x81, 0, 'b', 0xa0, 2, 0, 0})
	f.Add([]byte{0x40, 0x81, 0x80, 0, 'a'})
	f.Add([]byte{0x40, 1, 'a', 0x40, 0x80})
	f.Add([]byte{0x40, 0, 0x40})
	f.Add([]byte{0x80, 0, 0})
	f.Fuzz(func(t *testing.T, payload []byte) {
		const maxSize = 300
		var s Series
		if s.Parse(payload, maxSize); s.Count == 0 {
			return
		}
		frames := s.Frames
		var bytes, largest int
		for i := range s.Count {
			var frame Frame
			var err error
			payload, err = frame.Parse(payload, Format{MaxWhole: maxSize})
			require.NoError(t, err)
			require.Equal(t, []any{s.Kind, s.Channel}, []any{frame.Kind, frame.Channel})
			if s.Kind == FrameReliable {
				require.Equal(t, (s.ID+uint64(i))%(1<<24), frame.ID)
			}
			var message []byte
			message, frames = NextMessage(frames)
			require.Equal(t, frame.Data, message)
			bytes += len(message)
			largest = max(largest, len(message))
		}
		require.Empty(t, frames)
		require.Equal(t, []int{bytes, largest}, []int{s.Bytes, s.Largest})
	})
}
