package scene

import (
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

// Handle has f called for each message of a type that a player sends. The message is
// valid only during the call. It panics if no client could send that type.
func Handle[T any, M interface {
	*T
	message.Message
}](s *Scene, f func(seat *Seat, m M)) {
	message.Handle(s.router, func(c *reliable.Conn, m M) { f(s.byConn[c], m) })
}

// Answer makes f the function that answers requests of a type. The reply may be kept,
// and sent later from any goroutine.
func Answer[T, R any, M interface {
	*T
	message.Request[R]
}](s *Scene, f func(seat *Seat, request M, reply message.Reply[R])) {
	message.Serve(s.router, func(c *reliable.Conn, request M, reply message.Reply[R]) { f(s.byConn[c], request, reply) })
}

// handle takes an event of the seat's connection.
func (seat *Seat) handle(ev reliable.Event) {
	l := seat.link
	switch {
	case ev.Kind == reliable.Delivered:
		l.sender.Ack(ev.Tag)
	case ev.Kind != reliable.Message:
	case ev.Channel == clockChannel:
		seat.pong(ev)
	case len(ev.Data) == 0:
		seat.stats.Malformed++
	case ev.Channel != tickChannel:
		seat.receiveFrame(ev)
	case epoch(ev.Data[0]) == l.epoch && l.inputs.Receive(ev.Data[1:], ev.At) != nil:
		seat.stats.Malformed++
	}
}

// pong leaves at once. After the tick's work, it would put the client's clock out.
func (seat *Seat) pong(ev reliable.Event) {
	s := seat.scene
	var err error
	if s.packet, err = s.beacon.Answer(s.packet[:0], ev.Data, ev.At, s.room.Endpoint().Now()); err == nil {
		seat.send(clockChannel, s.packet)
		seat.conn.Flush()
	}
}

func (seat *Seat) receiveFrame(ev reliable.Event) {
	router := seat.scene.router
	kind, e := splitFrameByte(ev.Data[0])
	ev.Channel -= controlChannel
	ev.Data = ev.Data[1:]
	switch {
	case kind == frameControl:
		seat.link.ready = seat.link.ready || e == seat.link.epoch
	case kind != frameMessage:
		seat.stats.Malformed++
	case e != seat.link.epoch:
		seat.stats.Ignored++
		router.Refuse(ev, "the player has moved to another room")
	case seat.muted:
		seat.stats.Ignored++
		router.Refuse(ev, "the player is muted")
	case !router.Dispatch(ev):
		seat.stats.Malformed++
	}
}
