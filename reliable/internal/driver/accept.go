package driver

import (
	"sync"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/timer"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxDeparted is how many connections beyond MaxConns may wait for the default
// group's poll. One that has ended gives up its seat at once, but its events
// take memory until they are read.
const maxDeparted = 1024

// An acceptor drives a server's side of handshakes.
type acceptor struct {
	e *Endpoint

	deciding sync.Mutex // see handshake.Locks

	// seating makes connections one at a time, so that one which is replaced
	// always exists, and has ended before the game hears of its successor.
	seating sync.Mutex

	mu     sync.Mutex
	server *handshake.Server
	timer  timer.Timer[timerOwner]
}

// Accept makes a server of an endpoint that has yet to be started. It fills in
// the parts of the policy that the endpoint knows.
func (e *Endpoint) Accept(private handshake.Key, policy handshake.Policy) error {
	policy.Params = e.config.Params
	policy.InUse = func(id uint32) bool { return e.routes.WithID(id) != nil }
	policy.Backlogged = func() bool { return e.defaultGroup.unpolled()-maxDeparted >= policy.MaxConns }
	server, err := handshake.NewServer(private, policy, e.config.Session.Rand)
	if err != nil {
		return err
	}
	e.acceptor = &acceptor{e: e, server: server}
	e.acceptor.timer.Init(e.acceptor)
	return nil
}

// Accepts reports whether the endpoint is a server.
func (e *Endpoint) Accepts() bool { return e.acceptor != nil }

// PublicKey returns the key that clients must know, or zero if the endpoint accepts nobody.
func (e *Endpoint) PublicKey() handshake.Key {
	if e.acceptor == nil {
		return handshake.Key{}
	}
	return e.acceptor.server.PublicKey()
}

// Drain makes a server refuse newcomers, for good.
func (e *Endpoint) Drain() {
	if a := e.acceptor; a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.server.Drain()
	}
}

// refuseAll is Drain, and also refuses those who return to a held seat.
func (e *Endpoint) refuseAll() {
	if a := e.acceptor; a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.server.Close()
	}
}

func (a *acceptor) handleHello(ws *workspace, from wire.Path, hello *wire.Hello) {
	reply := a.server.Gate.Reply(ws.now, from, hello)
	ws.send(reply.Append(ws.batch.Room()), from)
}

func (a *acceptor) handleInit(ws *workspace, from wire.Path, init *wire.Init) dropCounter {
	if !a.server.Gate.Admits(ws.now, from, init) {
		return &a.e.counters.forged
	}
	a.mu.Lock()
	response, begun, verdict := a.server.Begin(ws.now, from, init)
	if begun != nil && a.server.Attempts() == 1 {
		a.e.timers.Set(&a.timer, ws.now.Add(handshake.ExpiryInterval))
	}
	a.mu.Unlock()

	if begun != nil {
		a.e.loop.offload(func(ws *workspace) { a.answer(ws, begun, from) })
	}
	if response != nil {
		ws.send(response, from)
	}
	return a.e.counters.ofVerdict(verdict)
}

// answer is the job that does an attempt's key arithmetic.
func (a *acceptor) answer(ws *workspace, attempt *handshake.Attempt, from wire.Path) {
	answer := a.server.Answer(ws.now, attempt, handshake.Locks{Deciding: &a.deciding, Tables: &a.mu})
	if answer.Refusal != nil {
		a.countRefusal(from, answer.Refusal)
	}
	a.mu.Lock()
	verdict := a.server.Answered(a.e.loop.now(), attempt, answer)
	a.mu.Unlock()
	countDrop(a.e.counters.ofVerdict(verdict))
	if answer.Response != nil {
		ws.send(answer.Response, from)
	}
}

func (a *acceptor) countRefusal(from wire.Path, refusal *wire.Farewell) {
	a.e.counters.refused.Add(1)
	if refusal.Cause == wire.CauseAddressLimit {
		a.e.counters.refusedAddress.Add(1)
	}
	a.e.config.Logger.Debug("reliable: refused", "peer", from, "err", a.e.errorFor(refusal, false))
}

// handleUnknownConn takes a data packet for no connection. It is the first of a
// new one, or else its sender is told to stop.
func (a *acceptor) handleUnknownConn(ws *workspace, in *session.Arrival) dropCounter {
	c, verdict := a.confirm(ws, in)
	if verdict == handshake.Unknown {
		reset := a.server.Gate.Reset(in.Header.ConnID)
		ws.send(reset.Append(ws.batch.Room()), in.Path)
	}
	if c == nil {
		return a.e.counters.ofVerdict(verdict)
	}
	dropped := c.receive(ws, in)
	if dropped != nil {
		// Only a packet that is accepted sets the timer, and it must time out all the same.
		c.mu.Lock()
		c.finish(ws)
	}
	return dropped
}

// confirm makes a connection of the handshake that a packet completes.
func (a *acceptor) confirm(ws *workspace, in *session.Arrival) (*Conn, handshake.Verdict) {
	a.seating.Lock()
	defer a.seating.Unlock()
	if c := a.e.routes.WithID(in.Header.ConnID); c != nil {
		return c, handshake.Accepted // another reader was first
	}
	a.mu.Lock()
	admission, verdict := a.server.Confirm(in.At, in.Header.ConnID, func(terms *session.Terms) bool {
		return session.Authentic(&ws.scratch, terms, &in.Header, in.Data)
	})
	if admission == nil {
		a.mu.Unlock()
		return nil, verdict
	}
	defer admission.Release()
	c := a.e.newConn(admission.Terms.Peer.Protocol)
	c.connectData = string(admission.Terms.Peer.Data)
	seat, evicted, refusal := a.server.Seat(admission, c)
	if seat != nil {
		c.seat = seat
		c.token = seat.Token
	}
	a.mu.Unlock()

	if refusal != nil {
		a.countRefusal(admission.Terms.Path, refusal)
	}
	for _, eviction := range evicted {
		if eviction.Farewell.Cause == wire.CauseUserLimit {
			a.e.counters.closedUser.Add(1)
		}
		old := eviction.Holder.(*Conn)
		old.mu.Lock()
		old.evict(ws.now, eviction.Farewell)
		old.finish(ws)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.register() {
		return nil, handshake.Unknown
	}
	a.e.routes.Assign(&c.route, admission.Terms.ConnID)
	c.session.Establish(ws.now, &admission.Terms)
	c.useSocket(c.session.Path().Socket())
	if refusal != nil {
		c.evict(ws.now, *refusal)
		c.finished = true // the game never hears of it
	}
	return c, handshake.Accepted
}

// evict ends a connection, which is locked, for a reason of the endpoint's.
func (c *Conn) evict(now mono.Time, f wire.Farewell) {
	c.session.Evict(now, f, c.e.errorFor(&f, false))
}

func (a *acceptor) moved(seat *handshake.Seat, to wire.Path) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.server.Moved(seat, to)
}

// fire forgets old attempts.
func (a *acceptor) fire(ws *workspace) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.server.Expire(ws.now)
	if a.server.Attempts() > 0 {
		a.e.timers.Set(&a.timer, ws.now.Add(handshake.ExpiryInterval))
	}
}
