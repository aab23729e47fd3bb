package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gamewire/gamewire/game/internal/natskv"
)

const (
	// recordLife is how long NATS keeps a record that nobody rewrites. It only
	// clears away what dead servers leave: leases and seats end by their own terms.
	recordLife = 10 * time.Minute

	// attemptTimeout bounds one exchange with NATS. A request to a leader that
	// has just died gets no answer at all.
	attemptTimeout = 2 * time.Second
)

// A bucket is the key-value bucket that holds a fleet's directory.
type bucket struct {
	*natskv.Bucket
	js     jetstream.JetStream
	wanted jetstream.KeyValueConfig
}

func openBucket(ctx context.Context, conn *nats.Conn, name string, replicas int) (*bucket, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	b := &bucket{js: js, wanted: jetstream.KeyValueConfig{Bucket: name, TTL: recordLife, Replicas: replicas}}
	if conn.ConnectedServerName() == natskv.TemporaryServer {
		// Files would outlast nothing, and NATS caches them in blocks of megabytes.
		b.wanted.Storage = jetstream.MemoryStorage
	}
	if b.Bucket, err = natskv.Open(ctx, js, b.wanted); err != nil {
		return nil, err
	}
	// NATS tells nobody when a record expires. With less, rooms would vanish
	// between rewrites; with none, every party would be kept for ever.
	if ttl := b.Config.TTL; ttl < recordLife {
		return nil, fmt.Errorf("the bucket %q exists with a TTL of %v, and needs one of at least %v", name, ttl, recordLife)
	}
	return b, nil
}

// restore creates the bucket again if err says that NATS has lost it. Servers
// then fill it from what they know.
func (b *bucket) restore(ctx context.Context, err error) {
	// A watch goes through the older of the client's two APIs, which has errors of its own.
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrStreamNotFound) {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		_, _ = natskv.Open(ctx, b.js, b.wanted) // the caller tries again, and reports what fails
	}
}

// final reports whether an error is an answer, which another attempt would not change.
func final(err error) bool {
	return errors.Is(err, ErrNoRoom) || errors.Is(err, ErrTooManySeats) || errors.Is(err, ErrSeatTaken) || errors.Is(err, errors.ErrUnsupported)
}

// persist calls try until it succeeds, its error is final, or ctx ends.
func persist(ctx context.Context, try func(context.Context) error) error {
	var last error
	for pause := 2 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 250*time.Millisecond) {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := try(attempt)
		cancel()
		if err == nil || final(err) {
			return err
		}
		if ctx.Err() == nil {
			last = err
		}
		sleep(ctx, rand.N(pause)) // at random, so that rivals for a record fall out of step
	}
	return unavailable(ctx, last)
}

// unavailable returns the error of a call whose context ended, after the given failure if any.
func unavailable(ctx context.Context, last error) error {
	if errors.Is(context.Cause(ctx), ErrClosed) {
		return ErrClosed
	}
	return fmt.Errorf("%w: %w: %w", ErrUnavailable, cmp.Or(last, errors.New("no answer")), ctx.Err())
}

// sleep waits for d, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
