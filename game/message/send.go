package message

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/reliable"
)

// Send encodes a message and queues it on its channel. The caller keeps m.
//
// It fails with ErrDirection, ErrSchema, an error from encoding, or one from
// [reliable.Conn.Send], and has then queued nothing.
func (r *Router) Send(c *reliable.Conn, m Message) error {
	if err := r.checkPlain(m.WireType()); err != nil {
		return err
	}
	return r.send(c, header{kind: kindPlain}, m)
}

// Broadcast sends a message to every connection in a group, and encodes it once
// for each version of the schema among them.
//
// It passes over those that are closing, and those whose schema lacks the message.
// A connection that refuses does not stop the others, and the error names each such.
func (r *Router) Broadcast(g *reliable.Group, m Message) error {
	b, err := r.newBroadcast(m)
	if err != nil {
		return err
	}
	for c := range g.Conns() {
		b.to(c)
	}
	return b.finish()
}

// Multicast is Broadcast to a list of connections, such as a team.
func (r *Router) Multicast(conns []*reliable.Conn, m Message) error {
	b, err := r.newBroadcast(m)
	if err != nil {
		return err
	}
	for _, c := range conns {
		b.to(c)
	}
	return b.finish()
}

// A broadcast is one encoded message on its way to many connections.
type broadcast struct {
	*family
	message Message
	typ     *Type
	encoder *encoder
	err     error
}

func (f *family) newBroadcast(m Message) (broadcast, error) {
	t := m.WireType()
	if err := f.checkPlain(t); err != nil {
		return broadcast{}, err
	}
	if !f.knows(t) {
		return broadcast{}, fmt.Errorf("sending %s: %w", t.Name, ErrSchema)
	}
	e := f.encoders.Get().(*encoder)
	e.begin()
	// The newest version has every field, so a bad value reaches nobody.
	_, err := e.body(m, f.cfg.Schema.version)
	return broadcast{family: f, message: m, typ: t, encoder: e}, err
}

func (b *broadcast) to(c *reliable.Conn) {
	s := b.schemaOf(c)
	theirs := s.counterpart(b.typ)
	if theirs == nil {
		return
	}
	body, err := b.encoder.body(b.message, s.version)
	if err == nil {
		err = b.cfg.Send(c, theirs.Channel, b.encoder.under(header{kind: kindPlain, id: theirs.ID}, body))
	}
	if err != nil && !errors.Is(err, reliable.ErrClosed) {
		b.err = errors.Join(b.err, fmt.Errorf("sending %s to %v: %w", theirs.Name, c.RemoteAddr(), err))
	}
}

func (b *broadcast) finish() error {
	b.encoders.Put(b.encoder)
	return b.err
}

func (f *family) checkPlain(t *Type) error {
	if t.Reply != nil {
		return fmt.Errorf("message: %s is a request; send it with Call", t.Name)
	}
	return f.checkDirection(t)
}

func (f *family) checkDirection(t *Type) error {
	if t.Direction != Both && t.Direction != f.sends {
		return fmt.Errorf("sending %s: %w", t.Name, ErrDirection)
	}
	return nil
}

// send gives h the id that the connection's schema has for m.
func (f *family) send(c *reliable.Conn, h header, m Message) error {
	s := f.schemaOf(c)
	theirs := s.counterpart(m.WireType())
	if theirs == nil {
		return fmt.Errorf("sending %s: %w", m.WireType().Name, ErrSchema)
	}
	e := f.encoders.Get().(*encoder)
	defer f.encoders.Put(e)
	e.begin()
	body, err := e.body(m, s.version)
	if err != nil {
		return err
	}
	h.id = theirs.ID
	if err := f.cfg.Send(c, theirs.Channel, e.under(h, body)); err != nil {
		return fmt.Errorf("sending %s: %w", theirs.Name, err)
	}
	return nil
}
