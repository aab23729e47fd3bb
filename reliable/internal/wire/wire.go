// Package wire lays out and parses every byte that the transport sends, as
// docs/protocol.md specifies. It keeps no state and does no cryptography.
//
// Parsed values alias their input. Fixed-width integers are little-endian;
// the others are LEB128 varints.
package wire

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// Version is the one wire version that this code speaks.
const Version = 1

// Limits that the format sets.
const (
	MaxChannels       = 32
	MaxMessage        = 1 << 30
	MaxWindow         = 1<<31 - 1
	MaxWindowMessages = 1 << 16
	MaxProtocol       = 64
	MaxReason         = 255
	MinDatagram       = 512
	SafeDatagram      = 1200 // what every IPv6 path carries, and nearly every other (RFC 9000, section 14)
	MaxDatagram       = 1452 // what Ethernet carries over IPv6
)

// Sizes of the cryptographic fields.
const (
	KeySize        = 32
	TagSize        = 16
	CookieSize     = 20
	ResetTokenSize = 16
)

// ErrMalformed reports bytes that do not follow the format.
var ErrMalformed = errors.New("malformed packet")

// A cursor reads fields off the front of a slice. After the first read that
// fails, bad is set and every read returns zero.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) fail() { c.rest, c.bad = nil, true }

func (c *cursor) bytes(n int) []byte {
	if n > len(c.rest) {
		c.fail()
		return nil
	}
	b := c.rest[:n:n]
	c.rest = c.rest[n:]
	return b
}

// fixed reads an integer of n bytes.
func (c *cursor) fixed(n int) (v uint64) {
	for i, b := range c.bytes(n) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (c *cursor) varint() uint64 {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[n:]
	return v
}

// upTo reads a varint that may not exceed limit.
func (c *cursor) upTo(limit int) int {
	v := c.varint()
	if v > uint64(limit) {
		c.fail()
		return 0
	}
	return int(v)
}

// sized reads a length of at most limit, then that many bytes.
func (c *cursor) sized(limit int) []byte { return c.bytes(c.upTo(limit)) }

func appendFixed(b []byte, v uint64, n int) []byte {
	for range n {
		b, v = append(b, byte(v)), v>>8
	}
	return b
}

func appendInt(b []byte, v int) []byte { return binary.AppendUvarint(b, uint64(v)) }

func appendSized[T string | []byte](b []byte, v T) []byte {
	return append(appendInt(b, len(v)), v...)
}

func varintLen(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }
