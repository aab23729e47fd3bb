package message

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// A kind says what follows a header. It takes the header's two lowest bits.
type kind uint8

const (
	kindPlain kind = iota
	kindRequest
	kindReply
	kindFailure
)

// A header begins every message. docs/schema-format.md gives its bytes.
type header struct {
	kind   kind
	id     uint32 // of the body's type or, in a failure, of the request's
	number uint64 // pairs a request with its answer; a plain message has none
}

func (h header) append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(h.id)<<2|uint64(h.kind))
	if h.kind != kindPlain {
		dst = binary.AppendUvarint(dst, h.number)
	}
	return dst
}

var errHeader = errors.New("its header is damaged")

func parseHeader(data []byte) (h header, body []byte, err error) {
	first, n := binary.Uvarint(data)
	if n <= 0 || first>>2 > math.MaxUint32 {
		return header{}, nil, errHeader
	}
	h.kind, h.id, body = kind(first&3), uint32(first>>2), data[n:]
	if h.kind == kindPlain {
		return h, body, nil
	}
	if h.number, n = binary.Uvarint(body); n <= 0 {
		return header{}, nil, errHeader
	}
	return h, body[n:], nil
}

// An encoder holds one message's body, to go under one header or many. It
// encodes the message once for each version that it is asked for.
type encoder struct {
	bodies []bitstream.Writer
	packet []byte
}

// begin forgets the last message, and keeps its memory.
func (e *encoder) begin() { e.bodies = e.bodies[:0] }

func (e *encoder) body(m Message, version int) ([]byte, error) {
	at := 0
	for at < len(e.bodies) && e.bodies[at].Version() != version {
		at++
	}
	if at == len(e.bodies) {
		e.bodies = slices.Grow(e.bodies, 1)[:at+1]
		w := &e.bodies[at]
		w.Reset(w.Bytes())
		w.SetVersion(version)
		m.Encode(w)
	}
	if err := e.bodies[at].Err(); err != nil {
		return nil, fmt.Errorf("message: encoding %s: %w", m.WireType().Name, err)
	}
	return e.bodies[at].Bytes(), nil
}

func (e *encoder) under(h header, body []byte) []byte {
	e.packet = append(h.append(e.packet[:0]), body...)
	return e.packet
}

// decode fills m from a body, which must hold nothing more.
func decode(r *bitstream.Reader, body []byte, version int, m Message) error {
	r.Reset(body)
	r.SetVersion(version)
	m.Decode(r)
	if err := r.Err(); err != nil {
		return err
	}
	if extra := r.Remaining() / 8; extra > 0 {
		return fmt.Errorf("%d bytes follow its last field", extra)
	}
	return nil
}
