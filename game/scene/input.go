package scene

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
)

// inputs is how a scene applies its players' inputs.
type inputs struct {
	value    wire.Input           // that each is decoded into; nil until a handler has a type
	handlers [][]func(*Seat, any) // by kind

	// While a handler runs.
	seat  *Seat
	cause cause

	targets []*entity
	reader  bitstream.Reader
	aim     aim // that each is decoded into
}

func (in *inputs) init(kinds int) {
	in.handlers = make([][]func(*Seat, any), kinds)
	in.cause.spawned = make([]uint64, kinds)
}

// inputOf returns the value of a scene's or a client's one type of input, which I must be.
func inputOf[I any](held *wire.Input) *I {
	if *held == nil {
		made, ok := any(new(I)).(wire.Input)
		if !ok {
			panic(fmt.Sprintf("scene: %T is not an input; mark it //gamewire:input, and run gamewire gen", *new(I)))
		}
		*held = made
	}
	v, ok := any(*held).(*I)
	if !ok {
		panic(fmt.Sprintf("scene: a game has one type of input, and here are %T and %T; join them in one struct", *held, v))
	}
	return v
}

// OnInput has f called with each of a player's inputs, for each T that the player
// controls. A player gets at most one input a tick, however many it sends, and none
// while its inputs are late. Slices and maps in the input are valid only during the call.
//
// It panics if T is not an entity, or I is not the game's one type of input.
func OnInput[T, I any](s *Scene, f func(seat *Seat, entity *T, input I)) {
	in := &s.inputs
	decoded := inputOf[I](&in.value)
	kind := indexOf[T](s.kinds)
	in.handlers[kind] = append(in.handlers[kind], func(seat *Seat, v any) { f(seat, v.(*T), *decoded) })
}

func (s *Scene) applyInputs(now time.Time) {
	in := &s.inputs
	for _, seat := range s.seats {
		if seat.link == nil {
			continue
		}
		data, ok := seat.link.inputs.Next(now)
		if !ok || in.value == nil {
			continue
		}
		if !in.decode(data, seat.link) {
			seat.stats.Malformed++
			continue
		}
		in.apply(seat)
	}
}

func (in *inputs) decode(data []byte, l *link) bool {
	r := &in.reader
	r.Reset(data)
	r.SetVersion(l.version)
	in.value.Decode(r)
	aimAt := r.Pos()
	in.aim.read(r)
	l.aim.clear()
	if r.Err() != nil || r.Remaining() >= 8 || !in.value.WireFinite() {
		return false
	}
	if in.aim.stamped {
		l.aim.keep(data, aimAt)
	}
	return true
}

func (in *inputs) apply(seat *Seat) {
	l := seat.link
	in.seat = seat
	in.targets = append(in.targets[:0], seat.controlled...) // a handler may change those
	for _, e := range in.targets {
		in.cause.begin(l.salt, l.inputs.Ack().Applied, e.id)
		for _, handle := range in.handlers[e.kind.index] {
			if e.removedAt == 0 && e.owner == seat && e.controlled {
				handle(seat, e.value)
			}
		}
	}
	in.seat = nil
}
