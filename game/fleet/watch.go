package fleet

import (
	"cmp"
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	sweepEvery = 250 * time.Millisecond

	// maxLoadPatience is how far the wait for the directory to load may grow. A
	// large one on a busy NATS would never load if each try were given up as soon.
	maxLoadPatience = 10 * time.Second

	// maxSilence ends a silent watch before it can mend itself, however long the leases.
	maxSilence = 5 * time.Second
)

// watch keeps the view up to date, until Close.
func (a *Allocator) watch() {
	var servers []string // when the watch last worked
	for patience := attemptTimeout; ; {
		loaded, err := a.follow(patience)
		if err != nil && a.ctx.Err() == nil {
			a.fleet.log.Debug("fleet: cannot watch the directory", "err", err)
			a.fleet.bucket.restore(a.ctx, err)
		}
		if loaded {
			patience, servers = attemptTimeout, a.recentServers()
		} else {
			patience = min(patience+time.Second, maxLoadPatience)
			a.mu.Lock()
			a.outage = outage{servers: servers}
			a.mu.Unlock()
		}
		if !sleep(a.ctx, sweepEvery) {
			return
		}
	}
}

// follow loads the directory and applies its changes, until they stop coming.
//
// A NATS watcher mends itself, but takes ten seconds or more to notice that the
// node which served it has gone, and resumes from a revision that means nothing
// if the bucket has been made anew. Leases are renewed all the time, so silence
// tells of both sooner.
func (a *Allocator) follow(patience time.Duration) (loaded bool, err error) {
	entries, stop, err := a.fleet.bucket.Watch(a.ctx, directoryKeys, patience)
	if err != nil {
		return false, err
	}
	defer stop()
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()

	var initial []jetstream.KeyValueEntry
	heard := time.Now()
	for {
		select {
		case <-a.ctx.Done():
			return loaded, nil
		case <-sweep.C:
			if silence := a.sweep(); loaded {
				patience = silence
			}
			if time.Since(heard) > patience && len(entries) == 0 {
				return loaded, nil
			}
		case e, ok := <-entries:
			heard = time.Now()
			switch {
			case !ok:
				return loaded, nil
			case e == nil:
				a.load(heard, initial)
				loaded, initial = true, nil
			case !loaded:
				initial = append(initial, e)
			default:
				a.mu.Lock()
				a.view.apply(heard, heard, e) // by our clock, so that a lease does not depend on NATS's
				a.announceProgress()
				a.mu.Unlock()
			}
		}
	}
}

// load replaces the view.
func (a *Allocator) load(now time.Time, entries []jetstream.KeyValueEntry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outage.ended.IsZero() {
		a.outage.ended = now
	}
	first := a.view.revision == 0
	a.view = newView(a.view.promised)
	for _, e := range entries {
		a.view.apply(now, now.Add(-max(now.Sub(e.Created()), 0)), e)
	}
	if first { // we may have started just after an outage, with no memory of who was there
		a.outage.servers = append(a.outage.servers, a.view.lapsed(now)...)
	}
	a.announceProgress()
}

// sweep tidies the view, and returns how long a silent watch is to be trusted.
func (a *Allocator) sweep() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.view.sweep(time.Now())
	shortest := time.Duration(0)
	for _, s := range a.view.servers {
		if s.live {
			shortest = min(cmp.Or(shortest, maxLease), s.record.Lease)
		}
	}
	return cmp.Or(min(shortest/2, maxSilence), attemptTimeout)
}

// announceProgress wakes those in catchUp. The lock is held.
func (a *Allocator) announceProgress() {
	if a.progress != nil {
		close(a.progress)
		a.progress = nil
	}
}

// catchUp waits until the view has all that the directory had when it was called.
func (a *Allocator) catchUp(ctx context.Context) error {
	newest, err := a.newestRevision(ctx)
	for err == nil {
		a.mu.Lock()
		if a.view.revision >= newest {
			a.mu.Unlock()
			return nil
		}
		if a.progress == nil {
			a.progress = make(chan struct{})
		}
		progress := a.progress
		a.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// A poll is the last answer that NATS gave to what its newest revision is.
type poll struct {
	asked    time.Time
	revision uint64
}

// newestRevision asks NATS how far the directory has come. The answer takes a
// search of its keys, so those who wait together share one.
func (a *Allocator) newestRevision(ctx context.Context) (uint64, error) {
	called := time.Now()
	var last poll
	select {
	case last = <-a.poll:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	defer func() { a.poll <- last }()
	if !last.asked.After(called) {
		asked := time.Now()
		_, revision, err := a.fleet.bucket.Latest(ctx, directoryKeys)
		if err != nil {
			return 0, err
		}
		last = poll{asked, revision}
	}
	return last.revision, nil
}
