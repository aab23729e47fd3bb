package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A version is a revision under an era, within which revisions only rise. A bucket
// that is made anew counts from 1 again, and a NATS that restarts may be back at a
// backup or have lost its last writes. Either may pass an old revision unseen, so
// the era is a hash of the bucket's creation time and of the connection's reconnects.
const (
	revisionBits = 44
	revisionMask = 1<<revisionBits - 1
)

// lull is how long a watch is silent before the leader is asked whether more is to come.
const lull = 100 * time.Millisecond

// Changes visits the records that were written after a version, as
// [referee.Store] says. If there are none, it costs one request.
func (s *Store) Changes(ctx context.Context, since uint64, visit func(user string, record []byte)) (version uint64, err error) {
	era, last, err := s.position(ctx)
	if err != nil {
		return 0, err
	}
	from := since & revisionMask
	lost := since != 0 && (since-from != era || from > last)
	if lost {
		from = 0
	}
	if from < last {
		if from, err = s.readAfter(ctx, from, visit); err != nil {
			return 0, err
		}
	}
	if lost {
		return 0, nil
	}
	return era | max(from, last), nil // the last may have been removed
}

// position returns the upper part of the bucket's versions, and its last revision.
func (s *Store) position(ctx context.Context) (era, last uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reconnects := s.js.Conn().Stats().Reconnects // first, so that one during this call ends its era
	var stream jetstream.Stream
	err = s.withBucket(ctx, func() (err error) {
		stream, err = s.js.Stream(ctx, s.bucket.Stream())
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	info := stream.CachedInfo()
	if info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "") {
		return 0, 0, errors.New("natsstore: the bucket has no leader") // a replica has answered, and may be behind
	}
	hash := crc32.ChecksumIEEE(fmt.Append(nil, info.Created.UnixNano(), reconnects))
	return uint64(hash) << revisionBits, info.State.LastSeq, nil
}

// readAfter visits the records after a revision, and returns how far it came.
//
// To reach the leader's newest revision is not enough, since a record that is
// rewritten meanwhile moves beyond it. To have nothing pending is not enough
// either, since a replica that is behind may serve the watch. It waits for both.
func (s *Store) readAfter(ctx context.Context, revision uint64, visit func(user string, record []byte)) (uint64, error) {
	newest, err := s.newest(ctx)
	if err != nil || newest <= revision {
		return revision, err
	}
	entries, stop, err := s.bucket.Watch(ctx, ">", patience, jetstream.ResumeFromRevision(revision+1))
	if err != nil {
		return 0, err
	}
	defer stop()
	silence := time.NewTimer(lull)
	defer silence.Stop()
	for heard := time.Now(); ; silence.Reset(lull) {
		select {
		case e, ok := <-entries:
			if !ok {
				return 0, cmp.Or(ctx.Err(), errors.New("natsstore: the connection has closed"))
			}
			if e == nil {
				continue
			}
			if user, err := keys.DecodeString(e.Key()); err == nil {
				visit(string(user), e.Value())
			}
			if revision, heard = e.Revision(), time.Now(); revision >= newest && e.Delta() == 0 {
				return revision, nil
			}
		case <-silence.C: // what is waited for may have been removed
			if newest, err = s.newest(ctx); err != nil || newest <= revision {
				return revision, err
			}
			if time.Since(heard) > patience && len(entries) == 0 {
				return 0, errors.New("natsstore: NATS has stopped sending records")
			}
		}
	}
}

// newest asks the leader for the revision of the newest record.
func (s *Store) newest(ctx context.Context) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, revision, err := s.bucket.Latest(ctx, ">")
	return revision, err
}
