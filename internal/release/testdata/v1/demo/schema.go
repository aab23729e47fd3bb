// Package demo is the schema of match.gwdemo, a demo of format 1 with private fields
// and messages to single players.
//
// Its room is "match", with ticks 1 to 320 at 20 Hz. The frames of ticks 231 to 269 were dropped. At tick t:
//
//   - Cars 1 to 6 are as below, where a is t/(20+id). Car 1 teleports in tick 150.
//   - Player 7 rides car 2. Its Name is "ada" and t/100 times "é", its Health is 100-t/4, its Ammo
//     is t/2, and its Bag maps 1 to t/10 and 9 to 500.
//   - Each tick 40n spawns a Rocket at x = 0, y = n, whose x grows by 2 in each later tick. At x = 30
//     it is removed, with a Boom that has that tick.
//   - Tick 50 broadcasts Say "hello", and tick 60 sends Say "secret" to the player of 7.
//     Say "bye" is broadcast after the last tick, and so has a frame of its own, of tick 321.
package demo

import "github.com/gamewire/gamewire/game/wire"

//gamewire:entity
type Car struct {
	Pos     [2]float32 `wire:"-500..500,step=0.01,position"` // 10 id (cos a, sin a)
	Vel     [2]float32 `wire:"-100..100,step=0.01"`          // 200 id/(20+id) (-sin a, cos a)
	Heading float32    `wire:"angle=radians,bits=12"`        // a
	Turn    [4]float32 `wire:"rotation,bits=12"`             // 0, 0, sin a/2, cos a/2
	Fuel    float32    // 1000 - t id/8
}

//gamewire:entity
type Player struct {
	Ride   wire.Ref[Car]    `wire:"parent"`
	Name   string           `wire:"max=24"`
	Health uint8            `wire:"0..100"`
	Ammo   uint8            `wire:"private"`
	Bag    map[uint8]uint16 `wire:"max=8,private"`
}

//gamewire:entity
type Rocket struct {
	Pos [2]float32 `wire:"-500..500,step=0.01,position"`
}

//gamewire:message to=client channel=1
type Boom struct {
	Tick uint32 `wire:"varint"`
}

//gamewire:message
type Say struct {
	Text string `wire:"max=100"`
}
