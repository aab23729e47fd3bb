package scene

import (
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/game/wire"
)

// An Aimer is an input that says whether it may lead to a shot. Each input carries
// what the player was drawing, in about 7 bytes. With this method, only those do that need it.
type Aimer interface {
	Aims() bool
}

// controls is how a client makes inputs.
type controls struct {
	value wire.Input         // the latest, as the server will decode it
	read  func()             // sets value; nil until the game has said how
	keep  func(input uint64) // copies value for replays
	kept  any                // *[]I, by number

	// While a step runs.
	stepping  bool
	replaying bool
	cause     cause

	aim    aim
	writer bitstream.Writer
	reader bitstream.Reader
}

// SendInputs has read called once for each of the server's ticks, and sends what it returns.
// The player's entities move when the server's word comes back. [Predict] has them move at once.
//
// It panics if I is not the game's one type of input.
func SendInputs[I any](c *Client, read func() I) {
	ctl := &c.controls
	latest := inputOf[I](&ctl.value)
	if ctl.kept == nil {
		ctl.kept = new(make([]I, inputLimits.Window+1))
	}
	ctl.read = func() { *latest = read() }
	ctl.keep = func(number uint64) {
		// Predict the input as the server will read it, in memory of our own.
		ctl.reader.Reset(ctl.writer.Bytes())
		any(keptInput[I](ctl, number)).(wire.Input).Decode(&ctl.reader)
	}
}

func keptInput[I any](ctl *controls, number uint64) *I {
	kept := *ctl.kept.(*[]I)
	return &kept[number%uint64(len(kept))]
}

// Predict is SendInputs, and also applies each input at once to every T that the player
// controls. step must do to the entity what the server's [OnInput] does, and may [Spawn].
// When the server disagrees, step is called again for the inputs since; see [Client.Replaying].
//
// Call it for each kind that is to be predicted, with the same read.
func Predict[T, I any](c *Client, read func() I, step func(entity *T, input I)) {
	SendInputs(c, read)
	c.byKind[indexOf[T](c.kinds)].step = func(v any, number uint64) { step(v.(*T), *keptInput[I](&c.controls, number)) }
}

// PredictMotion says how a T that the player has spawned moves in a tick, such as a rocket. move
// must do to it what the server's OnTick does. Without it, such an entity follows the server's word.
func PredictMotion[T any](c *Client, move func(entity *T)) {
	c.byKind[indexOf[T](c.kinds)].move = func(v any) { move(v.(*T)) }
}

// SetPrediction switches off what [Predict] began, or on again, from the next snapshot. Inputs are sent either way.
func (c *Client) SetPrediction(on bool) { c.noPrediction = !on }

// Replaying reports whether a step is being called for an input that it has had before.
// Start sounds and flashes only if it is not.
func (c *Client) Replaying() bool { return c.controls.replaying }

// Controlled returns the entity that the player has controlled longest, of those that are shown, or 0.
func (c *Client) Controlled() ID {
	if v := c.drawn; v != nil {
		for _, id := range v.controlled {
			if v.valueOf(id) != nil {
				return id
			}
		}
	}
	return 0
}

// Controls reports whether the player's inputs act on an entity.
func (c *Client) Controls(id ID) bool {
	return c.drawn != nil && slices.Contains(c.drawn.controlled, id)
}

// sendInputs makes the inputs that are due, predicts them, and sends them.
func (v *visit) sendInputs(now time.Time) error {
	c := v.client
	if c.controls.read == nil {
		return nil
	}
	for range v.inputs.Due(now) {
		if err := v.makeInput(); err != nil {
			return fmt.Errorf("scene: an input cannot be sent: %w", err)
		}
	}
	if v.inputs.Ready() {
		c.send(tickChannel, v.inputs.Append(append(c.packet[:0], byte(c.epoch))))
	}
	return nil
}

func (v *visit) makeInput() error {
	ctl := &v.client.controls
	ctl.read()
	w := &ctl.writer
	w.Reset(w.Bytes())
	ctl.value.Encode(w)
	v.takeAim(&ctl.aim)
	ctl.aim.write(w)
	if err := w.Err(); err != nil {
		return err
	}
	number, err := v.inputs.Add(w.Bytes())
	if err != nil {
		return err
	}
	ctl.keep(number)
	v.made = number
	v.client.stats.Inputs++
	// Those that a step spawns have had this input already.
	for _, e := range v.predicted[:len(v.predicted):len(v.predicted)] {
		e.prediction.Apply(number, struct{}{})
	}
	return nil
}

// takeAim notes what the last frame drew.
func (v *visit) takeAim(a *aim) {
	aimer, selective := v.client.controls.value.(Aimer)
	a.stamped = v.flags&welcomeRewinds != 0 && (!selective || aimer.Aims()) && !v.frame.at.IsZero()
	if !a.stamped {
		return
	}
	a.stamp = rewind.Stamp{Span: v.frame.span}
	for _, list := range v.byKind {
		for _, e := range list {
			switch {
			case !e.visible || e.prediction != nil:
			case e.kind.extrapolated: // the nearest that the server has to a guess
				a.stamp.Add(e.id, timeline.Span{From: e.knownAt, To: e.knownAt})
			default:
				a.stamp.Add(e.id, e.span)
			}
		}
	}
	parent := v.byID[parentOf(v.valueOf(v.client.Controlled()))]
	a.ahead = parent != nil && parent.prediction != nil
}
