package conformance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// bodies returns the frames that the server sends within a second, as bytes.
func (c *client) bodies() (b []byte) {
	for range 100 {
		if packets := c.receive(); len(packets) > 0 {
			for _, p := range packets {
				b = join(b, p.body)
			}
			c.acknowledge()
			continue
		}
		c.Advance(10 * time.Millisecond)
	}
	return b
}

func TestServerWritesEachFrameAsSpecified(t *testing.T) {
	send := func(channel int, messages ...[]byte) func(*client, *reliable.Conn) {
		return func(c *client, conn *reliable.Conn) {
			for _, m := range messages {
				require.NoError(c.t, conn.Send(channel, m))
			}
			conn.Flush()
		}
	}
	for name, tc := range map[string]struct {
		act  func(*client, *reliable.Conn)
		want []byte
	}{
		"unreliable":    {send(unreliable, []byte("hi"), []byte("yo")), unhex("43 02 6869  63 796f")},
		"reliable":      {send(unordered, []byte("hi"), nil), unhex("81 000000 02 6869  a1 010000")},
		"largest whole": {send(ordered, pattern(0, 464)), join(unhex("a0 000000"), pattern(0, 464))},
		"reliable fragments": {
			send(ordered, pattern(0, 600)),
			join(unhex("e0 000000 d804 00"), pattern(0, 464), unhex("e0 000000 d804 01"), pattern(464, 600)),
		},
		"unreliable fragments": {
			send(sequenced, pattern(0, 600)),
			join(unhex("c4 00 d804 00"), pattern(0, 464), unhex("c4 01 d804 01"), pattern(464, 600)),
		},
		"credit": {func(c *client, _ *reliable.Conn) {
			var frames []byte
			for id := range uint64(windowMessages) {
				frames = join(frames, reliableFrame(unordered, id, "twenty bytes of data"))
			}
			c.send(frames)
			c.poll()
		}, unhex("01 01 08 a001")},
		"proof": {
			func(c *client, _ *reliable.Conn) { c.write(c.seal(0, unhex("03 0102030405060708"))) },
			unhex("04 0102030405060708"),
		},
		"close": {func(_ *client, conn *reliable.Conn) { conn.Close(300, "bye") }, unhex("05 00 ac02 03 627965")},
	} {
		t.Run(name, func(t *testing.T) {
			c, conn := newWorld(t).connect(clientParams())
			tc.act(c, conn)
			require.Equal(t, tc.want, c.bodies())
		})
	}
}

func TestServerWritesAcksAsSpecified(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams()) // packets 1 and 2
	c.write(c.sealAs(5, 0, unreliableFrame(sequenced, "new")))
	c.write(c.sealAs(6, 0))
	c.write(c.sealAs(4, askNow, unreliableFrame(sequenced, "stale")))
	require.Equal(t, unhex("0600 00 42 c1 81 02"), c.receive()[0].ack)

	c.write(c.sealAs(0x12345, askNow|wide))
	p := c.receive()[0]
	require.NotZero(t, p.flags&wideAck)
	require.Equal(t, unhex("45230100 00"), p.ack[:5])
}

func TestAckComesWithinTheAnnouncedDelayAndSaysHowLongItWasHeld(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	c.write(c.seal(askSoon))
	sentAt := c.Now()
	var packets []packet
	require.True(t, c.AdvanceUntil(25*time.Millisecond, func() bool {
		packets = c.opened(drain(c.sock))
		return len(packets) > 0
	}))
	require.Equal(t, c.sent, c.acked)
	require.Equal(t, byte(c.Now().Sub(sentAt)/(250*time.Microsecond)), packets[0].ack[2])
}

func TestPacketsWidenWhileAcksLag(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	acked := c.largest
	for c.largest < acked+32700 {
		c.write(c.seal(askNow))
		c.skim()
	}
	c.acked = c.sent - 1
	for c.largest < acked+32770 {
		for _, p := range c.send() {
			if p.number-acked >= 32768 != (p.flags&wide != 0) {
				t.Fatalf("packet %d has flags %02x", p.number, p.flags)
			}
		}
	}
	c.acknowledge()
	require.Zero(t, c.send()[0].flags&wide)
}

func TestSenderStopsAtEachWindowUntilCredited(t *testing.T) {
	for name, tc := range map[string]struct{ size, fit uint64 }{
		"messages": {10, windowMessages},
		"bytes":    {1500, 2},
	} {
		t.Run(name, func(t *testing.T) {
			c, conn := newWorld(t).connect(clientParams())
			for range 20 {
				require.NoError(t, conn.Send(ordered, pattern(0, tc.size)))
			}
			conn.Flush()
			frames := c.listen(time.Second)
			require.Equal(t, tc.fit-1, frames[len(frames)-1].id)

			c.write(c.seal(askSoon, creditFrame(ordered, 1, tc.size), creditFrame(ordered, 0, 0)))
			frames = c.listen(time.Second)
			require.Equal(t, []uint64{tc.fit, tc.fit}, []uint64{frames[0].id, frames[len(frames)-1].id})
		})
	}
}

func TestCancelledMessageIsSkipped(t *testing.T) {
	c, conn := newWorld(t).connect(clientParams())
	transfer, err := conn.SendShared(ordered, pattern(0, 1000), 1)
	require.NoError(t, err)
	conn.Flush()
	c.receive()
	transfer.Cancel()
	require.Equal(t, unhex("02 00 000000 e807"), c.bodies())
}

func TestReceiptsFollowFromAcks(t *testing.T) {
	for _, tc := range []struct {
		channel int
		run     byte
		want    reliable.Kind
	}{
		{unreliable, arrived, reliable.Delivered},
		{unreliable, discarded, reliable.Lost},
		{ordered, discarded, reliable.Delivered},
		{latest, discarded, reliable.Delivered},
	} {
		c, conn := newWorld(t).connect(clientParams())
		require.NoError(t, conn.SendTracked(tc.channel, []byte("hi"), 9))
		conn.Flush()
		require.NotZero(t, c.receive()[0].flags&(askSoon|askNow))
		c.write(c.seal(hasAck, fixed(c.largest, 2), []byte{0, tc.run | 1, 0}))
		receipts := c.poll(reliable.Delivered, reliable.Lost)
		require.Len(t, receipts, 1)
		require.Equal(t, tc.want, receipts[0].Kind, "%+v", tc)
	}
}
