package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawLimits(t *rapid.T) Limits {
	l := Limits{Mode: Mode(rapid.Byte().Draw(t, "mode")), MaxMessage: rapid.IntRange(0, MaxMessage).Draw(t, "message")}
	l.Window = rapid.IntRange(l.MaxMessage, MaxWindow).Draw(t, "window")
	l.WindowMessages = rapid.IntRange(1, MaxWindowMessages).Draw(t, "messages")
	return l
}

func TestParamsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Params{
			Protocol:    rapid.StringN(0, -1, MaxProtocol).Draw(t, "protocol"),
			Channels:    rapid.SliceOfN(rapid.Custom(drawLimits), 1, MaxChannels).Draw(t, "channels"),
			MaxDatagram: rapid.IntRange(MinDatagram, 65535).Draw(t, "datagram"),
			Timestamps:  rapid.Bool().Draw(t, "timestamps"),
			AckDelay:    time.Duration(rapid.IntRange(0, 150).Draw(t, "delay")) * time.Millisecond,
			Timeout:     time.Duration(rapid.IntRange(100, 86_400_000).Draw(t, "timeout")) * time.Millisecond,
		}
		role := rapid.SampledFrom([]string{"client", "server", "refusal"}).Draw(t, "role")
		switch role {
		case "client":
			p.Instance, p.Token = rapid.Uint64().Draw(t, "instance"), rapid.SliceOfN(rapid.Byte(), 1, 554).Draw(t, "token")
			p.Ticket = Ticket(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "ticket"))
			p.Data = rapid.SliceOfN(rapid.Byte(), 1, MaxConnectData).Draw(t, "data")
		case "server":
			p.ConnID, p.Reset = rapid.Uint32().Draw(t, "id"), Reset(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "reset"))
		default:
			p = Params{Refusal: new(drawFarewell(t))}
		}
		fromServer := role != "client"
		list := p.Append(nil, fromServer)

		var got Params
		require.NoError(t, got.Parse(list, fromServer))
		require.Equal(t, p, got)
		require.ErrorIs(t, got.Parse(list, !fromServer), ErrMalformed)
		require.ErrorIs(t, got.Parse(list[:rapid.IntRange(0, len(list)-1).Draw(t, "cut")], fromServer), ErrMalformed)
	})
}

func TestATicketOrDataOfTheWrongSizeIsMalformed(t *testing.T) {
	p := Params{Channels: []Limits{{ReliableOrdered, 1, 1, 1}}, MaxDatagram: MinDatagram, Timeout: MinTimeout}
	parse := func(id, size byte) error {
		list := append(p.Append(nil, false), id, size)
		return new(Params).Parse(append(list, make([]byte, size)...), false)
	}
	require.NoError(t, parse(13, 16))
	require.ErrorIs(t, parse(13, 15), ErrMalformed)
	require.ErrorIs(t, parse(13, 17), ErrMalformed)
	require.NoError(t, parse(14, 32))
	require.ErrorIs(t, parse(14, 33), ErrMalformed)
}

func TestAnnouncedDelayRoundsUp(t *testing.T) {
	p := Params{Channels: []Limits{{ReliableOrdered, 1, 1, 1}}, MaxDatagram: MinDatagram, Timeout: MinTimeout, AckDelay: time.Second / 60}
	require.NoError(t, p.Parse(p.Append(nil, false), false))
	require.Equal(t, 17*time.Millisecond, p.AckDelay)
}
