package referee

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// A store can lose data, or go back to a backup, so a referee merges each stored
// record with the one that it knows. Every referee merges by the same rules, and
// they agree whichever writes first.

// merge returns a user's record, given the stored one, and whether the store lacks
// some of it. The result is the caller's to change, and may be stored itself.
func (r *Referee) merge(now time.Time, user string, stored *record) (_ *record, behind bool) {
	r.mu.Lock()
	known := r.records[user]
	r.mu.Unlock()
	if known == nil {
		return stored, false
	}
	pardoned := latest(known.Pardoned, stored.Pardoned)
	newsToUs := pardoned.After(known.Pardoned)
	newsToStore := pardoned.After(stored.Pardoned)
	if newsToUs && !known.accused().After(pardoned) {
		return stored, false
	}
	forgiven := newsToStore && !cmp.Or(stored.accused(), stored.Evidence.At).After(pardoned)
	if !forgiven && !r.outranks(now, known, stored) {
		stored.Pardoned = pardoned
		return stored, newsToStore
	}
	merged := known.clone()
	merged.Version = formatVersion // of a later release's record, we know only the ban
	merged.Pardoned = pardoned
	return merged, true
}

// outranks reports whether a known record says more than a stored one, pardons
// aside. A ban outranks a flag, and a flag outranks evidence. Evidence is never
// added up, since the two may share some: the heavier stands.
func (r *Referee) outranks(now time.Time, known, stored *record) bool {
	now = latest(now, stored.Evidence.At)
	switch {
	case !known.Banned.IsZero():
		longer := !stored.Until.IsZero() && (known.Until.IsZero() || known.Until.After(stored.Until))
		return known.banned(now) && (!stored.banned(now) || longer)
	case stored.banned(now), known.spent(now), stored.follows(known), r.mayHaveServed(now, known):
		return false
	case !stored.Banned.IsZero():
		return known.Evidence.At.After(stored.Until)
	case known.awaitsWave() != stored.awaitsWave():
		return known.awaitsWave()
	}
	return known.at(now, &r.config).Evidence.total() > stored.at(now, &r.config).Evidence.total()
}

// mayHaveServed reports whether a whole ban could have begun and ended since we
// last read the store. That leaves no record, and must not be served twice.
func (r *Referee) mayHaveServed(now time.Time, known *record) bool {
	return r.config.BanFor > 0 && now.Sub(latest(r.readAt, known.Evidence.At)) >= r.config.BanFor
}

// accused returns when the user was flagged, or else banned, or zero.
func (r *record) accused() time.Time { return cmp.Or(r.Flagged, r.Banned) }

// follows reports whether the record has counted the last batch of another.
func (r *record) follows(other *record) bool {
	return len(other.Batches) > 0 && slices.Contains(r.Batches, other.Batches[len(other.Batches)-1])
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// refill puts back what the store has lost, bans and pardons first.
func (r *Referee) refill(ctx context.Context, now time.Time) error {
	if len(r.lost) == 0 {
		return nil
	}
	r.config.Logger.Warn("referee: the store has lost records; putting them back", "records", len(r.lost))
	verdicts := r.matching(func(rec *record) bool { return !rec.Banned.IsZero() || !rec.Pardoned.IsZero() })
	var first, rest []string
	for _, user := range slices.Sorted(maps.Keys(r.lost)) {
		if verdicts[user] != nil {
			first = append(first, user)
		} else {
			rest = append(rest, user)
		}
	}
	return forEach(append(first, rest...), func(user string) error {
		_, err := r.update(ctx, now, user, func(*record) outcome { return keep })
		return err
	})
}
