package simulation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A call is one scripted connection, whose client has just called Connect.
type call struct {
	*netsim.Network
	t              *testing.T
	socket         *netsim.Socket // the client's
	client, server *reliable.Endpoint
	conn           *reliable.Conn // the client's
}

func dial(t *testing.T, link netsim.Link, config reliable.Config) *call {
	c := &call{Network: netsim.New(1), t: t}
	listener, err := c.Listen("10.0.0.1:1")
	require.NoError(t, err)
	c.socket, err = c.Listen("10.0.0.2:1")
	require.NoError(t, err)
	require.NoError(t, c.socket.SetLinks(link, link))
	c.server, err = reliable.NewServer(listener, config)
	require.NoError(t, err)
	c.client, err = reliable.NewClient(c.socket, config)
	require.NoError(t, err)
	c.conn, err = c.client.Connect("10.0.0.1:1", reliable.ConnectOptions{ServerKey: c.server.PublicKey()})
	require.NoError(t, err)
	return c
}

// await polls an endpoint until it has an event of the given kind.
func (c *call) await(e *reliable.Endpoint, kind reliable.Kind, limit time.Duration) (found reliable.Event) {
	c.t.Helper()
	require.True(c.t, c.AdvanceUntil(limit, func() bool {
		for ev := range e.Poll() {
			if ev.Kind == kind {
				found = ev
			}
		}
		return found.Kind == kind
	}), "no %v in %v", kind, limit)
	return found
}

func TestCloseTimesOutAfterAFreezeThoughThePeerKeepsTalking(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 10 * ms}, reliable.Config{Timeout: 2 * time.Second, Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered, WindowMessages: 1}, {Mode: reliable.Unreliable},
	}})
	far := c.await(c.server, reliable.Connected, time.Second).Conn
	require.NoError(t, far.SetTimeout(time.Minute))
	c.Every(50*ms, func() { _ = far.Send(1, nil) }) // fails once the close comes
	for range 2 {
		require.NoError(t, c.conn.Send(0, nil)) // the server polls no more, so the second never leaves
	}
	c.conn.Close(0, "")
	c.Advance(time.Second)
	c.socket.Freeze(3 * time.Second)

	err := c.await(c.client, reliable.Closed, 5*time.Second).Err
	assert.ErrorIs(t, err, reliable.ErrTimeout)
	assert.ErrorIs(t, err, reliable.ErrUndelivered)
}

func TestCloseFromANewAddressIsAcknowledgedThere(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 10 * ms}, reliable.Config{Timeout: 2 * time.Second})
	c.Advance(300 * ms)
	require.NoError(t, c.socket.Rebind("10.0.0.3:1"))
	c.conn.Close(7, "bye")
	assert.Equal(t, &reliable.CloseError{Code: 7, Reason: "bye"}, c.await(c.client, reliable.Closed, 300*ms).Err)
}

func TestAbortReachesAClientThatHasMoved(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 10 * ms}, reliable.Config{})
	far := c.await(c.server, reliable.Connected, time.Second).Conn
	c.Advance(300 * ms)
	require.NoError(t, c.socket.Rebind("10.0.0.3:1"))
	far.Abort(7, "kicked")
	require.NoError(t, c.conn.Send(0, nil))
	assert.Equal(t, &reliable.CloseError{Code: 7, Reason: "kicked", Remote: true},
		c.await(c.client, reliable.Closed, 5*time.Second).Err)
}

func TestUnreliableDataThatArrivesKeepsACloseAlive(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 10 * ms, Rate: 200e3}, reliable.Config{Timeout: 2 * time.Second, Channels: []reliable.Channel{
		{Mode: reliable.ReliableOrdered}, {Mode: reliable.Unreliable, Priority: 1, MaxMessage: 100_000},
	}})
	c.Advance(time.Second)
	require.NoError(t, c.conn.Send(1, make([]byte, 100_000))) // four seconds' worth
	require.NoError(t, c.conn.Send(0, make([]byte, 1000)))
	c.conn.Close(7, "")
	assert.Equal(t, &reliable.CloseError{Code: 7}, c.await(c.client, reliable.Closed, 10*time.Second).Err)
}

func TestCloseBeforeConnectedGetsItsWholeTimeout(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 150 * ms}, reliable.Config{Timeout: 2 * time.Second})
	c.socket.Outage(1200 * ms) // the handshake then ends at 1.85 s, and the first ack comes at 2.15 s
	require.NoError(t, c.conn.Send(0, nil))
	c.conn.Close(7, "")
	assert.Equal(t, &reliable.CloseError{Code: 7}, c.await(c.client, reliable.Closed, 5*time.Second).Err)
}

func TestUrgentLatestMessagesThatArriveAreDelivered(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 50 * ms, Loss: 0.05}, reliable.Config{Channels: []reliable.Channel{
		{Mode: reliable.ReliableLatest, Urgent: true}, {Mode: reliable.Unreliable},
	}})
	c.await(c.client, reliable.Connected, 5*time.Second)
	var arrived, delivered [2]int
	for tick := range 1200 {
		if tick < 1000 {
			require.NoError(t, c.conn.SendTracked(1, []byte{1}, 0))
			if tick%2 == 0 { // so that some copies follow a newer message, and some do not
				require.NoError(t, c.conn.SendTracked(0, []byte{0}, 0))
			}
		}
		c.client.Flush()
		c.Advance(16 * ms)
		count(c.server, reliable.Message, &arrived)
		count(c.client, reliable.Delivered, &delivered)
	}
	for channel := range arrived {
		assert.InEpsilon(t, arrived[channel], delivered[channel], 0.01, "channel %d", channel)
	}
}

func count(e *reliable.Endpoint, kind reliable.Kind, byChannel *[2]int) {
	for ev := range e.Poll() {
		if ev.Kind == kind {
			byChannel[ev.Channel]++
		}
	}
}

func TestANewRouteThatIsNarrowerAndMuchFasterIsFoundInTime(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 700 * ms}, reliable.Config{Channels: []reliable.Channel{{Mode: reliable.Unreliable, MaxMessage: maxDatagram}}})
	c.await(c.server, reliable.Connected, 10*time.Second)
	c.Advance(2 * time.Second)
	narrow := netsim.Link{Delay: ms, MTU: 1100}
	require.NoError(t, c.socket.SetLinks(narrow, narrow))
	c.Every(50*ms, func() {
		assert.NoError(t, c.conn.Send(0, make([]byte, maxDatagram)))
		c.conn.Flush()
	})
	c.await(c.server, reliable.Message, mtuPatience)
}
