// Package game is hello's schema, and the rules that both sides run.
package game

//go:generate go run ../../../cmd/gamewire gen --typescript ../page

// A Player walks on a field, and shoots.
//
//gamewire:entity
type Player struct {
	Pos    [2]float32 `wire:"-20..20,step=0.01,position"`
	Health uint8      `wire:"0..3"`
	Reload uint8      `wire:"0..10,private"` // ticks until it can fire
}

// An Input is what a player does in one tick.
//
//gamewire:input
type Input struct {
	Move [2]float32 `wire:"-1..1,step=0.1"`
	Aim  float32    `wire:"angle=radians,bits=12"`
	Fire bool
}

// Hit is the event of a player being shot.
//
//gamewire:message to=client
type Hit struct {
	Fatal bool
}

// Step applies an input, and reports whether it fires a shot.
func Step(p *Player, in Input) (fires bool) {
	const metresATick, reloadTicks = 0.25, 10
	p.Pos[0] += metresATick * in.Move[0]
	p.Pos[1] += metresATick * in.Move[1]
	if p.Reload > 0 {
		p.Reload--
	} else if in.Fire {
		p.Reload = reloadTicks
	}
	return p.Reload == reloadTicks
}
