package scene

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

// An outbox holds the game's messages until the next snapshot, which says who sees
// what. They are encoded at once, so the game may reuse its values.
type outbox struct {
	letters  []letter
	bodies   []body
	data     []byte
	versions []int // of the schema, that seats have had
}

// A letter is one message, and whom it is for.
type letter struct {
	tick    uint64
	channel int
	to      *Seat   // nil for many
	about   *entity // nil unless it is an event
	audible float32

	// The entity when the event was emitted.
	jumps    uint64
	position [3]float32
	placed   bool

	firstBody, endBody int
}

// beforeJump reports whether an event's entity has teleported since.
func (l *letter) beforeJump() bool { return l.jumps != l.about.jumps }

func (l *letter) heardBy(seat *Seat) bool {
	if l.beforeJump() && l.placed {
		return seat.Hears(l.position, l.audible)
	}
	return l.about.placed && seat.Hears(l.about.position, l.audible)
}

// A body is a letter's bytes for one version of the schema.
type body struct{ version, start, end int }

func (o *outbox) addVersion(version int) {
	if !slices.Contains(o.versions, version) {
		o.versions = append(o.versions, version)
	}
}

// Send sends the player a message, which its client handles when it draws this tick. It
// fails with ErrAway, or as message.Router's Send does.
func (seat *Seat) Send(m message.Message) error {
	if seat.link == nil {
		return ErrAway
	}
	return seat.scene.post(letter{to: seat}, m)
}

// Broadcast sends a message to everyone who is connected, spectators too.
func (s *Scene) Broadcast(m message.Message) { s.postOrLog(letter{}, m) }

// Emit sends an event about an entity to those who see it. Each handles it when it draws
// this tick, and never before the entity is shown. The entity may have been removed in
// this tick, or in about the last second. If it teleports before the next snapshot, those
// who saw it where it was get the event too.
func (s *Scene) Emit(id ID, m message.Message) { s.EmitWithin(id, 0, m) }

// EmitWithin is Emit for an event that is also heard within a distance. Those who
// only hear it are not told whose it is.
func (s *Scene) EmitWithin(id ID, audible float32, m message.Message) {
	if e := s.byID[id]; e != nil {
		s.postOrLog(letter{about: e, audible: audible, jumps: e.jumps, position: e.position, placed: e.placed}, m)
	}
}

func (s *Scene) postOrLog(l letter, m message.Message) {
	if err := s.post(l, m); err != nil {
		s.fault("a "+m.WireType().Name+" was not sent", err)
	}
}

func (s *Scene) post(l letter, m message.Message) error {
	o := &s.outbox
	l.tick = s.tick
	l.channel = controlChannel + m.WireType().Channel
	l.firstBody = len(o.bodies)
	for _, version := range o.versions {
		if l.to != nil && version != l.to.link.version {
			continue
		}
		start := len(o.data)
		var err error
		o.data, err = s.router.Append(o.data, m, version)
		tooOld := l.to == nil && version < s.schema.Version() && errors.Is(err, message.ErrSchema)
		switch {
		case err == nil:
			o.bodies = append(o.bodies, body{version, start, len(o.data)})
		case !tooOld:
			return err
		}
	}
	if err := s.recorder.post(&l, m); err != nil {
		return err
	}
	l.endBody = len(o.bodies)
	o.letters = append(o.letters, l)
	return nil
}

// flushTo sends a seat its messages before it leaves. Events are of no use to it then.
func (s *Scene) flushTo(seat *Seat) {
	if seat.link != nil {
		s.deliver(seat, false)
	}
}

func (s *Scene) deliver(seat *Seat, events bool) {
	o, link := &s.outbox, seat.link
	for i := link.firstLetter; i < len(o.letters); i++ {
		l := &o.letters[i]
		if l.to != nil && l.to != seat || l.about != nil && !events {
			continue
		}
		at := slices.IndexFunc(o.bodies[l.firstBody:l.endBody], func(b body) bool { return b.version == link.version })
		if at < 0 {
			continue
		}
		frame := appendNumbers(append(s.packet[:0], frameByte(frameMessage, link.epoch)), l.tick)
		switch e := l.about; {
		case e == nil:
		case seat.Sees(e.id) || l.beforeJump() && contains(seat.view.lastIDs, e.id):
			frame[0] = frameByte(frameEvent, link.epoch)
			frame = appendNumbers(frame, e.id)
		case !l.heardBy(seat):
			continue
		}
		b := o.bodies[l.firstBody+at]
		s.packet = append(frame, o.data[b.start:b.end]...)
		seat.send(l.channel, s.packet)
	}
	link.firstLetter = len(o.letters)
}

func (s *Scene) emptyOutbox() {
	o := &s.outbox
	clear(o.letters)
	o.letters = o.letters[:0]
	o.bodies = o.bodies[:0]
	o.data = o.data[:0]
	for _, seat := range s.seats {
		if seat.link != nil {
			seat.link.firstLetter = 0
		}
	}
}

// sendAnswer is the router's way out, and is called from any goroutine.
func (s *Scene) sendAnswer(c *reliable.Conn, channel int, data []byte) error {
	frame := appendNumbers([]byte{frameByte(frameAnswer, 0)}, s.sharedTick.Load(), s.room.ID())
	return c.Send(controlChannel+channel, append(frame, data...))
}
