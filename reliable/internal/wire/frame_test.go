package wire

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawFarewell(t *rapid.T) Farewell {
	return Farewell{Cause(rapid.Byte().Draw(t, "cause")), rapid.Uint32().Draw(t, "code"), rapid.StringN(0, -1, MaxReason).Draw(t, "reason")}
}

func drawFrame(t *rapid.T, format Format) Frame {
	fragmentSize := format.MaxWhole
	f := Frame{Kind: rapid.SampledFrom([]Kind{
		FrameCredit, FrameSkip, FrameChallenge, FrameProof, FrameClose,
		FrameUnreliable, FrameReliable, FrameUnreliableFragment, FrameReliableFragment,
	}).Draw(t, "kind")}
	data := func(n int) []byte { return bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, n) }
	switch f.Kind {
	case FrameChallenge, FrameProof:
		return Frame{Kind: f.Kind, Nonce: rapid.Uint64().Draw(t, "nonce")}
	case FrameClose:
		return Frame{Kind: f.Kind, Farewell: drawFarewell(t)}
	case FrameCredit:
		f.Messages, f.Bytes = rapid.Uint64().Draw(t, "messages"), rapid.Uint64().Draw(t, "bytes")
	case FrameSkip:
		f.Size = rapid.IntRange(0, MaxMessage).Draw(t, "size")
	case FrameUnreliable, FrameReliable:
		f.Size = rapid.IntRange(0, fragmentSize).Draw(t, "size")
		f.Data = data(f.Size)
	default:
		f.Size = rapid.IntRange(fragmentSize+1, MaxMessage).Draw(t, "size")
		f.Offset = fragmentSize * rapid.IntRange(0, (f.Size-1)/fragmentSize).Draw(t, "index")
		length := fragmentSize
		if format.Resizable {
			f.Size = rapid.IntRange(1, MaxMessage).Draw(t, "any size")
			f.Offset = rapid.IntRange(0, f.Size-1).Draw(t, "offset")
			length = rapid.IntRange(1, fragmentSize).Draw(t, "length")
		}
		f.Data = data(min(length, f.Size-f.Offset))
	}
	if f.Kind != FrameCredit && f.Kind != FrameUnreliable {
		f.ID = rapid.Uint64Max(1<<24-1).Draw(t, "id")
	}
	f.Channel = rapid.IntRange(0, MaxChannels-1).Draw(t, "channel")
	return f
}

func TestFramesThatFitRoundTripAndOthersLeaveNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		datagram := rapid.IntRange(MinDatagram, MaxDatagram).Draw(t, "datagram")
		format := Format{MaxWhole: FragmentSize(datagram), Resizable: rapid.Bool().Draw(t, "resizable")}
		limit := datagram - TagSize
		var b Builder
		b.Reset(append(make([]byte, 0, limit), "header"...), limit)
		var want []Frame
		for range rapid.IntRange(1, 30).Draw(t, "frames") {
			f, before := drawFrame(t, format), slices.Clone(b.Bytes())
			if build(&b, format, &f) {
				want = append(want, f)
			} else {
				require.Equal(t, before, b.Bytes())
			}
		}
		require.NotEmpty(t, want, "any one frame fits")
		require.LessOrEqual(t, len(b.Bytes()), limit)
		require.Equal(t, want, parseFrames(t, bytes.TrimPrefix(b.Bytes(), []byte("header")), format))
	})
}

func TestWidestFragmentFitsBesideTheWidestHeaderAndAShortAck(t *testing.T) {
	size := FragmentSize(MinDatagram)
	front := (&Header{Wide: true}).Append(make([]byte, 0, MinDatagram))
	front = (&Ack{Wide: true, Runs: []byte{0x41, 0x81, 0x01}}).Append(front)
	var b Builder
	b.Reset(front, MinDatagram-TagSize)
	widest := Fragment{Size: MaxMessage, Offset: (MaxMessage/size - 1) * size, Data: make([]byte, size)}
	assert.True(t, b.UnreliableFragment(Format{MaxWhole: size}, 0, math.MaxInt32, widest))

	front = (&Header{Wide: true}).Append(front[:0])
	b.Reset((&Ack{Runs: []byte{0x01}}).Append(front), MinDatagram-TagSize)
	assert.True(t, b.UnreliableFragment(Format{MaxWhole: size, Resizable: true}, 0, math.MaxInt32, widest))
}

func TestPaddingIsOnlyForAPeerThatAnnouncedACeiling(t *testing.T) {
	var b Builder
	b.Reset(make([]byte, 0, 100), 100)
	b.Pad(50)
	assert.Len(t, b.Bytes(), 50)
	assert.Equal(t, []Frame{{Kind: FramePadding}}, parseFrames(t, b.Bytes(), Format{Resizable: true}))
	_, err := new(Frame).Parse(b.Bytes(), Format{})
	assert.ErrorIs(t, err, ErrMalformed)
}

func TestAFixedConnectionsProbeHasTheExactSizeAndATrueAck(t *testing.T) {
	fates := func(ack Ack) (all []Run) {
		for _, b := range ack.Runs {
			kind := cmp.Or(Run(b).Kind(), RunArrived)
			all = append(all, slices.Repeat([]Run{kind}, int(Run(b).Len()))...)
		}
		return all
	}
	for runs := 1; runs <= MaxRuns; runs++ {
		for size := 480; size <= 496; size++ {
			ack := Ack{Largest: 900, Runs: append(slices.Repeat([]byte{0x42, 0x81, 0xc3}, MaxRuns)[:runs-1], 0x05)}
			want := fates(ack)
			var b Builder
			b.Reset(make([]byte, 0, 496), 496)
			b.PadFixed(size, ack)
			require.Len(t, b.Bytes(), size)

			frames, err := ack.Parse(b.Bytes(), false)
			require.NoError(t, err)
			got := fates(ack)
			if runs > MaxRuns-8 { // it may leave out the oldest
				want = want[:len(got)]
			}
			require.Equal(t, want, got)
			require.Equal(t, slices.Repeat([]Frame{{Kind: FrameProof}}, len(frames)/9), parseFrames(t, frames, Format{}))
		}
	}
}

func TestMessageIDSurvivesAWrap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		next := rapid.Uint64Range(1, 1000).Draw(t, "wraps")<<24 + rapid.Uint64Max(200).Draw(t, "offset") - 100
		id := rapid.Uint64Range(next-1<<23+1, next+MaxWindowMessages).Draw(t, "id")
		var b Builder
		b.Reset(make([]byte, 0, 8), 8)
		require.True(t, b.Reliable(0, id, nil))
		require.Equal(t, id, parseFrames(t, b.Bytes(), Format{MaxWhole: 1})[0].ExpandID(next))
	})
}

func TestLongReasonIsCutBetweenCharacters(t *testing.T) {
	assert.Equal(t, strings.Repeat("a", 255), NewFarewell(0, 0, strings.Repeat("a", 256)).Reason)
	assert.Equal(t, strings.Repeat("é", 127), NewFarewell(0, 0, strings.Repeat("é", 200)).Reason)
	assert.Equal(t, strings.Repeat("😀", 63), NewFarewell(0, 0, strings.Repeat("😀", 64)).Reason)
	assert.Len(t, NewFarewell(0, 0, strings.Repeat("\x80", 300)).Reason, 251, "bytes that are no text")
}
