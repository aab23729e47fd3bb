package scene

import (
	"iter"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/timeline"
)

const (
	// smoothingTime is how long a correction takes to fade.
	smoothingTime = 150 * time.Millisecond

	// longestGuess is how far past its newest state an entity is extrapolated.
	longestGuess = 250 * time.Millisecond
)

// A frame is the times at which entities were last drawn.
type frame struct {
	at       time.Time
	moment   float64       // the tick, for those that are interpolated
	span     timeline.Span // the snapshots that it lies between
	present  float64       // the tick that the server is thought to be at, for those that are extrapolated
	fraction float64       // of the way from the last input but one to the last, for those that are predicted
}

// An offset is the difference between what was drawn and what should have been, which fades.
type offset struct {
	fading   bool
	from, to any // it is to less from
	since    time.Time
}

// Shown yields each entity of a kind as it is to be drawn in this frame: those that the
// player controls predicted, and the others interpolated. It is [All] for a client.
func Shown[T any](c *Client) iter.Seq2[ID, *T] { return All[T](c) }

// OnSpawn has f called when an entity of a kind is first shown, or comes back into view.
func OnSpawn[T any](c *Client, f func(id ID, entity *T)) {
	k := c.byKind[indexOf[T](c.kinds)]
	k.onSpawn = append(k.onSpawn, func(id ID, v any) { f(id, v.(*T)) })
}

// OnLeave has f called when an entity of a kind is no longer shown, with how it was last drawn.
func OnLeave[T any](c *Client, f func(id ID, entity *T)) {
	k := c.byKind[indexOf[T](c.kinds)]
	k.onLeave = append(k.onLeave, func(id ID, v any) { f(id, v.(*T)) })
}

// Extrapolate has a kind drawn where it probably is now, and not where it was, as suits a ball
// or a rival's car. It overshoots at each turn, and is then smoothly corrected. A demo has no need to guess.
func Extrapolate[T any](c *Client) { c.byKind[indexOf[T](c.kinds)].extrapolated = c.playback == nil }

// SetInterpolation says whether to draw between snapshots, as a client does at first. Without it
// each frame shows the newest snapshot, which is jerky but earlier and cheaper, as suits a bot.
func (c *Client) SetInterpolation(on bool) { c.noInterpolation = !on }

// Latest returns an entity after the player's last input if it is predicted, and otherwise as the
// server last had it. That is what the next input acts on, so aim and check cooldowns by it. It
// is nil if [Get] would be. Do not change it, or keep it beyond the next input or Update.
func Latest[T any](c *Client, id ID) *T {
	if Get[T](c, id) == nil {
		return nil
	}
	e := c.drawn.byID[id]
	if e.prediction != nil {
		return e.prediction.State().(*T)
	}
	return e.newest().value.(*T)
}

func (c *Client) entityKinds() *kinds { return c.kinds }
func (c *Client) slab(kind int) *any  { return &c.byKind[kind].slab }

func (c *Client) valueOf(id ID) any {
	if c.drawn == nil {
		return nil
	}
	return c.drawn.valueOf(id)
}

func (c *Client) count(kind int) int {
	if c.drawn == nil {
		return 0
	}
	return len(c.drawn.byKind[kind])
}

func (c *Client) at(kind, i int) (ID, any) {
	if e := c.drawn.byKind[kind][i]; e.visible {
		return e.id, e.value
	}
	return 0, nil
}

func (c *Client) entities(ID) replicate.Entities { return c.drawn.replica }

func (v *visit) valueOf(id ID) any {
	if e := v.byID[id]; e != nil && e.visible {
		return e.value
	}
	return nil
}

// draw chooses the times of a frame, and draws it.
func (v *visit) draw(now time.Time) {
	f := &v.frame
	f.at = now
	f.moment = max(v.playout.Tick(now), f.moment)
	f.span = v.playout.Span()
	if v.client.noInterpolation {
		newest := v.replica.Tick()
		f.moment = float64(newest)
		f.span = timeline.Span{From: newest, To: newest}
	}
	f.fraction = v.inputs.Fraction(now)
	if v.client.extrapolates() {
		f.present = f.moment + v.ticks(v.playout.Delay()+v.client.Conn().Stats().RTT/2)
	}
	v.drawFrame()
}

// drawFrame works out a frame, and reports what has come and gone in it.
func (v *visit) drawFrame() {
	f := &v.frame
	drawn := 0
	for ; drawn < len(v.whole) && float64(v.whole[drawn]) <= f.moment; drawn++ {
		v.drawnWhole = v.whole[drawn]
	}
	v.whole = slices.Delete(v.whole, 0, drawn)

	for _, list := range v.byKind {
		for _, e := range list {
			switch was := e.visible; {
			case v.advance(e) == was:
			case was:
				v.left = append(v.left, e)
			default:
				v.entered = append(v.entered, e)
			}
			if e.visible {
				v.compose(e)
			}
		}
	}
	v.report()
	v.sweep()
}

func (c *Client) extrapolates() bool {
	return slices.ContainsFunc(c.byKind, func(k *clientKind) bool { return k.extrapolated })
}

// advance moves an entity's past up to the frame, and returns whether it is to be seen.
// One that ends is drawn for a frame at its end.
func (v *visit) advance(e *shown) (visible bool) {
	var begun bool
	_, e.span, begun = e.ticks.At(v.frame.moment)
	if begun {
		e.ticks.Forget(e.span.From)
		// Extrapolation needs the last two.
		passed := e.stateAt(e.span.From)
		if e.kind.extrapolated && passed > 0 && passed == len(e.states)-1 {
			passed--
		}
		e.forget(passed)
		s := &e.states[e.stateAt(e.span.From)]
		atEnd := s.end != 0 && v.frame.moment >= float64(s.end)
		outdated := v.client.noInterpolation && !e.removed // the newest snapshot is without it
		visible = !atEnd || !e.ended && !outdated
		e.ended = atEnd
	}
	// One that is no longer predicted stays in sight, though its past may begin a little later.
	e.visible = !e.over && (visible || e.prediction != nil || !begun && e.visible)
	return e.visible
}

// compose sets what is drawn of an entity.
func (v *visit) compose(e *shown) {
	v.believe(e, e.value)
	o := &e.offset
	if !o.fading {
		return
	}
	passed := float64(v.frame.at.Sub(o.since)) / float64(smoothingTime)
	if o.fading = passed < 1 && parentOf(o.to) == parentOf(e.value); o.fading {
		// A cubic that starts and ends at rest, so that the entity's speed does not jump.
		e.kind.Advance(e.value, o.from, o.to, (1-passed)*(1-passed)*(1+2*passed))
		e.copied = 0
	}
}

// believe sets x to the entity as it is thought to be in the frame.
func (v *visit) believe(e *shown, x any) {
	switch {
	case e.prediction != nil:
		e.blend(x, e.prediction.previous, e.prediction.State(), v.frame.fraction)
	case e.kind.extrapolated:
		v.extrapolate(e, x)
	default:
		e.interpolate(x, e.span)
	}
}

func (e *shown) interpolate(x any, span timeline.Span) {
	from, to := &e.states[e.stateAt(span.From)], &e.states[e.stateAt(span.To)]
	switch {
	case from != to:
		e.blend(x, from.value, to.value, span.Fraction)
	case x != e.value:
		e.kind.Copy(x, from.value)
	case e.copied != from.tick: // most entities rest most of the time
		e.kind.Copy(x, from.value)
		e.copied = from.tick
	}
}

func (v *visit) extrapolate(e *shown, x any) {
	newest := e.newest()
	if len(e.states) < 2 || newest.before == 0 || newest.end != 0 || e.knownAt > newest.tick {
		e.blend(x, newest.value, newest.value, 0)
		return
	}
	tick := min(max(v.frame.present, float64(newest.tick)), float64(newest.tick)+v.ticks(longestGuess))
	e.blend(x, e.states[len(e.states)-2].value, newest.value, (tick-float64(newest.before))/float64(newest.tick-newest.before))
}

// blend does not mix offsets from two parents.
func (e *shown) blend(x, from, to any, t float64) {
	e.copied = 0
	switch {
	case parentOf(from) == parentOf(to):
		e.kind.Blend(x, from, to, t)
	case t < 1:
		e.kind.Copy(x, from)
	default:
		e.kind.Copy(x, to)
	}
}

// smooth follows a change in what is believed of an entity. The difference from what
// the last frame drew is carried on, and fades.
func (v *visit) smooth(e *shown) {
	o := &e.offset
	if !e.visible || e.over {
		return
	}
	if o.from == nil {
		o.from = e.kind.New()
		o.to = e.kind.New()
	}
	v.believe(e, o.from)
	e.kind.Copy(o.to, e.value)
	o.since = v.frame.at
	o.fading = parentOf(o.from) == parentOf(o.to)
}

// report calls the game's handlers, once the whole frame is there for them to look at.
func (v *visit) report() {
	for _, e := range v.left {
		for _, f := range e.kind.onLeave {
			f(e.id, e.value)
		}
	}
	for _, e := range v.entered {
		for _, f := range e.kind.onSpawn {
			f(e.id, e.value)
		}
	}
	v.left = v.left[:0]
	v.entered = v.entered[:0]
}

// sweep forgets the entities that have left, and have no future.
func (v *visit) sweep() {
	for kind, list := range v.byKind {
		v.byKind[kind] = slices.DeleteFunc(list, func(e *shown) bool {
			finished := e.over || !e.visible && e.ended && !e.present() && e.stateAt(e.span.From) == len(e.states)-1
			if !finished {
				return false
			}
			v.dropPrediction(e)
			if e.over = false; e.present() { // it came back into view within the frame
				return false
			}
			delete(v.byID, e.id)
			e.kind.recycle(e)
			return true
		})
	}
}

// clear has every entity leave.
func (v *visit) clear() {
	for _, list := range v.byKind {
		for _, e := range list {
			if e.visible {
				e.visible = false
				v.left = append(v.left, e)
			}
		}
	}
	v.report()
}
