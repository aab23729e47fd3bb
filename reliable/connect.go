package reliable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/socket"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// ConnectOptions say whom a client expects to reach, and who it is.
type ConnectOptions struct {
	// ServerKey is the server's public key. Only its holder can answer.
	ServerKey PublicKey

	// InsecureSkipVerify trusts whoever answers, if ServerKey is zero. The
	// connection is still encrypted, but anyone on the path can pose as the
	// server, and so take the token.
	InsecureSkipVerify bool

	// Token is what TokenSigner.Issue returned, for a server that demands one.
	Token []byte
}

// dialStall is how late a dial's timer must be to show that our own process stood still.
const dialStall = 250 * time.Millisecond

// A dial is a connection's state while it is being made. The connection's lock
// guards it, except that initiator is the worker's.
type dial struct {
	*handshake.Dial
	initiator *handshake.Initiator
	address   string
	began     mono.Time          // moved on by any time that our own process stood still
	dueAt     mono.Time          // when it next expects attention
	working   bool               // the worker has a job for it
	cancel    context.CancelFunc // of the name's lookup
}

// Connect starts a connection to a server at "host:port", and returns at once.
// A Connected or Closed event follows in the default group. Messages may be
// sent in the meantime, and are queued.
func (e *Endpoint) Connect(address string, opts ConnectOptions) (*Conn, error) {
	host, port, addrs, err := e.parseAddress(address)
	if err != nil {
		return nil, err
	}
	d, err := e.newDial(address, &opts)
	if err != nil {
		return nil, err
	}
	c := e.newConn()
	c.dial, c.dialled, c.protocol = d, []netip.AddrPort{}, e.config.Protocol
	p := e.pump()
	defer p.finish()
	c.mu.Lock()
	if !e.conns.add(c) {
		c.mu.Unlock()
		return nil, ErrEndpointClosed
	}
	if addrs != nil {
		e.conns.expect(c, addrs)
	} else {
		var ctx context.Context
		ctx, d.cancel = context.WithCancel(context.Background())
		go c.resolve(ctx, host, port)
	}
	c.unlock(p)
	return c, nil
}

// Dial is Connect, but waits for the outcome. The connection's events are still
// queued as usual: Connected, or Closed if Dial fails after it has begun.
func (e *Endpoint) Dial(ctx context.Context, address string, opts ConnectOptions) (*Conn, error) {
	if e.virtual() {
		return nil, ErrVirtual
	}
	c, err := e.Connect(address, opts)
	if err != nil {
		return nil, err
	}
	if !c.await(ctx.Done(), func() bool { return !c.session.Connecting() }) {
		c.Abort(0, "dial cancelled")
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.session.Path().Remote.IsValid() { // it never got as far as Connected
		return nil, endError(c.session.End())
	}
	return c, nil
}

func (e *Endpoint) newDial(address string, opts *ConnectOptions) (*dial, error) {
	var serverKey *handshake.Key
	switch {
	case opts.ServerKey != PublicKey{}:
		serverKey = new(handshake.Key(opts.ServerKey))
	case !opts.InsecureSkipVerify:
		return nil, errors.New("reliable: set ConnectOptions.ServerKey, or InsecureSkipVerify to trust whoever answers")
	}
	if len(opts.Token) > maxTokenSize {
		return nil, fmt.Errorf("%w: it has %d bytes, and none has more than %d", ErrTokenInvalid, len(opts.Token), maxTokenSize)
	}
	ephemeral, err := handshake.NewKeyPair(e.secret())
	if err != nil {
		return nil, fmt.Errorf("reliable: %w", err)
	}
	params := e.params
	params.Token = opts.Token
	initiator := handshake.NewInitiator(ephemeral, &params)
	if size := initiator.InitSize(); size > e.config.MaxDatagram {
		return nil, fmt.Errorf("reliable: the handshake takes %d bytes, more than MaxDatagram's %d; raise that, or shorten the token",
			size, e.config.MaxDatagram)
	}
	now := e.driver.now()
	return &dial{Dial: handshake.NewDial(ephemeral.Public, serverKey), initiator: initiator, address: address, began: now, dueAt: now}, nil
}

// pursueDial sends what the handshake calls for, and returns its next deadline.
func (c *Conn) pursueDial(p *pump) mono.Time {
	d := c.dial
	if late := p.now.Sub(d.dueAt); late > dialStall {
		d.began = d.began.Add(late) // the answer may be waiting to be read
	}
	giveUpAt := d.began.Add(c.session.Timeout())
	switch err := d.Failure(p.now, p.now >= giveUpAt); {
	case !c.session.Connecting(): // an answer counts, however late it was read
	case err != nil:
		c.session.Fail(p.now, err)
	case p.now >= giveUpAt:
		c.session.Fail(p.now, fmt.Errorf("%w: connecting to %s", ErrTimeout, d.address))
	}
	if !c.session.Connecting() {
		if c.dial = nil; d.cancel != nil {
			d.cancel()
		}
		return mono.Never
	}
	if len(c.dialled) == 0 {
		return giveUpAt
	}
	if datagram, to := d.Transmit(p.now); to.IsValid() {
		p.batch.Add(datagram, wire.Path{Remote: to})
	} else if datagram != nil {
		for _, to := range c.dialled {
			p.batch.Add(datagram, wire.Path{Remote: to})
		}
	}
	return min(d.Deadline(), giveUpAt)
}

func (c *Conn) takeReply(in *socket.Datagram, reply *wire.Reply) bool {
	d := c.dial
	if d == nil || !d.Owns(reply.Nonce[:]) {
		return false
	}
	if !d.working && d.Replied(in.At, in.Path.Remote, reply) {
		own := *reply
		c.offload(func() func(mono.Time) {
			init, _ := d.initiator.Init(&own) // an unusable key is one more bad hint
			return func(now mono.Time) { d.Proceed(now, init) }
		})
	}
	return true
}

func (c *Conn) takeResponse(in *socket.Datagram, response *wire.Response) bool {
	d := c.dial
	if d == nil || !d.Owns(response.Echo[:]) || d.RTT() == 0 {
		return false
	}
	if d.working {
		return true
	}
	from, own := in.Path.Remote, wire.Response{Echo: response.Echo, Noise: bytes.Clone(response.Noise)}
	c.offload(func() func(mono.Time) {
		keys, server, err := d.initiator.Finish(&own)
		return func(now mono.Time) {
			if err != nil {
				c.e.counters.forged.Add(1)
				return
			}
			c.conclude(now, &session.Terms{
				ConnID: server.ConnID, Send: keys.ToServer, Receive: keys.ToClient,
				Peer: server, Path: wire.Path{Remote: from}, RTT: d.RTT(),
			})
		}
	})
	return true
}

// offload runs compute on the worker, without the connection's lock, and then
// what it returns, with the lock, if the handshake is still going.
func (c *Conn) offload(compute func() (apply func(now mono.Time))) {
	d := c.dial
	d.working = true
	c.e.driver.work(func(p *pump) {
		apply := compute()
		p.now = c.e.driver.now()
		c.mu.Lock()
		if d.working = false; c.session.Connecting() {
			apply(p.now)
		}
		c.unlock(p)
	})
}

// conclude acts on the server's authentic answer.
func (c *Conn) conclude(now mono.Time, terms *session.Terms) {
	refusal := terms.Peer.Refusal
	if refusal == nil {
		refusal = matchChannels(terms.Peer.Channels, c.e.params.Channels)
	}
	if refusal != nil {
		c.session.Fail(now, farewellError(refusal, true))
		return
	}
	c.reset = terms.Peer.Reset
	c.session.Establish(now, terms)
}
