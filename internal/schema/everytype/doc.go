// Package everytype is a schema that uses every type, for the tests of all the
// back ends.
package everytype

//go:generate go run ../../../cmd/gamewire gen

// New returns a pointer to a zero message, entity, input or variant, or nil if none has the name.
func New(name string) any {
	return map[string]any{
		"Everything": new(Everything), "Archive": new(Archive), "Avatar": new(Avatar),
		"Shot": new(Shot), "Buy": new(Buy), "Receipt": new(Receipt), "Ping": new(Ping),
		"Composites": new(Composites), "Controls": new(Controls), "Rider": new(Rider), "Beacon": new(Beacon),
		"Walk": new(Walk), "Attack": new(Attack), "Halt": new(Halt), "Hero": new(Hero),
	}[name]
}

// NewVariant is for package sample.
func (*Composites) NewVariant(name string) any { return New(name) }

// NewVariant is for package sample.
func (*Hero) NewVariant(name string) any { return New(name) }
