package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATimestampFollowsItsAck(t *testing.T) {
	onWire := []byte{0x09, 0x00, 0x04, 0x03, 0x07, 0xa0, 0x0f} // the example in docs/protocol.md
	sent := Ack{Largest: 9, Hold: 4, Runs: []byte{3}, Stamped: true, SentAt: NewTimestamp(time.Second)}
	require.Equal(t, onWire, sent.Append(nil))

	var got Ack
	frames, err := got.Parse(append(onWire, "frames"...), false)
	require.NoError(t, err)
	rest, err := got.ParseTimestamp(frames)
	require.NoError(t, err)
	require.Equal(t, sent, got)
	require.Equal(t, "frames", string(rest))

	_, err = got.ParseTimestamp(frames[:2])
	require.ErrorIs(t, err, ErrMalformed, "cut short")
	_, err = new(Frame).Parse(frames, Format{Timestamps: true})
	require.ErrorIs(t, err, ErrMalformed, "not after an ack")
}
