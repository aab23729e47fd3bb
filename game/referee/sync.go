package referee

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxRemovals bounds the spent records that one Sync removes.
const maxRemovals = 256

// A backlog is a user's evidence that the store does not have yet.
type backlog struct {
	open *batch // takes new reports
	sent *batch // may or may not have been stored, and is sent again unchanged
}

// A batch is evidence that is stored in one write. Its id makes a repeat harmless.
type batch struct {
	evidence
	id    string
	first time.Time // of its reports
}

// Sync reads what other referees have stored, stores what has been reported
// here, flags those who reach the threshold, and lands a wave if one is due.
// Call it every few seconds and before the process ends, from outside the tick.
//
// If it fails, nothing is lost or counted twice: evidence waits for the next
// Sync, and the bans that are known stay in force. If the store has lost records,
// Sync puts back those that this referee knows.
func (r *Referee) Sync(ctx context.Context, now time.Time) error {
	return r.withStore(ctx, func() error {
		if err := r.read(ctx, now); err != nil {
			return err
		}
		if err := r.refill(ctx, now); err != nil && !errors.Is(err, ErrRecord) {
			return err
		}
		r.mu.Lock()
		users := slices.Sorted(maps.Keys(r.unsynced))
		r.mu.Unlock()
		err := forEach(users, func(user string) error { return r.write(ctx, now, user) })
		if err != nil && !errors.Is(err, ErrRecord) {
			return err
		}
		return errors.Join(err, r.landDueWave(ctx, now), r.removeSpent(ctx, now))
	})
}

// withStore runs f alone, and then tells OnBan what it found.
func (r *Referee) withStore(ctx context.Context, f func() error) error {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	var landed []Case
	err := func() error {
		defer func() { landed, r.landed = r.landed, nil; <-r.turn }()
		return f()
	}()
	for _, c := range landed {
		r.config.OnBan(c)
	}
	return err
}

// forEach goes on past a record that cannot be read, and stops if the store fails.
func forEach(users []string, f func(user string) error) error {
	var unreadable error
	for _, user := range users {
		if err := f(user); errors.Is(err, ErrRecord) {
			unreadable = errors.Join(unreadable, err)
		} else if err != nil {
			return err
		}
	}
	return unreadable
}

// An outcome is what an edit wants done with the record.
type outcome uint8

const (
	keep outcome = iota
	save
	remove
)

// update edits a user's stored record, with whatever it had lost, and returns it.
func (r *Referee) update(ctx context.Context, now time.Time, user string, edit func(*record) outcome) (*record, error) {
	var rec *record
	var data []byte
	err := r.store.Update(ctx, user, func(old []byte) ([]byte, error) {
		stored, err := parseRecord(user, old)
		if err != nil {
			return nil, err
		}
		var behind bool
		rec, behind = r.merge(now, user, stored)
		switch wanted := edit(rec); {
		case wanted == remove:
			data = nil
		case wanted == save || behind:
			data, err = json.Marshal(rec)
		default:
			data = old
		}
		return data, err
	})
	switch {
	case errors.Is(err, ErrRecord):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("referee: storing the record of %q: %w", user, err)
	}
	if len(data) == 0 {
		r.forget(user)
	} else {
		delete(r.lost, user)
		r.remember(user, rec)
	}
	return rec, nil
}

// write stores a user's backlog: what an earlier Sync could not, and then what has come since.
func (r *Referee) write(ctx context.Context, now time.Time, user string) error {
	for fresh := false; !fresh; {
		r.mu.Lock()
		b := r.unsynced[user]
		if fresh = b.sent == nil; fresh {
			b.sent, b.open = b.open, nil
			b.sent.id = rand.Text()[:12]
		}
		r.mu.Unlock()

		_, err := r.update(ctx, now, user, func(rec *record) outcome {
			if rec.add(b.sent, &r.config) {
				return save
			}
			return keep
		})
		if err != nil {
			return err
		}

		r.mu.Lock()
		if b.sent = nil; b.open == nil {
			delete(r.unsynced, user)
			fresh = true
		}
		r.mu.Unlock()
	}
	return nil
}

func (r *Referee) removeSpent(ctx context.Context, now time.Time) error {
	users := slices.Sorted(maps.Keys(r.matching(func(rec *record) bool { return rec.spent(now) })))
	return forEach(users[:min(len(users), maxRemovals)], func(user string) error {
		_, err := r.update(ctx, now, user, func(rec *record) outcome {
			if rec.expires = rec.expiry(&r.config); rec.spent(now) {
				return remove
			}
			return keep
		})
		return err
	})
}
