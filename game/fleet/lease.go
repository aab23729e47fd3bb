package fleet

import (
	"context"
	"time"
)

// renewalsPerLease lets a lease outlast a few renewals that fail.
const renewalsPerLease = 4

// A lease keeps a server's record fresh. One goroutine uses it.
type lease struct {
	server     *Server
	revision   uint64 // of our last write
	sure       bool   // no write has failed since
	reconnects uint64 // of the connection, at our last look
}

func (l *lease) keep() {
	s := l.server
	for failing := false; sleep(s.ctx, s.config.Lease/renewalsPerLease); failing = false {
		err := persist(s.ctx, func(ctx context.Context) error {
			err := l.renew(ctx)
			if err != nil && s.ctx.Err() == nil {
				if !failing {
					s.fleet.log.Warn("fleet: cannot renew the lease; matches go on", "server", s.id, "err", err)
				}
				failing = true
			}
			return err
		})
		if failing && err == nil {
			s.fleet.log.Info("fleet: renewed the lease", "server", s.id)
		}
	}
}

// renew writes the server's record. It does so by compare-and-swap, so that it
// notices if NATS has lost data, and so that a late write cannot undo Close.
func (l *lease) renew(ctx context.Context) (err error) {
	defer func() { l.server.fleet.bucket.restore(ctx, err) }()
	if !l.sure || l.reconnects != l.server.fleet.conn.Stats().Reconnects {
		if err := l.reconcile(ctx); err != nil {
			return err
		}
	}
	s, c := l.server, l.server.config
	s.mu.Lock()
	record := &serverRecord{Version: formatVersion, Name: c.Name, Address: c.Address, WebAddress: c.WebAddress, Key: c.Key, Lease: c.Lease, Draining: s.draining, Confirms: true}
	s.mu.Unlock()
	revision, err := s.fleet.bucket.Update(ctx, serverPrefix+s.id, marshal(record), l.revision)
	if l.sure = err == nil; !l.sure {
		return err
	}
	l.revision = revision
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaseUntil = time.Now().Add(c.Lease)
	return nil
}

// reconcile finds out where things stand after a failure.
//
// Rooms are written again only if NATS has lost data, or may have restarted without
// its last writes: doing that after any failure would bury a NATS that is merely slow.
// A lease that has run out is not renewed until the rooms are up to date, or
// allocators would give away the seats of players whose arrival they have not heard of.
func (l *lease) reconcile(ctx context.Context) error {
	s := l.server
	reconnects := s.fleet.conn.Stats().Reconnects
	_, revision, err := s.fleet.bucket.Latest(ctx, serverPrefix+s.id)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if revision < l.revision || reconnects != l.reconnects {
		s.touchAll()
	}
	l.reconnects = reconnects
	behind := len(s.dirty) > 0 && time.Now().After(s.leaseUntil)
	s.mu.Unlock()
	if l.revision = revision; behind {
		return s.Flush(ctx)
	}
	return nil
}
