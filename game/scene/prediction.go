package scene

import (
	"reflect"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/predict"
)

// longestDoubt is how long a predicted spawn outlasts its input's ack, while no snapshot is whole.
const longestDoubt = time.Second

// A prediction runs one entity ahead of the server. Its Predictor copies only pointers,
// so each state has a value of its own here, whatever maps and slices it holds.
type prediction struct {
	*predict.Predictor[any, struct{}]
	steered bool // by the player's inputs; if not, it is one that they have spawned

	after    []any // the value after each input, by number
	base     any   // the server's, from which those follow
	spare    any
	previous any // the state before the newest

	spawnedBy uint64 // the input, until the server has the entity
	checkedAt uint64 // the tick of the state that it was last checked against
	jumps     mark
}

// startPredicting begins from the entity's state after some input, and catches up with the later ones.
func (v *visit) startPredicting(e *shown, from any, input uint64, steered bool) *prediction {
	k := e.kind
	p := &prediction{steered: steered, after: make([]any, inputLimits.Window+1), base: k.newValue(), spare: k.newValue()}
	k.Copy(p.base, from)
	p.previous = p.base
	step := func(before any, _ struct{}, number uint64) any { return v.step(e, before, number) }
	p.Predictor, _ = predict.NewPredictor(inputLimits, p.base, step, k.Equal) // the limits are valid
	p.Reconcile(input, p.base)
	v.dropPrediction(e)
	e.prediction = p
	v.predicted = append(v.predicted, e)

	ctl := &v.client.controls
	replaying := ctl.replaying
	ctl.replaying = true
	for number := input + 1; number <= v.made; number++ {
		p.Apply(number, struct{}{})
	}
	ctl.replaying = replaying
	return p
}

// step returns an entity's state after an input, rounded as the server's will be.
func (v *visit) step(e *shown, before any, number uint64) any {
	k, p, ctl := e.kind, e.prediction, &v.client.controls
	after := &p.after[number%uint64(len(p.after))]
	if *after == nil {
		*after = k.newValue()
	}
	k.Copy(*after, before)
	v.client.maps.fill(reflect.ValueOf(*after))
	switch {
	case p.steered:
		ctl.cause.begin(v.salt, number, e.id)
		ctl.stepping = true
		k.step(*after, number)
		ctl.stepping = false
	case k.move != nil:
		k.move(*after)
	}
	(*after).(value).WireRound()
	p.previous = before
	return *after
}

func (v *visit) dropPrediction(e *shown) {
	p := e.prediction
	if p == nil {
		return
	}
	for _, value := range p.after {
		if value != nil {
			e.kind.spareValues = append(e.kind.spareValues, value)
		}
	}
	e.kind.spareValues = append(e.kind.spareValues, p.base, p.spare)
	e.prediction = nil
	v.predicted = slices.DeleteFunc(v.predicted, func(other *shown) bool { return other == e })
}

// stopPredicting hands an entity back to interpolation.
func (v *visit) stopPredicting(e *shown) {
	if e.present() {
		v.dropPrediction(e)
		v.smooth(e)
	}
}

func (c *Client) spawn(kind int, spawned any) (ID, bool) {
	ctl, v := &c.controls, c.drawn
	if !ctl.stepping {
		panic("scene: a client may Spawn only in the step that it gave to Predict")
	}
	id, input := ctl.cause.nextID(kind), ctl.cause.input
	if v.byID[id] != nil { // this is a replay
		return id, false
	}
	e := v.add(id, kind)
	ctl.stepping = false
	if e.kind.move != nil { // as the server's OnTick will, after the input
		e.kind.move(spawned)
	}
	spawned.(value).WireRound()
	v.startPredicting(e, spawned, input, false).spawnedBy = input
	ctl.stepping = true
	return id, false
}

// reconcile checks each prediction against the snapshot that has just come.
func (v *visit) reconcile() {
	v.followControl()
	tick := v.replica.Tick()
	for _, id := range v.controlled {
		e := v.byID[id]
		if e == nil || e.kind.step == nil || v.client.noPrediction || !e.present() || e.knownAt != tick || e.prediction != nil && e.prediction.steered {
			continue
		}
		p := v.startPredicting(e, e.newest().value, v.applied, true)
		p.checkedAt = tick
		p.jumps = e.newest().mark.jumps()
		v.smooth(e)
	}
	// A replay may spawn more, which have nothing to be checked against yet.
	for _, e := range v.predicted[:len(v.predicted):len(v.predicted)] {
		switch p := e.prediction; {
		case e.over:
		case e.present() && e.knownAt == tick && p.checkedAt < tick:
			v.correct(e)
		case len(e.states) == 0 && p.spawnedBy <= v.applied:
			v.doubt(e)
		}
	}
}

func (v *visit) correct(e *shown) {
	p, actual, ctl := e.prediction, e.newest(), &v.client.controls
	jumped := p.spawnedBy == 0 && actual.mark.jumps() != p.jumps
	p.spawnedBy = 0
	p.checkedAt = e.knownAt
	p.jumps = actual.mark.jumps()

	e.kind.Copy(p.spare, actual.value)
	previous := p.previous
	p.previous = p.spare // unless a replay follows
	ctl.replaying = true
	corrected := p.Reconcile(v.applied, p.spare)
	ctl.replaying = false
	if !corrected {
		p.previous = previous
		return
	}
	p.base, p.spare = p.spare, p.base
	v.client.stats.Corrections++
	if jumped {
		e.offset.fading = false
	} else {
		v.smooth(e)
	}
}

// doubt withdraws a predicted spawn, once it is clear that the server's input made none.
func (v *visit) doubt(e *shown) {
	p, tick := e.prediction, v.replica.Tick()
	if p.checkedAt == 0 {
		p.checkedAt = tick - 1
	}
	if v.replica.Complete() || float64(tick-p.checkedAt) > v.ticks(longestDoubt) {
		e.over = true
		v.client.stats.Withdrawn++
	}
}
