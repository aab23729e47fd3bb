package scene

import (
	"errors"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/timeline"
)

// A visit is what a client keeps for one epoch.
type visit struct {
	welcome
	client  *Client
	replica *replicate.Replica
	playout *timeline.Playout
	inputs  *predict.Sender
	dilated time.Duration // the period just now

	byID   map[ID]*shown
	byKind [][]*shown // oldest first

	whole      []uint64 // the ticks of whole snapshots that have yet to be drawn
	drawnWhole uint64   // the newest that has been
	frame      frame

	made, applied uint64 // inputs
	controlled    []ID
	next          struct { // the list that takes its place at a tick, unless that is 0
		tick uint64
		ids  []ID
	}
	predicted []*shown

	entered, left []*shown // in this frame
}

func newVisit(c *Client, w welcome) (*visit, error) {
	v := &visit{welcome: w, client: c, dilated: w.period, byID: map[ID]*shown{}, byKind: make([][]*shown, len(c.byKind))}
	var errs [3]error
	v.replica, errs[0] = replicate.NewReplica(replicate.Config{Layout: c.kinds.layout, MaxEntities: w.maxEntities})
	v.playout, errs[1] = timeline.NewPlayout(timeline.PlayoutConfig{Period: w.period, Interval: w.interval})
	v.inputs, errs[2] = predict.NewSender(inputLimits, w.period)
	return v, errors.Join(errs[:]...)
}

// ticks returns how many ticks pass in some time.
func (v *visit) ticks(d time.Duration) float64 { return float64(d) / float64(v.dilated) }

func (v *visit) setPeriod(tick uint64, period time.Duration) error {
	err := errors.Join(v.inputs.SetPeriod(period), v.playout.SetPeriod(tick, period), v.client.clock.SetPeriod(tick, period))
	if err == nil {
		v.dilated = period
	}
	return err
}

// receive takes a snapshot.
func (v *visit) receive(data []byte, at time.Time) error {
	c := v.client
	if len(data) < snapshotHead {
		return ErrMalformed
	}
	e, ack := readSnapshotHead(data, v.applied)
	if e != c.epoch {
		return nil
	}
	before := v.replica.Tag()
	if err := v.replica.Decode(data[snapshotHead:]); err != nil || v.replica.Tag() == before {
		return err // or else it was skipped, as part of a broken chain
	}
	if err := v.inputs.Ack(ack); err != nil {
		return err
	}
	tick := v.replica.Tick()
	if v != c.drawn {
		c.show(v)
		v.frame.moment = float64(tick)
	}
	c.stats.Snapshots++
	v.applied = ack.Applied
	v.playout.Arrived(tick, at)
	if v.replica.Complete() {
		v.whole = append(v.whole, tick)
	}
	v.record()
	v.reconcile()
	return nil
}

// record adds what the replica has just learned to each entity's past.
func (v *visit) record() {
	for _, change := range v.replica.Changes() {
		if change.Event == replicate.Left {
			if e := v.byID[change.ID]; e != nil {
				e.endAt(e.knownAt)
			}
		} else if state, ok := v.replica.State(change.ID); ok {
			v.take(state)
		}
	}
	for state := range v.replica.All() {
		if e := v.byID[state.ID]; e != nil {
			v.rest(e, state.Tick)
		}
	}
}

// take adds a state that is new to the replica.
func (v *visit) take(state replicate.State) {
	if len(state.Codes) == 0 { // it is of the one kind that stands in for none
		return
	}
	e := v.byID[state.ID]
	if e == nil && mark(state.Codes[0]).removedAt(state.Tick) == 0 {
		e = v.add(state.ID, state.Kind)
	}
	if e != nil && e.kind.index == state.Kind {
		v.change(e, state)
	}
}

func (v *visit) add(id ID, kind int) *shown {
	k := v.client.byKind[kind]
	e := k.newShown(id)
	v.byID[id] = e
	v.byKind[kind] = append(v.byKind[kind], e)
	return e
}

// readControlled takes a new list of the entities that the player's inputs act on.
func (v *visit) readControlled(r *frameReader) {
	v.next.tick = max(r.number(), 1)
	v.next.ids = v.next.ids[:0]
	for count := r.atMost(uint64(len(r.rest))); count > 0; count-- {
		v.next.ids = append(v.next.ids, r.number())
	}
}

// followControl takes up that list once the snapshots have come to its tick, and
// stops predicting what the player's inputs are no longer to move at once.
func (v *visit) followControl() {
	if v.next.tick != 0 && v.next.tick <= v.replica.Tick() {
		v.next.tick = 0
		v.controlled, v.next.ids = v.next.ids, v.controlled
	}
	for _, e := range slices.Backward(v.predicted) {
		if e.prediction.steered && !v.steers(e.id) {
			v.stopPredicting(e)
		}
	}
}

func (v *visit) steers(id ID) bool {
	return !v.client.noPrediction && slices.Contains(v.controlled, id)
}
