package handshake

import (
	"bytes"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// stallThreshold is how late a client's timer must be to show that our own process stood still.
const stallThreshold = 250 * time.Millisecond

// A Client is a client's side of one handshake. It is not safe for concurrent
// use, except for Work.
type Client struct {
	dial      *Dial
	initiator *Initiator // only Work touches it
	channels  []wire.Limits
	address   string    // as the game gave it, for errors
	began     mono.Time // moved on by any time that our own process stood still
	dueAt     mono.Time // when it next expects Transmit
	working   bool      // a job is out
}

// A Job is key arithmetic that a datagram calls for. Its taker gives it to Work,
// and then to Complete.
type Job struct {
	reply    *wire.Reply    // to make an init from
	response *wire.Response // or to open
	from     wire.Path

	init   []byte
	keys   Keys
	server wire.Params
	err    error
}

// NewClient starts a handshake that announces params. secret must be random.
// A nil serverKey trusts whoever answers.
func NewClient(now mono.Time, address string, serverKey *Key, params *wire.Params, secret Key) (*Client, error) {
	ephemeral, err := NewKeyPair(secret)
	if err != nil {
		return nil, fmt.Errorf("reliable: %w", err)
	}
	initiator := NewInitiator(ephemeral, params)
	if size := initiator.InitSize(); size > params.MaxDatagram {
		return nil, fmt.Errorf("reliable: the handshake takes %d bytes, more than MaxDatagram's %d; raise that, or shorten the token",
			size, params.MaxDatagram)
	}
	return &Client{
		dial:      NewDial(ephemeral.Public, serverKey),
		initiator: initiator,
		channels:  params.Channels,
		address:   address,
		began:     now,
		dueAt:     now,
	}, nil
}

// Failure says why the handshake has failed, if it has.
func (c *Client) Failure(now mono.Time, timeout time.Duration) error {
	if late := now.Sub(c.dueAt); late > stallThreshold {
		c.began = c.began.Add(late) // the answer may be waiting to be read
	}
	outOfTime := now >= c.began.Add(timeout)
	err := c.dial.Failure(now, outOfTime)
	if err == nil && outOfTime {
		return fmt.Errorf("%w: connecting to %s", session.ErrTimeout, c.address)
	}
	return err
}

// Transmit follows Failure. It sends what is due to the server, which may be at
// any of the given addresses, and returns when to call both again.
func (c *Client) Transmit(now mono.Time, timeout time.Duration, servers []wire.Path, send func([]byte, wire.Path)) mono.Time {
	c.dueAt = c.began.Add(timeout)
	if len(servers) == 0 {
		return c.dueAt // its name is being looked up
	}
	if datagram, chosen := c.dial.Transmit(now); chosen.Valid() {
		send(datagram, chosen)
	} else if datagram != nil {
		for _, server := range servers {
			send(datagram, server)
		}
	}
	c.dueAt = min(c.dueAt, c.dial.Deadline())
	return c.dueAt
}

// Restart goes back to hellos at once, for a client whose address has changed.
func (c *Client) Restart(now mono.Time) { c.dial.Restart(now) }

// TakeReply reports whether a reply is for this handshake, and returns any job that it calls for.
func (c *Client) TakeReply(at mono.Time, from wire.Path, reply *wire.Reply) (job *Job, owned bool) {
	if !c.dial.Owns(reply.Nonce[:]) {
		return nil, false
	}
	if c.working || !c.dial.Replied(at, from.Far(), reply) {
		return nil, true
	}
	c.working = true
	return &Job{reply: new(*reply)}, true
}

// TakeResponse is TakeReply for a response.
func (c *Client) TakeResponse(from wire.Path, response *wire.Response) (job *Job, owned bool) {
	if !c.dial.Owns(response.Echo[:]) || c.dial.RTT() == 0 {
		return nil, false
	}
	if c.working {
		return nil, true
	}
	c.working = true
	own := &wire.Response{Echo: response.Echo, Noise: bytes.Clone(response.Noise)}
	return &Job{response: own, from: from.Far()}, true
}

// Work does a job. That is slow, so it is called without the lock that guards the client.
func (c *Client) Work(job *Job) {
	if job.reply != nil {
		job.init, _ = c.initiator.Init(job.reply) // an unusable key leaves it nil, which Proceed expects
		return
	}
	job.keys, job.server, job.err = c.initiator.Finish(job.response)
}

// Complete applies a job's result. If that ends the handshake it returns the
// terms, whose Peer.Refusal is set if there is to be no connection.
func (c *Client) Complete(now mono.Time, job *Job) (*session.Terms, Verdict) {
	c.working = false
	switch {
	case job.reply != nil:
		c.dial.Proceed(now, job.init)
		return nil, Accepted
	case job.err != nil:
		return nil, Forged
	case job.server.Refusal == nil:
		job.server.Refusal = matchChannels(job.server.Channels, c.channels)
	}
	return &session.Terms{
		ConnID:  job.server.ConnID,
		Send:    job.keys.ToServer,
		Receive: job.keys.ToClient,
		Peer:    job.server,
		Path:    job.from,
		RTT:     c.dial.RTT(),
	}, Accepted
}
