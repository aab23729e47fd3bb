package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// This file holds scripted calls over paths that drop datagrams for their size.

func (c *call) setLink(link netsim.Link) { require.NoError(c.t, c.socket.SetLinks(link, link)) }

// stream has the client send messages of one size on channel 0, for as long as the connection takes them.
func (c *call) stream(period time.Duration, size int) {
	c.Every(period, func() {
		_ = c.conn.Send(0, make([]byte, size)) // fails while the queue is full, and once the connection has ended
		c.conn.Flush()
	})
}

func TestAFixedConnectionNoticesAPathThatIsAFewBytesTooNarrow(t *testing.T) {
	for mtu := minDatagram - 9; mtu < minDatagram; mtu++ {
		for _, fromServer := range []bool{false, true} {
			t.Run(fmt.Sprint(mtu, fromServer), func(t *testing.T) {
				c := dial(t, netsim.Link{Delay: 10 * ms, MTU: mtu}, reliable.Config{MaxDatagram: minDatagram})
				sender, conn := c.server, c.await(c.server, reliable.Connected, time.Second).Conn
				if !fromServer {
					sender, conn = c.client, c.conn
				}
				for range 1000 { // together they fill each datagram to within a few bytes
					require.NoError(t, conn.Send(0, []byte{1}))
				}
				conn.Flush()
				emptied := c.AdvanceUntil(blockedPatience, func() bool { return conn.Stats().Queued == 0 })
				require.True(t, emptied, "the channel is stuck")
				for ev := range sender.Poll() {
					if ev.Kind == reliable.Closed {
						assert.ErrorIs(t, ev.Err, reliable.ErrPathMTU)
					}
				}
			})
		}
	}
}

func TestAPathThatNarrowsJustAfterALossIsReportedInTime(t *testing.T) {
	c := dial(t, netsim.Link{Delay: 10 * ms}, reliable.Config{MaxDatagram: minDatagram})
	c.await(c.server, reliable.Connected, time.Second)
	c.stream(50*ms, 400)
	c.Advance(time.Second)
	c.socket.Outage(60 * ms)
	c.Advance(300 * ms)
	c.setLink(netsim.Link{Delay: 10 * ms, MTU: 280})
	assert.ErrorIs(t, c.await(c.client, reliable.Closed, blockedPatience).Err, reliable.ErrPathMTU)
}

func TestAPathBelowTheFloorIsReportedInTimeThoughItIsMuchFaster(t *testing.T) {
	slow := netsim.Link{Delay: 700 * ms, Jitter: 50 * ms, Reorder: 0.3}
	limit := blockedPatience + patience + 2*slow.Delay // nothing is overdue before the old round trip has passed
	for _, maxSize := range []int{0, minDatagram} {
		for _, size := range []int{763, maxDatagram} {
			for _, delay := range []time.Duration{0, 5 * ms, 40 * ms} {
				for _, warmUp := range []time.Duration{2 * time.Second, 5 * time.Second, 20 * time.Second} {
					t.Run(fmt.Sprint(maxSize, size, delay, warmUp), func(t *testing.T) {
						channels := []reliable.Channel{{Mode: reliable.Unreliable, MaxMessage: maxDatagram}}
						c := dial(t, slow, reliable.Config{MaxDatagram: maxSize, Channels: channels})
						c.await(c.server, reliable.Connected, 10*time.Second)
						c.stream(100*ms, size)
						c.Advance(warmUp)
						c.setLink(netsim.Link{Delay: delay, MTU: 280})
						assert.ErrorIs(t, c.await(c.client, reliable.Closed, limit).Err, reliable.ErrPathMTU)
					})
				}
			}
		}
	}
}

func TestAClientThatMovesWithABacklogThatDoesNotFitIsStillHeard(t *testing.T) {
	for _, mtu := range []int{1100, 288} {
		for _, wait := range []time.Duration{0, 500 * ms, 1200 * ms} {
			t.Run(fmt.Sprint(mtu, wait), func(t *testing.T) {
				c := dial(t, netsim.Link{Delay: 700 * ms}, reliable.Config{Timeout: 3 * time.Second})
				c.await(c.server, reliable.Connected, 10*time.Second)
				c.Advance(time.Second)
				narrow := netsim.Link{Delay: 40 * ms, MTU: mtu}
				c.setLink(narrow)
				require.NoError(t, c.conn.Send(0, make([]byte, 100*c.conn.FragmentSize())))
				c.conn.Flush()
				c.Advance(wait)

				var err error
				c.socket, err = c.Listen("10.0.0.3:1")
				require.NoError(t, err)
				c.setLink(narrow)
				require.NoError(t, c.client.Rebind(c.socket))
				if mtu < minDatagram {
					assert.ErrorIs(t, c.await(c.client, reliable.Closed, 20*time.Second).Err, reliable.ErrPathMTU)
				} else {
					c.await(c.server, reliable.Message, 20*time.Second)
				}
			})
		}
	}
}
