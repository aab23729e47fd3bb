package proto

// Gear is a piece of equipment. A vehicle carries one.
//
//gamewire:enum
type Gear uint8

// The gear.
const (
	Standard Gear = iota
	Armour
	Turbo
	Loader
	Optics
	Barrel
)

// A Quest is a task that earns a piece of gear.
//
//gamewire:enum
type Quest uint8

// The quests.
const (
	DealDamage Quest = iota
	SpotEnemies
	DestroyEnemies
)

// A Locker is what a player has earned. Other players see that it exists, and nothing in it.
//
//gamewire:entity
type Locker struct {
	Owned    []Gear           `wire:"max=6,private"`
	Next     Gear             `wire:"private"` // for its next life
	Progress map[Quest]uint16 `wire:"max=3,private"`
}

// OpenLocker has the player's Locker replicated for as long as it stays in its room. A client
// with no screen to show it on need not ask.
//
//gamewire:message to=server
type OpenLocker struct{}

// Equip chooses the gear for the player's next life.
//
//gamewire:message to=server reply=Done
type Equip struct {
	Gear Gear
}

// Rewarded says that the player has finished a quest, and owns its reward.
//
//gamewire:message to=client
type Rewarded struct {
	Quest Quest
}
