// Package roster stands for another package of the same game.
package roster

import "time"

// A Rank is marked here, in its own package.
//
//gamewire:enum
type Rank uint8

// The ranks.
const (
	Recruit Rank = iota
	Captain
	General
)

// A UUID is an id.
type UUID [16]byte

type audit struct {
	Created time.Time `json:"created"`
}

// A Member has tags of both sorts, and a field that is promoted from an unexported struct.
type Member struct {
	audit
	ID    UUID  `json:"id"`
	Rank  Rank  `json:"rank" wire:"default=Captain"`
	Level uint8 `wire:"0..60" json:"level,omitempty"`
	Cache any   `wire:"-"`
}
