// Package cubes is the schema of the Unity sample.
package cubes

//go:generate go run ../../../cmd/gamewire gen --csharp ../../../clients/csharp/Samples~/Cubes

// A Cube is something to look at.
//
//gamewire:entity
type Cube struct {
	Position [3]float32 `wire:"-100..100,step=0.01,position"`
	Rotation [4]float32 `wire:"rotation,bits=10"`
}

// A Player walks.
//
//gamewire:entity
type Player struct {
	Position [3]float32 `wire:"-100..100,step=0.01,position"`
}

// Controls are what a player does in one tick.
//
//gamewire:input
type Controls struct {
	Move [2]float32 `wire:"-1..1,step=0.1"`
}

// Welcome greets a player.
//
//gamewire:message to=client
type Welcome struct {
	Players uint16
}
