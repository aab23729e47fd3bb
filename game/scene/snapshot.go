package scene

import (
	"cmp"
	"errors"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/reliable"
)

// ownPriority is how many times more a player's own entities weigh than others, since
// its prediction is checked against them.
const ownPriority = 100

// sendSnapshots sends each seat its view, and the messages since the last.
func (s *Scene) sendSnapshots() {
	for _, seat := range s.seats {
		seat.look()
		if seat.link == nil {
			continue
		}
		seat.sendControlled()
		seat.sendSnapshot()
		s.deliver(seat, true)
	}
	s.emptyOutbox()
	if s.places == nil {
		return
	}
	// Those who have just seen a ghost keep it in view, and nobody else is to find it.
	for _, e := range s.ghosts {
		if s.tick-e.removedAt < uint64(s.cfg.Interval) {
			s.places.Remove(e.id)
		}
	}
}

func (seat *Seat) sendSnapshot() {
	s, l := seat.scene, seat.link
	if !l.ready {
		return
	}
	s.encoding = seat
	l.sender.SetMaxMessage(seat.conn.FragmentSize() - snapshotHead)
	view := replicate.View{IDs: seat.view.ids, All: seat.camera == nil, Owned: seat.owned, Priority: s.priority}
	if seat.camera != nil && seat.camera != seat.ownCamera {
		view.Audience = &seat.camera.audience
	}
	messages, err := l.sender.Encode(view, seat.conn.Budget())
	if err != nil {
		s.fault("a player was disconnected", err)
		seat.conn.Abort(0, "more entities are in view than the scene's MaxEntities")
	}
	for _, m := range messages {
		s.packet = append(appendSnapshotHead(s.packet[:0], l.epoch, l.inputs.Ack()), m.Data...)
		seat.sent(tickChannel, seat.conn.SendTracked(tickChannel, s.packet, m.Tag))
	}
}

func (s *Scene) weigh(id ID) float64 {
	e := s.byID[id]
	weight := cmp.Or(e.traits.Priority, 1)
	if e.owner == s.encoding {
		return ownPriority * weight
	}
	return weight
}

func (seat *Seat) beginControl(sort uint64) []byte {
	return appendNumbers(append(seat.scene.packet[:0], frameByte(frameControl, seat.link.epoch)), sort)
}

// sendControlled tells the client which entities to predict, if that has changed.
func (seat *Seat) sendControlled() {
	if !seat.link.controlChanged {
		return
	}
	seat.link.controlChanged = false
	frame := appendNumbers(seat.beginControl(controlEntities), seat.scene.tick, uint64(len(seat.controlled)))
	for _, e := range seat.controlled {
		frame = appendNumbers(frame, e.id)
	}
	seat.send(controlChannel, frame)
}

func (seat *Seat) sendPeriod() {
	if s := seat.scene; seat.link != nil {
		seat.send(controlChannel, appendNumbers(seat.beginControl(controlPeriod), s.tick, uint64(s.period)))
	}
}

func (seat *Seat) send(channel int, data []byte) { seat.sent(channel, seat.conn.Send(channel, data)) }

// sent takes the outcome of a send. A player who cannot be given a reliable message
// is disconnected, rather than left to play on without it.
func (seat *Seat) sent(channel int, err error) {
	s := seat.scene
	switch {
	case err == nil || errors.Is(err, reliable.ErrClosed):
	case !errors.Is(err, reliable.ErrQueueFull):
		s.fault("a message was not sent", err)
	case isReliable(s.room.Endpoint().Mode(channel)):
		seat.conn.Abort(0, "the connection is too slow for the game's messages")
	}
}
