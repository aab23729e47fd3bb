package rules

import (
	"fmt"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

// DefaultTuning has each class's figures until someone changes them.
var DefaultTuning = proto.Tuning{Classes: [...]proto.Figures{
	proto.Scout:     {Health: 70, Speed: 18, Turn: 172, Sight: 80, Range: 55, Damage: 8, Reload: 12},
	proto.Heavy:     {Health: 240, Speed: 8, Turn: 80, Sight: 45, Range: 65, Damage: 35, Reload: 40},
	proto.Artillery: {Health: 80, Speed: 7, Turn: 80, Sight: 35, Range: 130, Damage: 40, Reload: 100},
	proto.Engineer:  {Health: 130, Speed: 12, Turn: 126, Sight: 45, Range: 40, Damage: 12, Reload: 20, Repair: 20},
}}

// A Figure is one field of proto.Figures, and the values that it may take.
type Figure struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
	Min  int    `json:"min"`
	Max  int    `json:"max"`

	In func(*proto.Figures) *uint8 `json:"-"`
}

// Figures lists them all. The top speed, with a turbo, is the most that proto.Vehicle's Speed holds.
var Figures = [...]Figure{
	{"health", "points", 1, 250, func(f *proto.Figures) *uint8 { return &f.Health }},
	{"speed", "m/s", 1, 24, func(f *proto.Figures) *uint8 { return &f.Speed }},
	{"turn", "°/s", 10, 250, func(f *proto.Figures) *uint8 { return &f.Turn }},
	{"sight", "m", 10, 250, func(f *proto.Figures) *uint8 { return &f.Sight }},
	{"range", "m", 10, 250, func(f *proto.Figures) *uint8 { return &f.Range }},
	{"damage", "points", 1, 250, func(f *proto.Figures) *uint8 { return &f.Damage }},
	{"reload", "ticks", 2, 200, func(f *proto.Figures) *uint8 { return &f.Reload }},
	{"repair", "points", 0, 250, func(f *proto.Figures) *uint8 { return &f.Repair }},
}

// Tune sets one figure of one class, or says why it cannot.
func Tune(t *proto.Tuning, class int, name string, value int) error {
	if class < 0 || class >= len(Classes) {
		return fmt.Errorf("class %d is not from 0 to %d", class, len(Classes)-1)
	}
	for _, figure := range Figures {
		if figure.Name != name {
			continue
		}
		if value < figure.Min || value > figure.Max {
			return fmt.Errorf("%s's %s must be from %d to %d %s, not %d", Classes[class].Name, name, figure.Min, figure.Max, figure.Unit, value)
		}
		*figure.In(&t.Classes[class]) = uint8(value)
		return nil
	}
	return fmt.Errorf("no figure is named %q", name)
}
