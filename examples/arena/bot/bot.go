// Package bot plays the arena through a whole client, and knows no more than a
// person would.
package bot

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/scene"
)

var remarks = [...]string{"gg", "One more?", "Scouts, spot for the artillery.", "Stay near an engineer.", "Watch the middle."}

// A Bot is a client and what it is up to.
type Bot struct {
	*client.Client
	rng *rand.Rand

	goal    rules.Point
	rethink time.Time // when to pick another goal, or to leave the garage
	resting bool
	wrecked bool
}

// New returns a bot that plays through c. The same seed makes the same choices.
func New(c *client.Client, seed uint64) *Bot {
	c.Options = client.Options{Prediction: true, Rewind: true} // it has no screen to interpolate for
	return &Bot{Client: c, rng: rand.New(rand.NewPCG(seed, 0))}
}

// Play is one frame. Call it every tick or two.
func (b *Bot) Play(now time.Time) error {
	if view := b.Update(); view != nil {
		b.resting = false
		b.fight(view, now)
		return b.refit(view.Me.Health == 0)
	}
	if b.InGarage {
		return b.rest(now)
	}
	return b.Err
}

func (b *Bot) after(now time.Time, least, most time.Duration) time.Time {
	return now.Add(least + time.Duration(b.rng.Int64N(int64(most-least))))
}

func (b *Bot) rest(now time.Time) error {
	switch {
	case !b.resting:
		b.resting, b.rethink = true, b.after(now, time.Second, 2*time.Second)
		if b.rng.IntN(10) == 0 {
			return b.Say(remarks[b.rng.IntN(len(remarks))])
		}
	case now.After(b.rethink):
		b.resting = false
		return errors.Join(b.pickGear(), b.Enlist(proto.Class(b.rng.IntN(len(rules.Classes)))))
	}
	return nil
}

// refit picks other gear once for each death.
func (b *Bot) refit(wrecked bool) error {
	died := wrecked && !b.wrecked
	b.wrecked = wrecked
	if !died {
		return nil
	}
	return b.pickGear()
}

func (b *Bot) pickGear() error {
	owned := rules.NewLocker().Owned
	for _, quest := range b.Rewards {
		owned = append(owned, rules.Quests[quest].Reward)
	}
	if err := b.Equip(owned[b.rng.IntN(len(owned))]); !errors.Is(err, scene.ErrAway) {
		return err
	}
	return nil // it keeps what it has
}

// fight roams from one open place to the next, and fires at what it meets.
func (b *Bot) fight(view *client.View, now time.Time) {
	me := &view.Me
	if now.After(b.rethink) || rules.Distance(me.Position, b.goal) < 8 {
		b.rethink = b.after(now, 3*time.Second, 8*time.Second)
		for range 8 {
			b.goal = rules.Point{20 + (rules.Width-40)*b.rng.Float32(), 8 + (rules.Height-16)*b.rng.Float32()}
			if rules.Clear(me.Position, b.goal) == 1 {
				break
			}
		}
	}
	b.Controls = client.Controls{Throttle: 1, Fire: view.HasTarget, Wobble: 0.08 * (2*b.rng.Float32() - 1)}
	switch off := math.Remainder(float64(rules.Bearing(me.Position, b.goal)-me.Heading), 2*math.Pi); {
	case off > 0.2:
		b.Controls.Steer = 1
	case off < -0.2:
		b.Controls.Steer = -1
	}
}
