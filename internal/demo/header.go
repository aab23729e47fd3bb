package demo

import (
	"fmt"
	"math"
	"time"

	"github.com/gamewire/gamewire/game/replicate"
)

// replicationVersion is the format of the snapshots. If the wire moves on, its decoder must stay for these files.
const replicationVersion = 3

// Bounds on a header. A replica's models take memory for each field, and for each kind
// as much as the widest needs.
const (
	maxHeader       = 4 << 20
	maxFields       = 1 << 16
	maxKindsByWidth = 1 << 20
	maxDepth        = 32
	maxInterval     = 64
	maxHistory      = 1024
	maxChannel      = 31
)

// A Header says what a demo holds.
type Header struct {
	Fingerprint   uint64 // of the schema
	SchemaVersion int
	History       int // of the layout
	Period        time.Duration
	Interval      int
	Began         time.Time
	Private       bool // it has private fields
	Direct        bool // it has messages to single players
	RoomID        uint64
	Room          string
	Kinds         []replicate.Kind
	Messages      []MessageType
}

// A MessageType is as in message.Type.
type MessageType struct {
	Name           string
	ID             uint32
	Channel, Since int
	Layout         uint64
}

// A header's flags.
const (
	flagPrivate = 1 << iota
	flagDirect
)

// A field's flags.
const (
	fieldFloat = 1 << iota
	fieldPrivate
	fieldList
	fieldLife
	fieldRef
)

// flags returns a number with a bit for each, from the lowest.
func flags(each ...bool) (bits uint64) {
	for i, set := range each {
		if set {
			bits |= 1 << i
		}
	}
	return bits
}

// Time returns how long some ticks take.
func (h *Header) Time(ticks uint64) time.Duration { return time.Duration(ticks) * h.Period }

// Check fails for a header that a reader would refuse.
func (h *Header) Check() error {
	_, err := parseHeader(h.payload())
	return err
}

// Append appends the start of a file.
func (h *Header) Append(dst []byte) []byte {
	return appendBlock(append(append(dst, magic...), Version), blockHeader, h.payload())
}

func (h *Header) payload() []byte {
	b := appendNumbers(nil, replicationVersion, uint64(h.History), h.Fingerprint, uint64(h.SchemaVersion))
	b = appendNumbers(b, uint64(h.Period), uint64(h.Interval), uint64(max(h.Began.UnixMilli(), 0)), flags(h.Private, h.Direct), h.RoomID)
	b = appendBytes(b, h.Room)
	b = appendNumbers(b, uint64(len(h.Kinds)))
	for _, k := range h.Kinds {
		b = appendNumbers(appendBytes(b, k.Name), uint64(k.Since))
		b = appendFields(b, k.Fields)
	}
	b = appendNumbers(b, uint64(len(h.Messages)))
	for _, m := range h.Messages {
		b = appendNumbers(appendBytes(b, m.Name), uint64(m.ID), uint64(m.Channel), uint64(m.Since), m.Layout)
	}
	return b
}

func appendFields(b []byte, fields []replicate.Field) []byte {
	b = appendNumbers(b, uint64(len(fields)))
	for _, f := range fields {
		list := f.List
		b = appendBytes(b, f.Name)
		b = appendNumbers(b, uint64(f.Bits), flags(f.Float, f.Private, list != nil, f.Life, list != nil && list.Ref), f.Default, uint64(f.Since), f.Levels, f.Unused)
		b = appendBytes(b, f.Meaning)
		if list != nil {
			b = appendFields(appendNumbers(b, uint64(list.Max), uint64(list.Keys)), list.Fields)
		}
	}
	return b
}

// lastMillisecond is that of the year 9999.
const lastMillisecond = 253_402_300_799_999

// A headerParser counts the fields that it has read.
type headerParser struct {
	parser
	fields  int
	version int // of the schema
}

// parseHeader ignores what a later release may add at the end.
func parseHeader(payload []byte) (*Header, error) {
	p := headerParser{parser: parser{rest: payload}}
	if version := p.number(); version != replicationVersion {
		return nil, fmt.Errorf("%w: its snapshots are of replication format %d; upgrade Gamewire", ErrFormat, version)
	}
	h := new(Header)
	h.History = p.atMost(maxHistory)
	h.Fingerprint = p.number()
	h.SchemaVersion = p.atMost(math.MaxInt32)
	p.version = h.SchemaVersion
	h.Period = time.Duration(p.number())
	h.Interval = p.atMost(maxInterval)
	h.Began = time.UnixMilli(int64(min(p.number(), lastMillisecond))).UTC()
	bits := p.number()
	h.Private = bits&flagPrivate != 0
	h.Direct = bits&flagDirect != 0
	h.RoomID = p.number()
	h.Room = p.text()
	widest := 1
	for n := p.atMost(maxFields); n > 0 && !p.failed; n-- {
		k := replicate.Kind{Name: p.text(), Since: p.atMost(h.SchemaVersion), Fields: p.readFields(0)}
		widest = max(widest, len(k.Fields))
		h.Kinds = append(h.Kinds, k)
	}
	for n := p.atMost(maxFields); n > 0 && !p.failed; n-- {
		name, id := p.text(), p.number()
		if id > math.MaxUint32 {
			p.fail()
		}
		h.Messages = append(h.Messages, MessageType{Name: name, ID: uint32(id), Channel: p.atMost(maxChannel), Since: p.atMost(h.SchemaVersion), Layout: p.number()})
	}
	switch {
	case len(payload) > maxHeader || p.fields > maxFields || len(h.Kinds) > maxKindsByWidth/widest:
		return nil, fmt.Errorf("%w: its layout exceeds %d bytes, %d fields, or %d for its kinds times the fields of the widest", ErrFormat, maxHeader, maxFields, maxKindsByWidth)
	case p.failed || h.History == 0 || h.SchemaVersion == 0 || h.Interval == 0 || h.Period < time.Millisecond || h.Period > time.Minute:
		return nil, fmt.Errorf("%w: its header breaks the format", ErrDamaged)
	}
	if _, err := h.NewReplica(h.Kinds, 0); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return h, nil
}

func (p *headerParser) readFields(depth int) (fields []replicate.Field) {
	for n := p.number(); n > 0 && !p.failed; n-- {
		if p.fields++; p.fields > maxFields || depth > maxDepth {
			p.fail()
		}
		f := replicate.Field{Name: p.text(), Bits: p.atMost(64)}
		bits := p.number()
		f.Float = bits&fieldFloat != 0
		f.Private = bits&fieldPrivate != 0
		f.Life = bits&fieldLife != 0
		f.Default = p.number()
		f.Since = p.atMost(p.version)
		f.Levels = p.number()
		f.Unused = p.number()
		f.Meaning = p.text()
		if bits&fieldList != 0 {
			f.List = &replicate.List{Max: p.atMost(math.MaxInt32), Keys: p.atMost(maxFields), Ref: bits&fieldRef != 0}
			f.List.Fields = p.readFields(depth + 1)
		}
		fields = append(fields, f)
	}
	return fields
}

// How a reader divides its memory.
const (
	entityBytes = 4 << 10 // a slot, and what a client keeps to draw it
	stateShare  = 4       // numbers may take one part in this many, and so may lists
	maxEntities = 1 << 20
)

// NewReplica returns a replica for the snapshots from one key to the next, that takes about
// some bytes of memory at most. The kinds are the header's, or those of a later version.
func (h *Header) NewReplica(kinds []replicate.Kind, memory int) (*replicate.Replica, error) {
	return replicate.NewReplica(replicate.Config{
		Layout:        kinds,
		History:       h.History,
		Version:       h.SchemaVersion,
		MaxEntities:   min(max(memory/entityBytes, 1), maxEntities),
		MaxListBytes:  max(memory/stateShare, 1),
		MaxStateBytes: max(memory/stateShare, 1),
	})
}
