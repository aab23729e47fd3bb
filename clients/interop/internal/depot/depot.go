// Package depot is a small shooter's schema, for the tests of scenes.
package depot

//go:generate go run ../../../../cmd/gamewire gen --csharp ../../../tests/game --typescript ../../../typescript/test/scene/depot

import "github.com/gamewire/gamewire/game/wire"

// A Player walks, or rides a truck.
//
//gamewire:entity
type Player struct {
	Pos    [2]float32       `wire:"-500..500,step=0.01,position"`
	Facing float32          `wire:"angle=radians,bits=12"`
	Ride   wire.Ref[Truck]  `wire:"parent"`
	Name   string           `wire:"max=24"`
	Ammo   uint8            `wire:"private"`
	Bag    map[uint8]uint16 `wire:"max=8,private"`
}

// A Truck carries players.
//
//gamewire:entity
type Truck struct {
	Pose Pose
}

// A Pose is where something is, and how it is turned.
type Pose struct {
	Pos  [2]float32 `wire:"-500..500,step=0.01,position"`
	Turn [4]float32 `wire:"rotation,bits=10,default=identity"`
}

// A Rocket flies straight.
//
//gamewire:entity
type Rocket struct {
	Pos [2]float32 `wire:"-500..500,step=0.01,position"`
}

// Controls are one tick of a player's.
//
//gamewire:input
type Controls struct {
	Move   [2]float32 `wire:"-1..1,step=0.1"`
	Aim    [2]float32
	Fire   bool
	Launch bool
}

// Boom is an event that is sure to arrive.
//
//gamewire:message to=client
type Boom struct {
	Serial uint32 `wire:"varint"`
	Target wire.Ref[Rocket]
}

// Spark is an event that may be lost.
//
//gamewire:message to=client channel=1
type Spark struct {
	Serial uint32 `wire:"varint"`
}

// Say is a line of chat.
//
//gamewire:message
type Say struct {
	Text string `wire:"max=100"`
}

// Buy is a request.
//
//gamewire:message to=server reply=Bought
type Buy struct {
	Item uint8
}

// Bought answers it.
//
//gamewire:message to=client
type Bought struct {
	Count uint16
}
