package message

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/reliable"
)

// Handle subscribes f to messages of one type, until cancel is called. A type
// may have many subscribers, which are called in the order that they came.
// They also see requests, before the function that serves them.
//
// Each subscriber has one value, which every message is decoded into: copy
// what must outlive the call, slices included.
//
// Handle panics if the message could never arrive, because no schema of the
// router has it or only this side may send it.
func Handle[T any, M interface {
	*T
	Message
}](r *Router, f func(c *reliable.Conn, m M)) (cancel func()) {
	m := M(new(T))
	rt := r.routeFor(m.WireType())
	s := &subscriber{value: m, run: func(c *reliable.Conn, _ header) { f(c, m) }}
	rt.subscribers = append(rt.subscribers, s)
	return func() {
		s.cancelled = true
		// A copy, since this may be called from the loop over the old list.
		rt.subscribers = slices.DeleteFunc(slices.Clone(rt.subscribers), func(s *subscriber) bool { return s.cancelled })
	}
}

// A route is where messages of one Layout go.
type route struct {
	subscribers []*subscriber
	server      *subscriber // of a request
}

type subscriber struct {
	value     Message
	run       func(*reliable.Conn, header)
	cancelled bool
}

func (r *Router) routeFor(t *Type) *route {
	switch {
	case !r.knows(t):
		panic(fmt.Sprintf("message: %s is in none of the router's schemas", t.Name))
	case t.Direction == r.sends:
		panic(fmt.Sprintf("message: %s never arrives here, since only this side may send it", t.Name))
	case r.routes[t.Layout] == nil:
		r.routes[t.Layout] = new(route)
	}
	return r.routes[t.Layout]
}

var (
	errWrongChannel = errors.New("it came on the wrong channel")
	errWrongKind    = errors.New("it and the schema disagree on whether it is a request")
)

func (r *Router) receive(s *Schema, ev reliable.Event) {
	h, body, err := parseHeader(ev.Data)
	if err != nil {
		r.drop(ev, h, nil, causeMalformed, err)
		return
	}
	t := s.typeOf(h.id)
	switch {
	case t == nil:
		r.drop(ev, h, nil, causeSchema, nil)
	case ev.Channel != t.Channel:
		r.drop(ev, h, t, causeMalformed, errWrongChannel)
	case h.kind == kindReply || h.kind == kindFailure:
		r.answered(ev, h, t, body, s.version)
	case t.Direction == r.sends:
		r.drop(ev, h, t, causeDirection, nil)
	case (h.kind == kindRequest) != (t.Reply != nil):
		r.drop(ev, h, t, causeMalformed, errWrongKind)
	default:
		r.deliver(ev, h, t, body, s.version)
	}
}

func (r *Router) deliver(ev reliable.Event, h header, t *Type, body []byte, version int) {
	rt := r.routes[t.Layout]
	if rt == nil {
		r.drop(ev, h, t, causeUnhandled, nil)
		return
	}
	run := func(s *subscriber) bool {
		if err := decode(&r.reader, body, version, s.value); err != nil {
			r.drop(ev, h, t, causeMalformed, err)
			return false
		}
		s.run(ev.Conn, h)
		return true
	}
	subscribers := rt.subscribers
	for _, s := range subscribers {
		if !s.cancelled && !run(s) {
			return
		}
	}
	switch {
	case rt.server != nil:
		run(rt.server)
	case h.kind == kindRequest || len(subscribers) == 0:
		r.drop(ev, h, t, causeUnhandled, nil)
	}
}
