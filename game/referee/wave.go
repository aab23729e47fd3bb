package referee

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Wave bans the users of a list from [Referee.DryRun], and returns their cases.
// It passes over any who have been pardoned since the list was made, and bans
// nobody who is not on it. Other servers learn of the bans at their next Sync.
//
// If it fails, it returns those that it had banned, and can be called again.
func (r *Referee) Wave(ctx context.Context, now time.Time, list []Case) (banned []Case, err error) {
	if now.IsZero() {
		return nil, errors.New("referee: the time of a wave is zero")
	}
	if r.config.Store == nil {
		return nil, fmt.Errorf("referee: cannot ban: %w", errNoStore)
	}
	var users []string
	flagged := map[string]time.Time{}
	for _, c := range list {
		if _, twice := flagged[c.User]; !twice && !c.Flagged.IsZero() {
			users, flagged[c.User] = append(users, c.User), c.Flagged
		}
	}
	err = r.withStore(ctx, func() error {
		return forEach(users, func(user string) error {
			rec, err := r.ban(ctx, now, user, flagged[user])
			if err == nil && rec.banned(now) {
				banned = append(banned, rec.at(now, &r.config).asCase(user))
			}
			return err
		})
	})
	return banned, err
}

// landDueWave bans those who were flagged before the last multiple of WaveEvery.
// Every referee does the same and writes the same, so none has to lead, and a
// wave that fell due while all were down lands when one comes back.
func (r *Referee) landDueWave(ctx context.Context, now time.Time) error {
	if r.config.WaveEvery == 0 {
		return nil
	}
	wave := now.Truncate(r.config.WaveEvery)
	due := r.matching(func(rec *record) bool { return rec.awaitsWave() && rec.Flagged.Before(wave) })
	if r.config.BanFor > 0 && now.Sub(wave) >= r.config.BanFor {
		wave = now // or the bans would be over before they began
	}
	return forEach(slices.Sorted(maps.Keys(due)), func(user string) error {
		_, err := r.ban(ctx, wave, user, due[user].Flagged)
		return err
	})
}

// ban bans a user who still carries the flag of the given time.
func (r *Referee) ban(ctx context.Context, at time.Time, user string, flagged time.Time) (*record, error) {
	return r.update(ctx, at, user, func(rec *record) outcome {
		if !rec.awaitsWave() || !rec.Flagged.Equal(flagged) {
			return keep
		}
		rec.Banned = at.UTC()
		if r.config.BanFor > 0 {
			rec.Until = rec.Banned.Add(r.config.BanFor)
		}
		return save
	})
}

// Pardon lifts a user's ban or flag, and forgives all evidence up to now, even
// what another server has yet to store. Those learn of it at their next Sync.
func (r *Referee) Pardon(ctx context.Context, now time.Time, user string) error {
	if err := checkUser(user); err != nil {
		return err
	}
	if now.IsZero() {
		return errors.New("referee: the time of a pardon is zero")
	}
	return r.withStore(ctx, func() error {
		_, err := r.update(ctx, now, user, func(rec *record) outcome {
			// Referees order pardons and flags by their times, and our clock may be behind.
			at := latest(now, rec.accused(), rec.Pardoned.Add(time.Nanosecond))
			*rec = record{Version: formatVersion, Pardoned: at.UTC()}
			return save
		})
		return err
	})
}
