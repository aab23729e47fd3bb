package message

import (
	"fmt"

	"github.com/gamewire/gamewire/reliable"
)

// Serve makes f the function that answers requests of one type, until cancel
// is called. As with [Handle], the request is valid only during the call. The
// reply may be kept, and answered later from any goroutine.
//
// Serve panics where Handle would, and if the type is already served.
func Serve[T, R any, M interface {
	*T
	Request[R]
}](r *Router, f func(c *reliable.Conn, request M, reply Reply[R])) (cancel func()) {
	m := M(new(T))
	t := m.WireType()
	rt := r.routeFor(t)
	if rt.server != nil {
		panic(fmt.Sprintf("message: %s is already served; use Handle to watch it", t.Name))
	}
	s := &subscriber{value: m, run: func(c *reliable.Conn, h header) {
		f(c, m, Reply[R]{family: r.family, conn: c, request: h, channel: t.Channel})
	}}
	rt.server = s
	return func() {
		if rt.server == s {
			rt.server = nil
		}
	}
}

// A Reply is the way back to the sender of one request. Its methods are safe
// from any goroutine. The sender takes the first answer, and ignores any more.
type Reply[R any] struct {
	family  *family
	conn    *reliable.Conn
	request header
	channel int // the request's
}

// Send answers the request. It fails as [Router.Send] does.
func (p Reply[R]) Send(m *R) error {
	return p.family.send(p.conn, header{kind: kindReply, number: p.request.number}, any(m).(Message))
}

// Fail refuses the request, whose sender gets an [*Error]. The text is cut to
// 1,024 bytes, and loses any that are not UTF-8.
func (p Reply[R]) Fail(code uint32, text string) error {
	return p.family.cfg.Send(p.conn, p.channel, appendError(failureHeader(p.request), code, text))
}

func failureHeader(request header) []byte {
	request.kind = kindFailure
	return request.append(nil)
}
