// Package idiomatic is a schema written as Go programmers write structs.
package idiomatic

import (
	"database/sql"
	"image"
	"time"

	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema/idiomatic/geom"
	"github.com/gamewire/gamewire/internal/schema/idiomatic/roster"
)

//go:generate go run ../../../cmd/gamewire gen

// A Stamp is declared over a time.
type Stamp time.Time

// A Place is declared over a struct of another package.
type Place geom.Vector

// A Day adopts the constants of another package's type.
//
//gamewire:enum
type Day = time.Weekday

// A Grade does too, as a type of its own.
//
//gamewire:enum
type Grade roster.Rank

// base has the name of a variable of generated code.
type base struct {
	Owner roster.UUID `json:"owner"`
}

type extra struct {
	Note string `json:"note,omitempty" wire:"max=8"`
}

// Header is embedded and exported.
type Header struct {
	Sent time.Time `json:"sent"`
}

// A Report is a message.
//
//gamewire:message
type Report struct {
	base
	*extra
	*Header
	image.Point

	Seen    Stamp
	Until   *time.Time
	Maybe   wire.Optional[Stamp]
	History []time.Time `wire:"max=3"`
	Bases   []base      `wire:"max=2"`

	Members []*roster.Member `json:"members" wire:"max=2"`
	Exact   geom.Vector
	Bounds  geom.Box       `wire:"-100..100,y=0..10,step=0.5"`
	Motto   sql.NullString `wire:"max=6"`
	Closed  sql.NullTime
	Home    Place
	Day     time.Weekday
	Grade   Grade
	Rank    roster.Rank
	Present map[Grade]struct{} `wire:"max=3"`
	Visits  map[string]Stamp   `wire:"max=2,max=4"`
	Boxes   map[uint8]geom.Box `wire:"max=2,0..9,step=1"`
}

// A Guard is an entity.
//
//gamewire:entity
type Guard struct {
	base
	Header
	roster.Member

	Shifts [2]Stamp
	At     geom.Vector `wire:"-100..100,step=0.5"`
	Home   Place       `wire:"0..8,step=1"`
	Day    Day
}

// A Post is an entity whose size varies.
//
//gamewire:entity
type Post struct {
	Report
}
