package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPacketNumberKnownAnswers(t *testing.T) {
	assert.Equal(t, uint64(0xa82f9b32), ExpandNumber(0xa82f30ea, 0x9b32, false), "RFC 9000, appendix A.3")
	assert.False(t, NeedsWide(0xac5c02, 0xabe8b3), "RFC 9000, appendix A.2: 16 bits")
	assert.True(t, NeedsWide(0xace8fe, 0xabe8b3), "RFC 9000, appendix A.2: 18 bits")
}

func TestPacketNumberExpandsAtTheEdges(t *testing.T) {
	for _, tc := range []struct {
		largest, low uint64
		wide         bool
		want         uint64
	}{
		{0, 0xffff, false, 0xffff}, // never below zero
		{0xffff, 0, false, 0x10000},
		{0x10000, 0xffff, false, 0xffff},
		{0xffff, 0x8000, false, 0x18000}, // a tie goes ahead
		{0xffff, 0x8001, false, 0x8001},
		{0xffff_ffff, 1, true, 0x1_0000_0001},
	} {
		assert.Equal(t, tc.want, ExpandNumber(tc.largest, tc.low, tc.wide), "%+v", tc)
	}
}

func TestHeaderSurvivesWhateverTheReceiverHasSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		acked := rapid.Uint64Max(1<<62).Draw(t, "acked")
		number := acked + rapid.OneOf(rapid.Uint64Range(1, 1<<31-1), rapid.Uint64Range(1<<15-2, 1<<15+2)).Draw(t, "ahead")
		largest := rapid.Uint64Range(acked, number+960).Draw(t, "largest")
		h := Header{
			FromServer: rapid.Bool().Draw(t, "server"), HasAck: rapid.Bool().Draw(t, "ack"),
			Ask: Ask(rapid.IntRange(0, 2).Draw(t, "ask")), Number: number, Wide: NeedsWide(number, acked),
		}
		h.WideAck = h.HasAck && rapid.Bool().Draw(t, "wide ack")
		if !h.FromServer {
			h.ConnID = rapid.Uint32().Draw(t, "id")
		}
		datagram := append(h.Append(nil), make([]byte, TagSize)...)

		var got Header
		require.False(t, got.Parse(datagram[:len(datagram)-1]))
		require.True(t, got.Parse(datagram))
		got.Number = ExpandNumber(largest, got.Number, got.Wide)
		require.Equal(t, h, got)
	})
}

func TestEveryHeaderLayout(t *testing.T) {
	for want, h := range map[string]Header{
		"\xc0\x04\x03":                         {FromServer: true},
		"\xcb\x04\x03\x02\x01":                 {FromServer: true, Wide: true, HasAck: true, Ask: AskSoon},
		"\x56\xdd\xcc\xbb\xaa\x04\x03":         {HasAck: true, WideAck: true, Ask: AskNow},
		"\x41\xdd\xcc\xbb\xaa\x04\x03\x02\x01": {Wide: true},
	} {
		h.ConnID, h.Number = 0xaabbccdd, 0xff01020304
		assert.Equal(t, []byte(want), h.Append(nil))
		assert.Len(t, want, h.Size())
	}
}
