package wire

import (
	"encoding/binary"
	"math"
	"unicode/utf8"
)

// A Cause says why a connection was refused or closed.
type Cause uint8

// The causes. A receiver reports one that it does not know as a plain close.
const (
	CauseGame Cause = iota // Code and Reason are the game's
	CauseShutdown
	CauseReplaced
	CauseViolation
	CauseTimeout
	CauseFull
	CauseDraining
	CauseProtocol
	CauseChannels
	CauseTokenMissing
	CauseTokenInvalid
	CauseTokenExpired
	CauseTokenServer
	CauseAborted // as CauseGame, but the sender did not wait for its messages to arrive
	CauseAddressLimit
	CauseUserLimit
	CauseMemory
	CausePathMTU // only for a peer that announced a ceiling
)

// OfGame reports whether the code and the reason are the game's.
func (c Cause) OfGame() bool { return c == CauseGame || c == CauseAborted }

// A Farewell is the body of a close frame, and of a refusal.
type Farewell struct {
	Cause  Cause
	Code   uint32
	Reason string
}

// NewFarewell cuts reason to MaxReason bytes, between characters.
func NewFarewell(cause Cause, code uint32, reason string) Farewell {
	if len(reason) > MaxReason {
		n := MaxReason
		for n > MaxReason-utf8.UTFMax && !utf8.RuneStart(reason[n]) {
			n--
		}
		reason = reason[:n]
	}
	return Farewell{cause, code, reason}
}

func (f *Farewell) append(b []byte) []byte {
	b = binary.AppendUvarint(append(b, byte(f.Cause)), uint64(f.Code))
	return appendSized(b, f.Reason)
}

func (f *Farewell) parse(c *cursor) {
	f.Cause = Cause(c.fixed(1))
	code := c.varint()
	if code > math.MaxUint32 {
		c.fail()
	}
	f.Code, f.Reason = uint32(code), string(c.sized(MaxReason))
}
