package rules

import (
	"slices"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

// An Effect is what a piece of gear multiplies its vehicle's figures by.
type Effect struct {
	Name        string  `json:"name"`
	About       string  `json:"about"`
	Speed       float64 `json:"speed"`
	Reload      float64 `json:"reload"`
	Sight       float32 `json:"sight"`
	Range       float32 `json:"range"`
	DamageTaken float64 `json:"damageTaken"`
}

// Gear has each piece's Effect.
var Gear = [...]Effect{
	proto.Standard: {Name: "Standard", About: "Changes nothing", Speed: 1, Reload: 1, Sight: 1, Range: 1, DamageTaken: 1},
	proto.Armour:   {Name: "Armour", About: "Takes 25% less damage", Speed: 1, Reload: 1, Sight: 1, Range: 1, DamageTaken: 0.75},
	proto.Turbo:    {Name: "Turbo", About: "Drives 25% faster", Speed: 1.25, Reload: 1, Sight: 1, Range: 1, DamageTaken: 1},
	proto.Loader:   {Name: "Loader", About: "Reloads in 25% less time", Speed: 1, Reload: 0.75, Sight: 1, Range: 1, DamageTaken: 1},
	proto.Optics:   {Name: "Optics", About: "Sees 25% further", Speed: 1, Reload: 1, Sight: 1.25, Range: 1, DamageTaken: 1},
	proto.Barrel:   {Name: "Long barrel", About: "Fires 25% further", Speed: 1, Reload: 1, Sight: 1, Range: 1.25, DamageTaken: 1},
}

// A Task is what a quest asks, over any number of battles, and what it earns.
type Task struct {
	About  string     `json:"about"`
	Goal   uint16     `json:"goal"`
	Reward proto.Gear `json:"reward"`
}

// Quests has each quest's Task.
var Quests = [...]Task{
	proto.DealDamage:     {"Deal 150 damage", 150, proto.Loader},
	proto.SpotEnemies:    {"Be the first of your team to spot 5 enemies", 5, proto.Optics},
	proto.DestroyEnemies: {"Destroy 3 enemies", 3, proto.Barrel},
}

// NewLocker returns a newcomer's.
func NewLocker() proto.Locker {
	return proto.Locker{Owned: []proto.Gear{proto.Standard, proto.Armour, proto.Turbo}, Progress: map[proto.Quest]uint16{}}
}

// Advance adds to a quest's progress, and reports whether that has earned its reward.
func Advance(l *proto.Locker, quest proto.Quest, amount uint8) (rewarded bool) {
	task := &Quests[quest]
	if slices.Contains(l.Owned, task.Reward) {
		return false
	}
	l.Progress[quest] = min(l.Progress[quest]+uint16(amount), task.Goal)
	if l.Progress[quest] < task.Goal {
		return false
	}
	l.Owned = append(l.Owned, task.Reward)
	return true
}
