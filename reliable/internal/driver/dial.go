package driver

import (
	"context"

	"github.com/gamewire/gamewire/reliable/internal/carrier"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A dial is a connection's state while it is being made.
type dial struct {
	client       *handshake.Client
	cancelLookup context.CancelFunc // nil if the address needed none
}

// ConnectOptions are as package reliable documents them.
type ConnectOptions struct {
	ServerKey *handshake.Key // nil trusts whoever answers
	Token     []byte
	Ticket    wire.Ticket
	Data      []byte
	Web       *Web // nil means UDP alone
}

// Connect starts a connection to a server. With opts.Web, address may be empty.
func (e *Endpoint) Connect(address string, opts ConnectOptions) (*Conn, error) {
	var target target
	var err error
	if address == "" && opts.Web != nil {
		address = opts.Web.Peer.String()
	} else if target, err = e.parseAddress(address); err != nil {
		return nil, err
	}
	params := e.config.Params
	params.Token = opts.Token
	params.Ticket = opts.Ticket
	params.Data = opts.Data
	client, err := handshake.NewClient(e.loop.now(), address, opts.ServerKey, &params, e.secret())
	if err != nil {
		return nil, err
	}
	c := e.newConn(params.Protocol)
	c.connectData = string(opts.Data)
	c.dial = &dial{client: client}
	ws := e.borrowWorkspace()
	defer ws.release()
	c.mu.Lock()
	if !c.register() {
		c.mu.Unlock()
		return nil, ErrEndpointClosed
	}
	switch {
	case opts.Web != nil:
		c.startWeb(ws.now, target, opts.Web)
	case target.servers != nil:
		e.routes.Expect(&c.route, target.servers)
	default:
		var ctx context.Context
		ctx, c.dial.cancelLookup = context.WithCancel(context.Background())
		go c.lookUp(ctx, target)
	}
	c.finish(ws)
	return c, nil
}

// advanceDial sends what the handshake calls for, and returns its next deadline.
func (c *Conn) advanceDial(ws *workspace) mono.Time {
	d := c.dial
	timeout := c.session.Timeout()
	if c.session.Connecting() { // an answer counts, however late it was read
		if err := d.client.Failure(ws.now, timeout); err != nil {
			c.session.Fail(ws.now, err)
		}
	}
	if c.session.Connecting() {
		servers := c.route.Servers()
		next := mono.Never
		if c.web != nil {
			servers, next = c.web.Dial(ws.now, d.client)
		}
		return min(next, d.client.Transmit(ws.now, timeout, servers, ws.batch.Add))
	}
	c.dial = nil
	if d.cancelLookup != nil {
		d.cancelLookup()
	}
	return mono.Never
}

func (c *Conn) takeReply(in *carrier.Datagram, reply *wire.Reply) bool {
	if c.dial == nil {
		return c.web != nil && c.web.TakeReply(in.At, in.Path.Far(), reply)
	}
	if c.web != nil && !c.web.Heeds(in.Path) {
		return false
	}
	job, owned := c.dial.client.TakeReply(in.At, in.Path, reply)
	if job != nil && c.web != nil {
		c.web.Replied(in.Path.Far())
	}
	c.offload(job)
	return owned
}

func (c *Conn) takeResponse(in *carrier.Datagram, response *wire.Response) bool {
	if c.dial == nil {
		return false
	}
	job, owned := c.dial.client.TakeResponse(in.Path, response)
	c.offload(job)
	return owned
}

// offload has a job done without the connection's lock, if there is one.
func (c *Conn) offload(job *handshake.Job) {
	if job == nil {
		return
	}
	client := c.dial.client
	c.e.loop.offload(func(ws *workspace) {
		client.Work(job)
		ws.now = c.e.loop.now()
		c.mu.Lock()
		if c.session.Connecting() {
			c.complete(ws.now, job)
		}
		c.finish(ws)
	})
}

// complete acts on a job's result, which may be the server's authentic answer.
func (c *Conn) complete(now mono.Time, job *handshake.Job) {
	terms, verdict := c.dial.client.Complete(now, job)
	switch {
	case terms == nil:
		countDrop(c.e.counters.ofVerdict(verdict))
	case terms.Peer.Refusal != nil:
		c.session.Fail(now, c.e.errorFor(terms.Peer.Refusal, true))
	default:
		c.reset = terms.Peer.Reset
		c.session.Establish(now, terms)
	}
}
