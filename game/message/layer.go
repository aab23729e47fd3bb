package message

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// What follows is for a layer that carries messages inside frames of its own, as
// package scene does. See also Config.Send.

// Channels returns one more than the highest channel that a message of the schema uses.
func (s *Schema) Channels() int { return bits.Len32(s.channels) }

// Types returns the schema's messages, in order of ID.
func (s *Schema) Types() []*Type {
	return slices.SortedFunc(maps.Values(s.byID), func(a, b *Type) int { return cmp.Compare(a.ID, b.ID) })
}

// NewPlayback returns a client's router for messages that were recorded with some version
// of the schema. Dispatch takes them with a nil Conn, and nothing is sent.
func NewPlayback(cfg Config, version int, now func() time.Time) (*Router, error) {
	cfg.Send = func(*reliable.Conn, int, []byte) error { return reliable.ErrClosed }
	r, err := newRouter(now, cfg, ToServer)
	if err != nil {
		return nil, err
	}
	if version < 1 || version > cfg.Schema.version {
		return nil, fmt.Errorf("message: the schema has no version %d", version)
	}
	r.schemas[""] = cfg.Schema.views()[version-1]
	return r, nil
}

// Append appends the bytes that Send would queue for a peer with some version of the
// router's Schema. They belong on m's channel. It fails as Send does.
func (r *Router) Append(dst []byte, m Message, version int) ([]byte, error) {
	t := m.WireType()
	if err := r.checkPlain(t); err != nil {
		return dst, err
	}
	theirs := r.cfg.Schema.counterpart(t)
	if theirs == nil || theirs.Since > version {
		return dst, fmt.Errorf("sending %s: %w", t.Name, ErrSchema)
	}
	e := r.encoders.Get().(*encoder)
	defer r.encoders.Put(e)
	e.begin()
	body, err := e.body(m, version)
	if err != nil {
		return dst, err
	}
	return append(header{kind: kindPlain, id: theirs.ID}.append(dst), body...), nil
}

// Refuse takes the place of Dispatch for a message that no handler is to get. If it
// is a request, its sender gets an [*Error] with code 0 and the text.
func (r *Router) Refuse(ev reliable.Event, text string) {
	if h, _, err := parseHeader(ev.Data); err == nil && h.kind == kindRequest {
		_ = r.cfg.Send(ev.Conn, ev.Channel, appendError(failureHeader(h), 0, text)) // or else the caller times out
	}
}
