package site

import (
	"time"

	"github.com/gamewire/gamewire/examples/arena/rules"
)

type object = map[string]any

// describeWorld returns the rules' tables, so that the page need copy none of them.
func describeWorld(battle time.Duration, local bool) object {
	type figure struct {
		rules.Figure
		Defaults [len(rules.Classes)]uint8 `json:"defaults"`
	}
	var figures [len(rules.Figures)]figure
	for i, f := range rules.Figures {
		figures[i].Figure = f
		for class := range rules.Classes {
			figures[i].Defaults[class] = *f.In(&rules.DefaultTuning.Classes[class])
		}
	}
	return object{
		"local":           local,
		"width":           rules.Width,
		"height":          rules.Height,
		"walls":           rules.Walls,
		"periodMs":        rules.Period.Milliseconds(),
		"lastCallSeconds": rules.LastCall(battle).Seconds(),
		"chatLength":      rules.ChatLength,
		"leavingCost":     rules.LeavingCost,
		"classes":         rules.Classes,
		"gear":            rules.Gear,
		"quests":          rules.Quests,
		"medals":          rules.Medals,
		"figures":         figures,
	}
}
