package referee

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// ErrRecord means that a stored record is damaged, or is from a later release.
// It is left as it is. A later release's ban is enforced all the same.
var ErrRecord = errors.New("referee: cannot read the stored record")

const (
	// formatVersion changes with any field, since a release drops those that it
	// does not know. Every version that was ever written must stay readable,
	// and must keep the fields that parseLaterBan reads.
	formatVersion = 1

	// maxBatches is how many other writes can come between one whose reply was
	// lost and its repeat, without its evidence counting twice.
	maxBatches = 16

	// A record is forgotten once its evidence is this share of the threshold.
	negligible = 1.0 / 1024
)

// A record is what the store holds about a user. Once in Referee.records, it is not changed.
type record struct {
	Version  int       `json:"v"`
	Evidence evidence  `json:"evidence,omitzero"`
	Flagged  time.Time `json:"flagged,omitzero"`
	Banned   time.Time `json:"banned,omitzero"`
	Until    time.Time `json:"until,omitzero"`
	Pardoned time.Time `json:"pardoned,omitzero"`
	Batches  []string  `json:"batches,omitempty"` // the ids of the latest that were added

	expires time.Time // when it will say nothing worth keeping, or zero for never
}

func parseRecord(user string, data []byte) (*record, error) {
	if len(data) == 0 {
		return &record{Version: formatVersion}, nil
	}
	var r record
	err := json.Unmarshal(data, &r)
	if r.Version > formatVersion || err == nil && r.Version < 1 {
		err = fmt.Errorf("it has format %d, and this release knows formats 1 to %d", r.Version, formatVersion)
	}
	for signal, weight := range r.Evidence.Weights {
		if err == nil && (weight < 0 || weight > maxWeight) {
			err = fmt.Errorf("the weight of %q is negative, or too great", signal)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w of %q: %w", ErrRecord, user, err)
	}
	return &r, nil
}

// parseLaterBan returns what every format says of a ban, or nil unless the record
// is from a later release. Without it, an upgrade would let the banned in by the older servers.
func parseLaterBan(data []byte) *record {
	var r struct {
		Version int       `json:"v"`
		Banned  time.Time `json:"banned"`
		Until   time.Time `json:"until"`
	}
	if json.Unmarshal(data, &r) != nil || r.Version <= formatVersion {
		return nil
	}
	return &record{Version: r.Version, Banned: r.Banned, Until: r.Until}
}

func (r *record) banned(now time.Time) bool {
	return !r.Banned.IsZero() && (r.Until.IsZero() || now.Before(r.Until))
}

func (r *record) awaitsWave() bool { return !r.Flagged.IsZero() && r.Banned.IsZero() }

func (r *record) halfLife(cfg *Config) time.Duration {
	if r.Flagged.IsZero() {
		return cfg.HalfLife
	}
	return noDecay
}

func (r *record) clone() *record {
	c := *r
	c.Evidence.Weights = maps.Clone(r.Evidence.Weights)
	c.Batches = slices.Clone(r.Batches)
	return &c
}

// at returns a copy of the record as it stands at a later time.
func (r *record) at(now time.Time, cfg *Config) *record {
	c := r.clone()
	c.serve(now)
	c.Evidence.age(now, c.halfLife(cfg))
	return c
}

// serve wipes the slate of a user whose ban has ended.
func (r *record) serve(now time.Time) {
	if !r.Banned.IsZero() && !r.banned(now) {
		*r = record{Version: r.Version, Pardoned: r.Pardoned, Batches: r.Batches}
	}
}

// add counts a batch, unless it has been counted or forgiven, and reports whether it did.
func (r *record) add(b *batch, cfg *Config) bool {
	if r.banned(b.At) || slices.Contains(r.Batches, b.id) || !b.first.After(r.Pardoned) {
		return false
	}
	r.serve(b.At)
	for _, signal := range b.signals() {
		r.Evidence.add(b.At, signal, b.Weights[signal], r.halfLife(cfg))
	}
	if r.Flagged.IsZero() && r.Evidence.total() >= cfg.Threshold {
		r.Flagged = r.Evidence.At
	}
	r.Batches = append(r.Batches[max(0, len(r.Batches)-maxBatches+1):], b.id)
	return true
}

// expiry returns when the record can be removed, or zero for never.
func (r *record) expiry(cfg *Config) time.Time {
	switch {
	case r.Version > formatVersion:
		return time.Time{} // it is for a later release to remove
	case !r.Pardoned.IsZero():
		return time.Time{} // or a referee that had been cut off would put the ban back
	case !r.accused().IsZero():
		return r.Until
	}
	const century = 100 * 365 * 24 * time.Hour
	halvings := max(math.Log2(r.Evidence.total()/(negligible*cfg.Threshold)), 1)
	return r.Evidence.At.Add(time.Duration(min(halvings*float64(cfg.HalfLife), float64(century))))
}

func (r *record) spent(now time.Time) bool { return !r.expires.IsZero() && !now.Before(r.expires) }
