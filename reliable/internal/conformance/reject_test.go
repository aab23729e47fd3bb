package conformance

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestViolationsCloseTheConnection(t *testing.T) {
	for name, tc := range map[string]struct {
		flags   byte
		payload []byte
	}{
		"ack cut short":           {hasAck, unhex("0100 00")},
		"ack without a final run": {hasAck, join(unhex("0100 00 41"), bytes.Repeat([]byte{0x80}, 47), []byte{0})},
		"ack begins empty":        {hasAck, unhex("0100 00 40 01")},
		"ack begins missing":      {hasAck, unhex("0100 00 81 00")},
		"ack of an unsent packet": {hasAck, unhex("0010 00 01")},
		"ack that falls":          {hasAck, unhex("0000 00 01")},
		"ack below packet 1":      {hasAck, unhex("0100 00 02")},

		"frame type 00":       {0, unhex("00")},
		"frame type 06":       {0, unhex("06")},
		"frame type 3f":       {0, unhex("3f")},
		"message cut short":   {0, unhex("43 02 61")},
		"fragment cut short":  {0, reliablePiece(ordered, 0, 500, 1)[:20]},
		"challenge cut short": {0, unhex("03 01020304050607")},
		"varint overflow":     {0, unhex("01 00 80808080808080808002 00")},
		"code of 2^32":        {0, unhex("05 00 8080808010 00")},
		"long reason":         {0, join(unhex("05 00 00"), sized(make([]byte, 256)))},

		"no such channel":          {0, unreliableFrame(channelCount, "")},
		"channel 32":               {0, creditFrame(32, 0, 0)},
		"unreliable on reliable":   {0, unreliableFrame(ordered, "")},
		"reliable on unreliable":   {0, reliableFrame(unreliable, 0, "")},
		"credit on unreliable":     {0, creditFrame(unreliable, 0, 0)},
		"skip on unreliable":       {0, skipFrame(sequenced, 0, 500)},
		"whole message above F":    {0, join(unhex("63"), make([]byte, fragmentSize+1))},
		"fragmented message of F":  {0, reliablePiece(ordered, 0, fragmentSize, 0)},
		"index past the end":       {0, unhex("e0 000000 a007 02")},
		"size changes":             {0, join(reliablePiece(ordered, 0, 465, 1), reliablePiece(ordered, 0, 466, 1))},
		"unreliable size changes":  {0, join(unreliablePiece(unreliable, 1, 465, 1), unreliablePiece(unreliable, 1, 466, 1))},
		"back before packet 1":     {0, unreliablePiece(unreliable, 3, 465, 1)},
		"reliable above maximum":   {0, reliablePiece(ordered, 0, maxMessage+1, 4)},
		"unreliable above maximum": {0, unreliablePiece(unreliable, 0, maxMessage+1, 4)},
		"skip above maximum":       {0, skipFrame(ordered, 0, maxMessage+1)},
		"id past the window":       {0, reliableFrame(unordered, windowMessages, "")},
		"bytes past the window": {0, join(
			reliablePiece(ordered, 0, maxMessage, 4), reliablePiece(ordered, 1, maxMessage, 4), reliableFrame(ordered, 2, "x"))},
		"credit for unsent messages": {0, creditFrame(ordered, 1, 0)},
		"credit for unsent bytes":    {0, creditFrame(ordered, 0, 1)},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := newWorld(t).connect(clientParams())
			c.write(c.seal(askNow|tc.flags, tc.payload))
			frames := framesOf(c.receive())
			require.Len(t, only(closing, frames), 1)
			require.Equal(t, uint64(causeViolation), frames[0].cause)
			require.Less(t, c.acked, c.sent)
			closed := c.poll(reliable.Closed)
			require.Len(t, closed, 1)
			require.ErrorIs(t, closed[0].Err, reliable.ErrViolation)
		})
	}
}

func TestOvertakenAckIsNotJudged(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	late := c.seal(hasAck, unhex("0010 00 01"), unreliableFrame(unreliable, "hi"))
	c.acknowledge()
	c.write(late)
	require.Equal(t, []string{"hi"}, c.messages())
}

func TestBadDataPacketsAreDropped(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	message := unreliableFrame(unreliable, "hi")
	c.write(c.sealAs(1000, 0))
	good := c.sealAs(1001, askNow, message)
	for name, datagram := range map[string][]byte{
		"reserved flag":     c.sealAs(1001, askNow|0x20, message),
		"ask 3":             c.sealAs(1001, askNow|askSoon, message),
		"wide ack, no ack":  c.sealAs(1001, askNow|wideAck, message),
		"server's role":     c.sealAs(1001, askNow|fromServer, message),
		"number 0":          c.sealAs(0, askNow, message),
		"a repeat":          c.sealAs(1000, askNow, message),
		"960 behind":        c.sealAs(40, askNow, message),
		"over max datagram": c.sealAs(1001, askNow, bytes.Repeat(message, 295)),
		"far ahead, forged": flipped(c.sealAs(1<<30, askNow|wide, message), 12),
		"empty":             {},
		"unknown type":      join([]byte{0x03}, make([]byte, 200)),
		"short hello":       c.hello()[:127],
		"foreign hello":     flipped(c.hello(), 3),
		"oversized hello":   join(c.hello(), make([]byte, 1453-128)),
		"a reply":           join([]byte{0x81}, make([]byte, 85)),
		"a reset":           join([]byte{0x83}, c.server[idReset]),
	} {
		require.Nil(t, c.ask(datagram), name)
	}
	for i := range good {
		require.Nil(t, c.ask(good[:i]), "cut to %d bytes", i)
		if answer := c.ask(flipped(good, i)); 1 <= i && i <= 4 {
			require.Len(t, answer, 17, "an unknown id gets a reset")
			require.NotEqual(t, c.server[idReset], answer[1:])
		} else {
			require.Nil(t, answer, "byte %d flipped", i)
		}
	}
	require.Empty(t, c.poll(reliable.Message, reliable.Closed))

	c.write(c.sealAs(41, 0, unreliableFrame(unreliable, "959 behind")))
	c.write(good)
	require.Equal(t, []string{"959 behind", "hi"}, c.messages())
}
