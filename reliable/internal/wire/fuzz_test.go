package wire

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParsers shows each input to every parser. Whatever one accepts must be
// within the format's limits, and must survive being written and read again.
func FuzzParsers(f *testing.F) {
	params := Params{
		Protocol: "arena/3", Channels: []Limits{{ReliableOrdered, 100, 200, 8}},
		MaxDatagram: 1200, AckDelay: MaxAckDelay, Timeout: MaxTimeout, Token: []byte("token"),
	}
	for _, seed := range [][]byte{
		new(Hello).Append(nil),
		new(Reply).Append(nil),
		new(Reset).Append(nil),
		(&Init{Noise: make([]byte, KeySize+TagSize)}).Append(nil),
		(&Response{Noise: make([]byte, KeySize+TagSize)}).Append(nil),
		append([]byte{0x4f, 1, 2, 3, 4, 5, 6, 7, 8}, make([]byte, TagSize)...),
		params.Append(nil, false),
		params.Append(nil, true),
		[]byte("\x0a\x05\x05\x00\x02no"),
		[]byte("\x09\x00\x04\x42\x81\xc1\x03"),
		[]byte("\x01\x02\x03\x04\x02\x01\x07\x00\x00\xe8\x07\x0312345678\x0412345678\x05\x00\x07\x03bye"),
		[]byte("\x41\x02hi\x80\x01\x00\x00\x02hi\xc1\x01\xd1\x03\x01x\xe0\x02\x00\x00\xd1\x03\x01x\xa0\x03\x00\x00end"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkDatagrams(t, data)
		for _, either := range []bool{false, true} {
			checkAck(t, data, either)
			checkParams(t, data, either)
			checkFrames(t, data, Format{MaxWhole: FragmentSize(MinDatagram), Resizable: either})
		}
	})
}

func checkDatagrams(t *testing.T, data []byte) {
	var h Header
	accepted := 0
	for _, d := range []interface {
		Parse([]byte) bool
		Append([]byte) []byte
	}{new(Hello), new(Reply), new(Init), new(Response), new(Reset), &h} {
		if !d.Parse(data) {
			continue
		}
		accepted++
		written := d.Append(nil)
		switch d.(type) {
		case *Hello:
			written = bytes.TrimRight(written, "\x00") // padding may be anything
		case *Header:
			require.Len(t, written, h.Size())
			require.GreaterOrEqual(t, len(data), h.Size()+TagSize)
		default:
			require.Len(t, written, len(data))
		}
		require.Equal(t, data[:len(written)], written)
	}
	require.LessOrEqual(t, accepted, 1, "a datagram has one type")
}

func checkAck(t *testing.T, data []byte, wide bool) {
	var ack Ack
	if rest, err := ack.Parse(data, wide); err == nil {
		require.LessOrEqual(t, len(ack.Runs), MaxRuns)
		require.Equal(t, data, append(ack.Append(nil), rest...))
	}
}

func checkParams(t *testing.T, data []byte, fromServer bool) {
	var p, again Params
	if p.Parse(data, fromServer) != nil {
		return
	}
	if fromServer && p.Refusal != nil {
		p = Params{Refusal: p.Refusal}
		require.LessOrEqual(t, len(p.Refusal.Reason), MaxReason)
	} else {
		require.True(t, len(p.Protocol) <= MaxProtocol && len(p.Channels) > 0 && len(p.Channels) <= MaxChannels)
		require.True(t, p.MaxDatagram >= MinDatagram && p.AckDelay >= 0 && p.AckDelay <= MaxAckDelay)
		require.True(t, p.Timeout >= MinTimeout && p.Timeout <= MaxTimeout)
		for _, l := range p.Channels {
			require.True(t, 0 <= l.MaxMessage && l.MaxMessage <= l.Window && l.WindowMessages > 0)
		}
	}
	// What belongs to the other role is read, and not written.
	if fromServer || len(p.Token) == 0 {
		p.Token = nil
	}
	if fromServer {
		p.Instance = 0
	} else {
		p.ConnID, p.Reset, p.Refusal = 0, Reset{}, nil
	}
	require.NoError(t, again.Parse(p.Append(nil, fromServer), fromServer))
	require.Equal(t, p, again)
}

func checkFrames(t *testing.T, data []byte, format Format) {
	var b Builder
	b.Reset(make([]byte, 0, len(data)), len(data))
	var frames []Frame
	for len(data) > 0 {
		var f Frame
		rest, err := f.Parse(data, format)
		if err != nil || f.Kind == FramePadding {
			break
		}
		require.Less(t, len(rest), len(data))
		require.True(t, f.Channel < MaxChannels && f.Size <= MaxMessage && (format.Resizable || len(f.Data) <= format.MaxWhole))
		require.True(t, f.Offset >= 0 && f.Offset+len(f.Data) <= f.Size)
		require.True(t, build(&b, format, &f), "the builder's encoding is the shortest")
		frames, data = append(frames, f), rest
	}
	require.Equal(t, frames, parseFrames(t, b.Bytes(), format))
}

// build adds the frame that f describes.
func build(b *Builder, format Format, f *Frame) bool {
	fragment := Fragment{f.Size, f.Offset, f.Data}
	switch f.Kind {
	case FrameUnreliable:
		return b.Unreliable(f.Channel, f.Data)
	case FrameReliable:
		return b.Reliable(f.Channel, f.ID, f.Data)
	case FrameUnreliableFragment:
		return b.UnreliableFragment(format, f.Channel, f.ID, fragment)
	case FrameReliableFragment:
		return b.ReliableFragment(format, f.Channel, f.ID, fragment)
	case FrameCredit:
		return b.Credit(f.Channel, f.Messages, f.Bytes)
	case FrameSkip:
		return b.Skip(f.Channel, f.ID, f.Size)
	case FrameClose:
		return b.Close(&f.Farewell)
	}
	return b.Nonce(f.Kind, f.Nonce)
}

func parseFrames(t require.TestingT, payload []byte, format Format) (frames []Frame) {
	for len(payload) > 0 {
		var f Frame
		var err error
		payload, err = f.Parse(payload, format)
		require.NoError(t, err)
		frames = append(frames, f)
	}
	return frames
}
