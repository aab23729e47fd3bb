package load

import (
	"encoding/binary"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A client is one of a crowd, with a socket of its own.
type client struct {
	*crowd
	endpoint *reliable.Endpoint
	conn     *reliable.Conn
	dialled  time.Time

	connected bool
	ended     error
	inputs    int64 // sent
	states    int64 // received
	latest    state
}

func (c *client) live() bool { return c.connected && c.ended == nil }

func (c *client) send(input []byte) {
	binary.LittleEndian.PutUint64(input, uint64(time.Since(c.began)))
	c.inputs++
	_ = c.conn.Send(0, input) // a refusal counts as a loss
	c.endpoint.Flush()
}

func (c *client) poll() {
	for ev := range c.endpoint.Poll() {
		switch ev.Kind {
		case reliable.Connected:
			c.connected = true
			c.connects.add(ev.At.Sub(c.dialled))
		case reliable.Closed:
			c.ended = ev.Err
		case reliable.Message:
			if s, ok := decodeState(ev.Data); ok {
				c.receive(s, ev.At)
			}
		}
	}
}

func (c *client) receive(s state, at time.Time) {
	c.states++
	if s.inputs > c.latest.inputs {
		c.roundTrips.add(at.Sub(c.began) - s.stamp - s.held)
		c.observe(s.usage)
	}
	if s.number > c.latest.number {
		c.latest = s
	}
}
