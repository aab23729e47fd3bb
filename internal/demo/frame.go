package demo

import (
	"errors"
	"fmt"
	"iter"

	"github.com/gamewire/gamewire/game/replicate"
)

// maxTick is replication's.
const maxTick = 1<<44 - 1

// ErrTooLarge means that a frame does not fit the format, or a reader's memory.
var ErrTooLarge = errors.New("a frame of the demo is too large")

// A Frame is one snapshot, and the messages since the last.
type Frame struct {
	Tick uint64
	Key  bool   // its snapshot is the first of a new replica
	Lost uint64 // frames that are missing just before it, which makes it a key

	// Snapshot is a whole tick in one message. Only a frame that is no key may lack it.
	Snapshot []byte

	messages []byte
}

// An Audience says whom a message was for.
type Audience uint8

// The audiences.
const (
	Everyone Audience = iota
	Viewers           // of an entity
	OnePlayer

	audienceBits = 2
)

// A Message is one of the game's.
type Message struct {
	Audience Audience
	Channel  int // the schema's
	Tick     uint64
	ID       uint64 // that it was emitted for, or that its one player controlled
	Data     []byte // as package message has it
}

// Reset empties the frame for a tick, and keeps its memory.
func (f *Frame) Reset(tick uint64) { *f = Frame{Tick: tick, messages: f.messages[:0]} }

// Add adds a message, which is no older than the last and no newer than the frame.
func (f *Frame) Add(m Message) {
	f.messages = appendNumbers(f.messages, uint64(m.Channel)<<audienceBits|uint64(m.Audience), f.Tick-m.Tick)
	if m.Audience != Everyone {
		f.messages = appendNumbers(f.messages, m.ID)
	}
	f.messages = appendBytes(f.messages, m.Data)
}

// Messages yields the frame's messages, in order of tick.
func (f *Frame) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		p := parser{rest: f.messages}
		for len(p.rest) > 0 {
			if !yield(f.readMessage(&p)) {
				return
			}
		}
	}
}

func (f *Frame) readMessage(p *parser) Message {
	first := p.atMost(maxChannel<<audienceBits | int(OnePlayer))
	m := Message{Audience: Audience(first % (1 << audienceBits)), Channel: first >> audienceBits}
	age := uint64(p.atMost(maxInterval - 1))
	if m.Audience > OnePlayer || age >= f.Tick {
		p.fail()
	}
	m.Tick = f.Tick - age
	if m.Audience != Everyone {
		m.ID = p.number()
	}
	m.Data = p.bytes()
	return m
}

// An Encoder makes blocks of frames. The zero value works.
type Encoder struct{ payload []byte }

// Append appends a frame's block.
func (e *Encoder) Append(dst []byte, f *Frame) ([]byte, error) {
	blockType := byte(blockFrame)
	e.payload = appendNumbers(e.payload[:0], f.Tick)
	if f.Key {
		blockType = blockKey
		e.payload = appendNumbers(e.payload, f.Lost)
	}
	e.payload = append(appendBytes(e.payload, f.Snapshot), f.messages...)
	if len(e.payload) > maxBlock {
		return dst, fmt.Errorf("%w: tick %d takes %d bytes, and the most is %d", ErrTooLarge, f.Tick, len(e.payload), maxBlock)
	}
	return appendBlock(dst, blockType, e.payload), nil
}

// parse reports whether a payload is well formed, for a frame after that of some tick, or 0.
func (f *Frame) parse(payload []byte, key bool, previous uint64, interval int) bool {
	p := parser{rest: payload}
	*f = Frame{Tick: p.number(), Key: key}
	if key {
		f.Lost = p.number()
	}
	f.Snapshot = p.bytes()
	f.messages = p.rest
	oldest := previous + 1
	for len(p.rest) > 0 {
		m := f.readMessage(&p)
		if m.Tick < oldest {
			return false
		}
		oldest = m.Tick
	}
	switch {
	case p.failed || f.Tick <= previous || f.Tick > maxTick || key && len(f.Snapshot) == 0:
		return false
	case previous == 0:
		return key && f.Lost == 0
	case f.Lost > 0:
		return f.Lost <= f.Tick-previous
	}
	return f.Tick-previous <= uint64(interval)
}

// Decode gives a replica the frame's snapshot, if it has one.
func (f *Frame) Decode(r *replicate.Replica) error {
	if len(f.Snapshot) == 0 {
		return nil
	}
	err := r.Decode(f.Snapshot)
	switch {
	case errors.Is(err, replicate.ErrTooLarge) || errors.Is(err, replicate.ErrTooManyEntities):
		return fmt.Errorf("%w: tick %d needs more memory than the reader may take", ErrTooLarge, f.Tick)
	case errors.Is(err, replicate.ErrLayout):
		return fmt.Errorf("%w at tick %d: the snapshot is of another layout", ErrDamaged, f.Tick)
	case err != nil || r.Tick() != f.Tick || !r.Complete():
		return fmt.Errorf("%w at tick %d: the snapshot breaks the format", ErrDamaged, f.Tick)
	}
	return nil
}
