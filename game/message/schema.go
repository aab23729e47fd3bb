package message

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
)

// A Message is a pointer to a struct that gamewire gen has compiled.
type Message interface {
	// WireType describes the message's type. It works on a nil pointer.
	WireType() *Type
	Encode(w *bitstream.Writer)
	// Decode overwrites every field, and reuses what memory it can.
	Decode(r *bitstream.Reader)
}

// A Request is a message that is declared with reply=R.
type Request[R any] interface {
	Message
	// WireReply returns nil. It is there so that the compiler can match a
	// request with its reply.
	WireReply() *R
}

// A Direction says who may send a message.
type Direction uint8

// The directions that a message can declare.
const (
	Both Direction = iota
	ToServer
	ToClient
)

// A Type describes one kind of message. Generated code makes it, and nothing
// changes it afterwards.
type Type struct {
	Name      string
	ID        uint32 // its number on the wire, unique in its schema
	Channel   int
	Direction Direction
	MaxBytes  int   // the most that Encode writes
	Reply     *Type // nil unless it is a request
	Since     int   // the first version of the schema that has it; zero if all do

	// Layout is a hash of all that gives the message its meaning, except ID:
	// name, channel, direction, fields, and the reply's Layout. Types of two
	// schemas that have the same Layout can stand in for each other.
	Layout uint64
}

// A Schema is the messages, kinds and inputs of one build of a game. It never changes, so any
// goroutine may use it.
type Schema struct {
	fingerprint uint64
	suffix      string // of its protocols
	version     int
	older       []*Schema // what each earlier version knows of it, from 1
	kinds       []wire.Kind
	inputs      []wire.Input
	byID        map[uint32]*Type
	byLayout    map[uint64]*Type
	channels    uint32 // a bit for each channel that a message uses
}

// MustSchema is called by generated code. It panics if two types share an ID
// or a Layout, or if a channel is not in 0..31.
func MustSchema(fingerprint uint64, types ...*Type) *Schema {
	s := &Schema{
		fingerprint: fingerprint,
		suffix:      fmt.Sprintf("#%016x", fingerprint),
		version:     1,
		byID:        make(map[uint32]*Type, len(types)),
		byLayout:    make(map[uint64]*Type, len(types)),
	}
	for _, t := range types {
		if s.byID[t.ID] != nil || s.byLayout[t.Layout] != nil {
			panic(fmt.Sprintf("message: %s has the ID or the Layout of another type", t.Name))
		}
		if t.Channel < 0 || t.Channel > 31 {
			panic(fmt.Sprintf("message: %s is on channel %d, which is not in 0..31", t.Name, t.Channel))
		}
		s.byID[t.ID], s.byLayout[t.Layout] = t, t
		s.channels |= 1 << t.Channel
	}
	return s
}

// Fingerprint returns a hash of all in the schema that matters on the wire.
func (s *Schema) Fingerprint() uint64 { return s.fingerprint }

// Protocol returns a value for reliable.Config.Protocol: the game's name, "#"
// and the fingerprint in 16 hexadecimal digits. A client that was built from
// another schema is then refused with reliable.ErrProtocol. The name may have
// up to 47 bytes.
func (s *Schema) Protocol(game string) string { return game + s.suffix }

// protocolSuffix returns the part of a protocol that names its schema, if any.
func protocolSuffix(protocol string) string {
	const size = len("#") + 16
	if at := strings.LastIndexByte(protocol, '#'); at >= 0 && len(protocol)-at == size {
		return protocol[at:]
	}
	return ""
}

// typeOf returns the type with an id, or nil. A nil schema has no types.
func (s *Schema) typeOf(id uint32) *Type {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

// counterpart returns the schema's type that can stand in for t, or nil.
func (s *Schema) counterpart(t *Type) *Type {
	if s == nil {
		return nil
	}
	return s.byLayout[t.Layout]
}
