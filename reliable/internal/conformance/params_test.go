package conformance

import (
	"maps"
	"slices"
)

const (
	idProtocol = 1 + iota
	idChannels
	idMaxDatagram
	idAckDelay
	idTimeout
	idToken
	idInstance
	idConnID
	idReset
	idRefusal
)

// params are the values of a parameter list, by id.
type params map[uint64][]byte

func (p params) encode() (b []byte) {
	for _, id := range slices.Sorted(maps.Keys(p)) {
		b = join(b, varint(id), sized(p[id]))
	}
	return b
}

// with returns a copy with one value changed, or removed if it is nil.
func (p params) with(id uint64, value []byte) params {
	p = maps.Clone(p)
	if p[id] = value; value == nil {
		delete(p, id)
	}
	return p
}

func record(mode byte, maxMessage, window, windowMessages uint64) []byte {
	return join([]byte{mode}, varint(maxMessage, window, windowMessages))
}

// decodeParams returns the known parameters of a list, and whether it is well formed.
func decodeParams(b []byte, fromServer bool) (params, bool) {
	p := params{}
	r := reader{b: b}
	for r.more() {
		id, value := r.varint(), r.sized()
		if id >= idProtocol && id <= idRefusal {
			_, repeated := p[id]
			r.expect(!repeated && wellFormed(id, value))
			p[id] = value
		}
	}
	required := []uint64{idProtocol, idChannels, idMaxDatagram, idAckDelay, idTimeout, idInstance}
	if fromServer {
		required = append(required[:5], idConnID, idReset)
	}
	if fromServer && p[idRefusal] != nil {
		required = nil
	}
	for _, id := range required {
		_, present := p[id]
		r.expect(present)
	}
	return p, !r.failed
}

func wellFormed(id uint64, value []byte) bool {
	r := reader{b: value}
	switch id {
	case idProtocol:
		r.expect(len(r.rest()) <= 64)
	case idChannels:
		for n := 0; n == 0 || n < 32 && r.more(); n++ {
			r.take(1)
			r.between(r.between(0, 1<<30), 1<<31-1)
			r.between(1, 65536)
		}
	case idMaxDatagram:
		r.between(512, 65535)
	case idAckDelay:
		r.between(0, 150)
	case idTimeout:
		r.between(100, 86_400_000)
	case idToken:
		r.rest()
	case idInstance:
		r.take(8)
	case idConnID:
		r.take(4)
	case idReset:
		r.take(16)
	case idRefusal:
		r.farewell()
	}
	return !r.failed && !r.more()
}

const (
	causeGame = iota
	causeShutdown
	causeReplaced
	causeViolation
	causeTimeout
	causeFull
	causeDraining
	causeProtocol
	causeChannels
	causeTokenMissing
	causeTokenInvalid
	causeTokenExpired
	causeTokenServer
)

type farewell struct {
	cause, code uint64
	reason      string
}

func (r *reader) farewell() farewell {
	f := farewell{r.fixed(1), r.between(0, 1<<32-1), string(r.sized())}
	r.expect(len(f.reason) <= 255)
	return f
}
