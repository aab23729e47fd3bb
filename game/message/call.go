package message

import (
	"container/heap"
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// Call sends a request. If it returns an error, nothing was sent and done is
// never called. If not, done is called exactly once, on the router's
// goroutine, with a reply that it may keep or with one of these:
//
//   - an [*Error], from the peer's game
//   - ErrUnhandled or another reason why the peer dropped the request
//   - ErrMalformed, if the reply does not decode
//   - ErrTimeout, after Config.Timeout on the endpoint's clock
//   - [reliable.ErrClosed], wrapped together with the reason for the close
//
// After the last two, the peer may have acted on the request all the same.
func Call[R any](r *Router, c *reliable.Conn, request Request[R], done func(reply *R, err error)) error {
	return CallWithin(r, c, r.cfg.Timeout, request, done)
}

// CallWithin is Call with a timeout of its own.
func CallWithin[R any](r *Router, c *reliable.Conn, timeout time.Duration, request Request[R], done func(reply *R, err error)) error {
	t := request.WireType()
	if timeout <= 0 || done == nil {
		return fmt.Errorf("message: calling %s needs a callback and a timeout above zero", t.Name)
	}
	if t.Reply == nil { // it only embeds a request
		return fmt.Errorf("message: %s is not a request; send it with Send", t.Name)
	}
	if err := r.checkDirection(t); err != nil {
		return err
	}
	reply := new(R)
	return r.start(request, &call{
		conn: c, request: t, reply: any(reply).(Message), deadline: r.now().Add(timeout),
		done: func(err error) {
			if err != nil {
				reply = nil
			}
			done(reply, err)
		},
	})
}

// start lists the call before it sends, because a fork may see the answer at once.
func (r *Router) start(request Message, k *call) error {
	k.owner = &r.calls
	if !r.pending.add(k, r.cfg.MaxPending, r.now()) {
		return fmt.Errorf("calling %s: %w", k.request.Name, ErrBusy)
	}
	err := r.send(k.conn, header{kind: kindRequest, number: k.number}, request)
	if err != nil && r.pending.take(k.conn, k.number) == nil {
		err = nil // a fork has seen Closed, and has left the call for us to finish
	}
	if err == nil {
		heap.Push(&r.calls.byDeadline, k)
	}
	return err
}

var errWrongAnswer = errors.New("it does not answer the request that it names")

// answered ends the call that a reply or a failure names.
func (r *Router) answered(ev reliable.Event, h header, t *Type, body []byte, version int) {
	k := r.pending.take(ev.Conn, h.number)
	if k == nil {
		r.drops.late.Add(1)
		return
	}
	damage := errWrongAnswer
	switch {
	case h.kind == kindReply && t.Layout == k.request.Reply.Layout:
		damage = decode(&r.reader, body, version, k.reply)
	case h.kind == kindFailure && t.Layout == k.request.Layout:
		if k.err = parseFailure(t, body); k.err != nil {
			damage = nil
		}
	}
	if damage != nil {
		k.err = fmt.Errorf("the answer to %s: %w: %w", k.request.Name, ErrMalformed, damage)
		r.drop(ev, h, t, causeMalformed, damage)
	}
	r.finish(k)
}

// abandon fails a closed connection's calls, oldest first.
func (r *Router) abandon(c *reliable.Conn, reason error) {
	for _, k := range r.pending.takeAll(c) {
		k.err = fmt.Errorf("calling %s: %w: %w", k.request.Name, reliable.ErrClosed, reason)
		r.finish(k)
	}
}

// finish runs the callback of a call that has left the pending table, or
// leaves that to the router which made it.
func (r *Router) finish(k *call) {
	if k.owner != &r.calls {
		k.owner.post(k)
		return
	}
	r.calls.remove(k)
	k.done(k.err)
}

// Expire fails the requests whose time is up, and runs the callbacks of those
// that a fork has seen end. A game that uses Dispatch calls it after each poll.
func (r *Router) Expire() {
	for _, k := range r.calls.collect() {
		r.finish(k)
	}
	now := r.now()
	for len(r.calls.byDeadline) > 0 && !r.calls.byDeadline[0].deadline.After(now) {
		k := r.calls.byDeadline[0]
		r.calls.remove(k)
		if r.pending.take(k.conn, k.number) != nil { // or else a fork has it, and will post it
			k.done(k.timeout())
		}
	}
}

// Deadline returns when the next request times out, if any is pending, so that
// a game without a tick knows how long it may wait before it polls.
func (r *Router) Deadline() (at time.Time, ok bool) {
	if len(r.calls.byDeadline) == 0 {
		return time.Time{}, false
	}
	return r.calls.byDeadline[0].deadline, true
}
