// Package second is the simulation's schema as the server has it.
package second

//go:generate go run ../../../../../cmd/gamewire gen

import "github.com/gamewire/gamewire/game/wire"

// A Body is a player, or wanders by itself.
//
//gamewire:entity
type Body struct {
	Pos     [2]float32     `wire:"-200..200,step=0.01,position"`
	Ride    wire.Ref[Body] `wire:"parent"`
	Changed uint16         // the tick of its last change
	Secret  []uint16       `wire:"max=4,private"`
	Extra   uint16         `wire:"since=2"`
}

// A Shot is spawned by an input.
//
//gamewire:entity
type Shot struct {
	Pos     [2]float32 `wire:"-200..200,step=0.01,position"`
	Changed uint16
}

// An Input names the room that it is for.
//
//gamewire:input
type Input struct {
	Move   [2]float32 `wire:"-1..1,step=0.1"`
	Launch bool
	Room   uint8
	Newer  bool `wire:"since=2"`
}

// Sure is an event on the reliable channel.
//
//gamewire:message to=client
type Sure struct {
	Serial uint32
}

// Maybe is one on the unreliable channel.
//
//gamewire:message to=client channel=1
type Maybe struct {
	Serial uint32
}

// A Crate is a kind that older clients lack.
//
//gamewire:entity since=2
type Crate struct {
	Pos [2]float32 `wire:"-200..200,step=0.01,position"`
}

// News is a message that they lack.
//
//gamewire:message to=client since=2
type News struct{}
