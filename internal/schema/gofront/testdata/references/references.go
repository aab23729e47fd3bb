// Package references has mistakes that need package wire, and so this module.
package references

import (
	"time"

	"github.com/gamewire/gamewire/game/wire"
)

//gamewire:entity
type Player struct {
	Threat map[wire.Ref[Player]]uint8 `wire:"max=4"`
	Born   wire.Ref[time.Time]
}
