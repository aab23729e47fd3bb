package conformance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestReceiverFollowsEachMode(t *testing.T) {
	long := string(pattern(0, 500))
	for name, tc := range map[string]struct {
		packets [][]byte
		want    []string
		fate    uint64 // of the last packet
	}{
		"ordered waits for a gap": {
			[][]byte{reliableFrame(ordered, 1, "b"), reliableFrame(ordered, 0, "a"), reliableFrame(ordered, 1, "b")},
			[]string{"a", "b"}, arrived,
		},
		"unordered does not": {
			[][]byte{reliableFrame(unordered, 1, "b"), reliableFrame(unordered, 1, "b"), reliableFrame(unordered, 0, "a")},
			[]string{"b", "a"}, arrived,
		},
		"latest discards the older": {
			[][]byte{reliablePiece(latest, 0, 500, 0), reliableFrame(latest, 2, "c"), reliablePiece(latest, 0, 500, 1)},
			[]string{"c"}, discarded,
		},
		"fragments in any order, repeated": {
			[][]byte{reliablePiece(ordered, 0, 500, 1), reliablePiece(ordered, 0, 500, 1), reliablePiece(ordered, 0, 500, 0)},
			[]string{long}, arrived,
		},
		"a skip closes its id": {
			[][]byte{reliablePiece(ordered, 0, 500, 1), reliableFrame(ordered, 1, "b"), skipFrame(ordered, 0, 500), reliablePiece(ordered, 0, 500, 0)},
			[]string{"b"}, arrived,
		},
		"a skip comes too late": {
			[][]byte{reliablePiece(ordered, 1, 500, 0), reliablePiece(ordered, 1, 500, 1), skipFrame(ordered, 1, 500), reliableFrame(ordered, 0, "a")},
			[]string{"a", long}, arrived,
		},
		"unreliable fragments are overtaken": {
			[][]byte{unreliablePiece(unreliable, 0, 500, 0), unreliableFrame(unreliable, "b"), unreliablePiece(unreliable, 2, 500, 1)},
			[]string{"b", long}, arrived,
		},
		"sequenced fragments are overtaken": {
			[][]byte{unreliablePiece(sequenced, 0, 500, 0), unreliableFrame(sequenced, "b"), unreliablePiece(sequenced, 2, 500, 1)},
			[]string{"b"}, discarded,
		},
		"unreliable finds no room": {
			[][]byte{unhex("4300 4300 4300 4300 4300 4300 4300 4300"), unreliableFrame(unreliable, "ninth")},
			make([]string, windowMessages), discarded,
		},
		"a long varint": {[][]byte{unhex("43 818000 61")}, []string{"a"}, arrived},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := newWorld(t).connect(clientParams())
			for _, frames := range tc.packets {
				c.send(frames)
			}
			require.Equal(t, tc.fate, c.fates[c.sent])
			require.Equal(t, tc.want, c.messages())
		})
	}
}

func TestLatestReturnsCreditForMessagesThatItNeverSaw(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	c.send(reliableFrame(latest, windowMessages-1, "x"))
	c.poll()
	frames := c.listen(time.Second)
	require.Equal(t, frame{kind: credit, channel: latest, messages: 8, bytes: 8 * fragmentSize}, frames[len(frames)-1])
}

func TestLostCreditIsSentAgain(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	for id := range uint64(windowMessages) {
		c.send(reliableFrame(ordered, id, "x"))
	}
	c.poll()
	c.Advance(time.Millisecond)
	require.NotEmpty(t, c.read())
	require.Contains(t, c.listen(2*time.Second), frame{kind: credit, channel: ordered, messages: 8, bytes: 8})
}

func TestCloseIsAcknowledgedAndNothingAfterIt(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	const unknownCause = "05 c8 07 03 627965"
	for range 2 {
		require.Empty(t, framesOf(c.send(unhex(unknownCause), unreliableFrame(unreliable, "late"), []byte{0})))
		require.Equal(t, c.sent, c.acked)
	}
	c.send(reliableFrame(ordered, 0, "later"))
	require.Less(t, c.acked, c.sent)
	events := c.poll(reliable.Message, reliable.Closed)
	require.Len(t, events, 1)
	require.Equal(t, &reliable.CloseError{Code: 7, Reason: "bye", Remote: true}, events[0].Err)

	c.Advance(time.Minute)
	c.read()
	require.Equal(t, join([]byte{0x83}, c.server[idReset]), c.ask(c.seal(askNow)))
}

func TestSilentClientIsAskedAndThenTimedOut(t *testing.T) {
	c, _ := newWorld(t).connect(clientParams())
	c.Advance(10*time.Second - time.Millisecond)
	packets := c.receive()
	require.NotZero(t, packets[0].flags&(askSoon|askNow))
	require.Empty(t, framesOf(packets))
	c.Advance(time.Millisecond)
	require.Equal(t, []frame{{kind: closing, farewell: farewell{cause: causeTimeout}}}, framesOf(c.receive()))
}

func TestServerMovesOnlyOnProofFromTheNewAddress(t *testing.T) {
	c, conn := newWorld(t).connect(clientParams())
	home, away := c.sock, c.socket()
	late := c.seal(0)
	c.send()
	c.sock = away
	require.Nil(t, c.ask(late), "only the newest packet starts a challenge")

	hop := c.seal(askNow, unreliableFrame(unreliable, "moved"))
	answer := c.ask(hop)
	require.LessOrEqual(t, len(answer), 3*len(hop))
	frames := c.open(answer).frames
	require.Len(t, only(challenge, frames), 1)
	require.Equal(t, []string{"moved"}, c.messages())
	c.Advance(time.Second)
	require.Empty(t, c.read(), "an unproven address is only ever answered")

	right := join([]byte{proof}, frames[0].data)
	c.send([]byte{proof}, make([]byte, 8))
	c.sock = home
	c.send(right)
	require.Equal(t, home.LocalAddr().String(), conn.RemoteAddr().String())
	c.sock = away
	c.send(right)
	require.Equal(t, away.LocalAddr().String(), conn.RemoteAddr().String())
}
