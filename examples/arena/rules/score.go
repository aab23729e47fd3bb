package rules

import (
	"math"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
)

const (
	// FirstRating is a newcomer's.
	FirstRating = 1000
	// LeavingCost is the rating that a player loses by leaving a battle. It is fixed, so
	// that a warning can state it, and is more than a defeat by equals costs.
	LeavingCost = 20
)

// LastCall returns how long before its end a battle of some length stops taking players.
func LastCall(battle time.Duration) time.Duration { return min(30*time.Second, battle/2) }

// RatingChange is Elo's rule, between the mean ratings of two teams. The result
// is 1 for a win, 0.5 for a draw and 0 for a defeat, and share is how much of
// the battle the player was there for.
func RatingChange(own, enemy, result, share float64) int8 {
	expected := 1 / (1 + math.Pow(10, (enemy-own)/400))
	return int8(math.Round(32 * share * (result - expected)))
}

// A Medal goes to those with the most of something, unless that is nothing.
type Medal struct {
	Flag  proto.Medals `json:"flag"`
	Name  string       `json:"name"`
	About string       `json:"about"`
	of    func(*proto.Score) uint32
}

// Medals lists them all.
var Medals = [...]Medal{
	{proto.TopGun, "Top gun", "The most kills", func(s *proto.Score) uint32 { return s.Kills }},
	{proto.Hammer, "Hammer", "The most damage dealt", func(s *proto.Score) uint32 { return s.Damage }},
	{proto.Spotter, "Spotter", "The most enemies spotted first", func(s *proto.Score) uint32 { return s.Spots }},
	{proto.Mechanic, "Mechanic", "The most health repaired", func(s *proto.Score) uint32 { return s.Repairs }},
	{proto.Survivor, "Survivor", "The most kills without a death", func(s *proto.Score) uint32 {
		if s.Deaths > 0 {
			return 0
		}
		return s.Kills
	}},
}

// Award gives each score its medals, as things stand.
func Award(scores []proto.Score) {
	for _, medal := range Medals {
		best := uint32(1)
		for i := range scores {
			best = max(best, medal.of(&scores[i]))
		}
		for i := range scores {
			if scores[i].Medals &^= medal.Flag; medal.of(&scores[i]) == best {
				scores[i].Medals |= medal.Flag
			}
		}
	}
}
