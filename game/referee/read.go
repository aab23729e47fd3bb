package referee

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// read brings the records up to date, and notes those that the store has lost.
func (r *Referee) read(ctx context.Context, now time.Time) error {
	changed := map[string][]byte{}
	visit := func(user string, data []byte) { changed[user] = data }
	whole := r.version == 0
	version, err := r.store.Changes(ctx, r.version, visit)
	if err == nil && version < r.version {
		whole = true
		clear(changed)
		version, err = r.store.Changes(ctx, 0, visit)
	}
	if err != nil {
		return fmt.Errorf("referee: reading the store: %w", err)
	}
	if whole {
		for user := range r.matching(func(*record) bool { return true }) {
			if _, found := changed[user]; !found {
				r.miss(now, user)
			}
		}
	}
	for _, user := range slices.Sorted(maps.Keys(changed)) {
		r.take(now, user, changed[user])
	}
	r.version = version
	r.readAt = now
	return nil
}

// take learns a record from the store. One that is damaged stays as it was last known.
func (r *Referee) take(now time.Time, user string, data []byte) {
	rec, err := parseRecord(user, data)
	switch {
	case err != nil:
		r.config.Logger.Error("referee: leaving a record alone", "err", err)
		delete(r.lost, user)
		if rec = parseLaterBan(data); rec != nil {
			r.remember(user, rec)
		}
	case len(data) == 0:
		r.forget(user) // the store tells of a removal, so it is no loss
	default:
		rec, behind := r.merge(now, user, rec)
		r.remember(user, rec)
		if behind {
			r.lost[user] = true
		}
	}
}

// miss deals with a known record that the store lacks: it was spent, or is lost.
func (r *Referee) miss(now time.Time, user string) {
	if _, behind := r.merge(now, user, &record{Version: formatVersion}); behind {
		r.lost[user] = true
	} else {
		r.forget(user)
	}
}

func (r *Referee) forget(user string) {
	delete(r.lost, user)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.records, user)
}

func (r *Referee) remember(user string, rec *record) {
	rec.expires = rec.expiry(&r.config)
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.records[user]; r.config.OnBan != nil && !rec.Banned.IsZero() && (old == nil || !old.Banned.Equal(rec.Banned)) {
		r.landed = append(r.landed, rec.at(rec.Banned, &r.config).asCase(user))
	}
	r.records[user] = rec
}
