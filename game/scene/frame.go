package scene

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/gamewire/gamewire/game/predict"
)

// docs/scene-format.md has all of these bytes.

// ErrMalformed means that a peer broke the scene's format.
var ErrMalformed = errors.New("scene: malformed message; is the peer a scene?")

// An epoch counts the scenes that a connection has entered, from 1, in its low six
// bits. Every message names one, so that nothing meant for one room acts in the next.
type epoch uint8

const (
	epochBits = 6
	epochMask = 1<<epochBits - 1
)

// after reports whether e is yet to come for a side that is at now.
func (e epoch) after(now epoch) bool {
	ahead := (e - now) & epochMask
	return ahead > 0 && ahead <= epochMask/2
}

// A frameKind says what a message on one of the schema's channels holds.
type frameKind uint8

const (
	frameControl frameKind = iota // the scene's own word; from a client, that it is ready
	frameMessage                  // a message or a request
	frameEvent                    // a message about an entity
	frameAnswer                   // the answer to a request, which belongs to no epoch
)

func frameByte(kind frameKind, e epoch) byte { return byte(kind)<<epochBits | byte(e) }

func splitFrameByte(b byte) (frameKind, epoch) {
	return frameKind(b >> epochBits), epoch(b & epochMask)
}

// The sorts of control frame.
const (
	controlWelcome = iota
	controlEntities
	controlPeriod
)

// spectatorFlag is in the first byte of a client's ConnectOptions.Data.
const spectatorFlag = 1

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

// A frameReader reads varints, and remembers whether any was damaged.
type frameReader struct {
	rest   []byte
	failed bool
}

func (r *frameReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.failed = true
		r.rest = nil
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// atMost fails, and returns 0, for a number above the limit.
func (r *frameReader) atMost(limit uint64) uint64 {
	n := r.number()
	if n > limit {
		r.failed = true
		return 0
	}
	return n
}

func (r *frameReader) duration() time.Duration { return time.Duration(r.atMost(1<<63 - 1)) }

func (r *frameReader) err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// A welcome tells a client all that it needs to know of the scene that it has entered.
type welcome struct {
	room        uint64
	salt        uint64 // for the ids of what its inputs spawn
	flags       uint64
	period      time.Duration // without dilation
	hold        time.Duration
	interval    int
	maxEntities int
	name        string
}

// A welcome's flags.
const (
	welcomeRewinds = 1 << iota // the scene has bodies, so inputs should say what was drawn
	welcomeBack                // the player has had this seat before
)

func (w *welcome) append(dst []byte) []byte {
	dst = appendNumbers(dst, w.room, w.salt, w.flags, uint64(w.period), uint64(w.hold), uint64(w.interval), uint64(w.maxEntities), uint64(len(w.name)))
	return append(dst, w.name...)
}

// readWelcome ignores what a later release may add at the end.
func readWelcome(r *frameReader) (w welcome) {
	w.room = r.number()
	w.salt = r.number()
	w.flags = r.number()
	w.period = r.duration()
	w.hold = r.duration()
	w.interval = int(r.atMost(maxInterval))
	w.maxEntities = int(r.atMost(1 << 20))
	size := r.atMost(maxNameBytes)
	if size > uint64(len(r.rest)) {
		r.failed = true
		return w
	}
	w.name = string(r.rest[:size])
	return w
}

// A snapshot begins with its epoch and the server's word on the client's inputs.
const (
	snapshotHead = 3 // bytes

	appliedBits = 7 // more than the window of inputs needs
	queuedBits  = 5
	waitBits    = 6
	waitUnit    = 4 * time.Millisecond
)

// inputLimits bounds a client's inputs. Half of MaxInput is room for a rewind stamp.
var inputLimits = predict.Config{Window: 64, MaxInput: 1024}

func appendSnapshotHead(dst []byte, e epoch, ack predict.Ack) []byte {
	head := min(uint64(ack.Wait/waitUnit), 1<<waitBits-1)
	head = head<<queuedBits | min(uint64(ack.Queued), 1<<queuedBits-1)
	head = head<<appliedBits | ack.Applied&(1<<appliedBits-1)
	head = head<<epochBits | uint64(e)
	return append(dst, byte(head), byte(head>>8), byte(head>>16))
}

// readSnapshotHead takes the number of an input that is known to have been applied.
func readSnapshotHead(data []byte, applied uint64) (epoch, predict.Ack) {
	head := uint64(data[0]) | uint64(data[1])<<8 | uint64(data[2])<<16
	take := func(bits int) uint64 {
		field := head & (1<<bits - 1)
		head >>= bits
		return field
	}
	e := epoch(take(epochBits))
	applied += (take(appliedBits) - applied) & (1<<appliedBits - 1)
	return e, predict.Ack{Applied: applied, Queued: int(take(queuedBits)), Wait: time.Duration(take(waitBits)) * waitUnit}
}
