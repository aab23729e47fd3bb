// Package natsstore keeps a referee's evidence and bans in a NATS key-value
// bucket, where all of a game's servers share them and they survive a restart.
package natsstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gamewire/gamewire/game/internal/natskv"
	"github.com/gamewire/gamewire/game/referee"
)

// patience bounds a wait for NATS. A request to a node that has just died gets no answer at all.
const patience = 5 * time.Second

// keys turns any user's id into a key, and back. Stored data depends on it.
// Other keys, such as those with a dot, are skipped, and are left for later releases.
var keys = base64.RawURLEncoding.Strict()

// Config sets up a Store. The zero value works.
type Config struct {
	// Bucket names the bucket. Empty means "gamewire-referee".
	Bucket string

	// Replicas is how many NATS nodes hold the bucket, if this process is the
	// one to create it. Zero means three on a cluster, and otherwise one.
	Replicas int
}

// A Store is a [referee.Store]. Its methods are safe from any goroutine. It needs
// no closing, and the connection stays the caller's.
type Store struct {
	js     jetstream.JetStream
	bucket *natskv.Bucket
	wanted jetstream.KeyValueConfig
}

var _ referee.Store = (*Store)(nil)

// Open returns a store, and creates its bucket on disk if it is not there.
// With package fleet, js is the fleet's JetStream.
//
// It refuses whatever would forget bans, such as an embedded server with no Dir.
func Open(ctx context.Context, js jetstream.JetStream, cfg Config) (*Store, error) {
	if err := natskv.CheckReplicas(cfg.Replicas); err != nil {
		return nil, fmt.Errorf("natsstore: bad Config: %w", err)
	}
	wanted := jetstream.KeyValueConfig{Bucket: cmp.Or(cfg.Bucket, "gamewire-referee"), Replicas: cfg.Replicas}
	bucket, err := openBucket(ctx, js, wanted)
	if err != nil {
		return nil, err
	}
	return &Store{js, bucket, wanted}, nil
}

func openBucket(ctx context.Context, js jetstream.JetStream, wanted jetstream.KeyValueConfig) (*natskv.Bucket, error) {
	bucket, err := natskv.Open(ctx, js, wanted)
	if err != nil {
		return nil, fmt.Errorf("natsstore: %w", err)
	}
	if js.Conn().ConnectedServerName() == natskv.TemporaryServer {
		return nil, errors.New("natsstore: the embedded NATS has no Dir, and would lose bans when it stops; set fleet.Config's Dir or URL")
	}
	if c := bucket.Config; c.TTL != 0 || c.Storage != jetstream.FileStorage {
		return nil, fmt.Errorf("natsstore: the bucket %q expires its values or is in memory, and would lose bans", c.Bucket)
	}
	return bucket, nil
}

// withBucket calls f. If NATS has lost the bucket, it creates one for referees
// to fill, and calls f again.
func (s *Store) withBucket(ctx context.Context, f func() error) error {
	if err := f(); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if _, err := openBucket(ctx, s.js, s.wanted); err != nil {
		return err
	}
	return f()
}

// Update changes a user's record by compare-and-swap, as [referee.Store] says.
// It gives up after five seconds.
func (s *Store) Update(ctx context.Context, user string, change func(old []byte) ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.withBucket(ctx, func() error { return s.swap(ctx, keys.EncodeToString([]byte(user)), change) })
}

func (s *Store) swap(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		old, revision, err := s.bucket.Latest(ctx, key)
		if err != nil {
			return err
		}
		record, err := change(old)
		switch {
		case err != nil || bytes.Equal(record, old):
			return err
		case len(record) == 0:
			err = s.remove(ctx, key, revision)
		default:
			_, err = s.bucket.Update(ctx, key, record, revision)
		}
		if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return err
		}
		time.Sleep(rand.N(pause))
	}
}

// remove takes out a key's values up to a revision. It spares any written since,
// and then fails as a write would. Delete would leave a marker, for ever, for each
// user who ever had a record.
func (s *Store) remove(ctx context.Context, key string, revision uint64) error {
	stream, err := s.js.Stream(ctx, s.bucket.Stream())
	if err != nil {
		return err
	}
	if err := stream.Purge(ctx, jetstream.WithPurgeSubject(s.bucket.Subject(key)), jetstream.WithPurgeSequence(revision+1)); err != nil {
		return err
	}
	spared, _, err := s.bucket.Latest(ctx, key)
	if len(spared) > 0 {
		return jetstream.ErrKeyRevisionMismatch
	}
	return err
}
