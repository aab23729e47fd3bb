// Package natskv opens NATS key-value buckets for compare-and-swap.
package natskv

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// TemporaryServer is the name of an embedded server whose data ends with its
// process. Every client can see it, in whatever process.
const TemporaryServer = "gamewire-temporary"

// A Bucket is a key-value bucket that can also be read from its leader.
// Its methods are safe from any goroutine.
type Bucket struct {
	jetstream.KeyValue
	js jetstream.JetStream

	// Config is what the bucket had at Open, which is not what was asked for if
	// another process created it.
	Config jetstream.KeyValueConfig
}

// errCopy refuses a mirror, or a bucket with sources: its revisions are not
// those that a write is compared with, or change without one.
var errCopy = errors.New("it copies another bucket, and cannot be used for compare-and-swap")

// CheckReplicas refuses a Config's Replicas if NATS would.
func CheckReplicas(n int) error {
	if n < 0 || n > 5 {
		return fmt.Errorf("its Replicas is %d, not from 0 to 5", n)
	}
	return nil
}

// Open returns a bucket, which it creates if need be. One that exists keeps its
// settings. Zero Replicas means three on a cluster.
//
// A cluster that has just started or lost a node cannot answer until it has held
// an election, so Open keeps trying until ctx ends, or for half a minute.
func Open(ctx context.Context, js jetstream.JetStream, cfg jetstream.KeyValueConfig) (*Bucket, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for {
		b, err := open(ctx, js, cfg)
		if err == nil {
			return b, nil
		}
		err = fmt.Errorf("bucket %q: %w", cfg.Bucket, err)
		if final(js.Conn(), err) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", err, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// final reports whether asking again would get the same error, as it would from a lone server.
func final(conn *nats.Conn, err error) bool {
	if conn.IsClosed() || errors.Is(err, jetstream.ErrInvalidBucketName) || errors.Is(err, jetstream.ErrBadBucket) || errors.Is(err, errCopy) {
		return true
	}
	if code(err) == codeNotClustered || tooLarge(err) {
		return true
	}
	// Another process has just created the bucket with other settings, or deleted it.
	raced := errors.Is(err, jetstream.ErrBucketExists) || errors.Is(err, jetstream.ErrStreamNotFound)
	alone := conn.IsConnected() && conn.ConnectedClusterName() == ""
	return alone && !raced && !errors.Is(err, context.DeadlineExceeded)
}

func open(ctx context.Context, js jetstream.JetStream, cfg jetstream.KeyValueConfig) (*Bucket, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	kv, err := js.KeyValue(ctx, cfg.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		kv, err = create(ctx, js, cfg)
	}
	if err != nil {
		return nil, err
	}
	status, err := kv.Status(ctx)
	if err != nil {
		return nil, err
	}
	if cfg = status.Config(); cfg.Mirror != nil || len(cfg.Sources) > 0 {
		return nil, errCopy
	}
	return &Bucket{kv, js, cfg}, nil
}

// Stream returns the name of the stream that holds the bucket.
func (b *Bucket) Stream() string { return "KV_" + b.Bucket() }

// Subject returns the subject of a key in that stream.
func (b *Bucket) Subject(key string) string { return "$KV." + b.Bucket() + "." + key }

// Latest returns a key's value, which is empty if it has none, and the revision
// with which to Update it. With a wildcard, it returns the newest that matches.
//
// Get will not do for this. Any replica may answer it, from before a write that
// was acknowledged, and it hides the revision of a deletion.
func (b *Bucket) Latest(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	request, err := json.Marshal(map[string]string{"last_by_subj": b.Subject(key)})
	if err != nil {
		return nil, 0, err
	}
	prefix := cmp.Or(b.js.Options().APIPrefix, jetstream.DefaultAPIPrefix)
	if domain := b.js.Options().Domain; domain != "" {
		prefix = "$JS." + domain + ".API."
	} else if prefix[len(prefix)-1] != '.' {
		prefix += "."
	}
	msg, err := b.js.Conn().RequestWithContext(ctx, prefix+"STREAM.MSG.GET."+b.Stream(), request)
	if err != nil {
		return nil, 0, err
	}
	var reply struct {
		Error   *jetstream.APIError
		Message struct {
			Seq  uint64
			Data []byte
		}
	}
	if err := json.Unmarshal(msg.Data, &reply); err != nil {
		return nil, 0, err
	}
	if reply.Error != nil && reply.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		return nil, 0, reply.Error
	}
	return reply.Message.Data, reply.Message.Seq, nil
}

// Watch yields the newest value of each key that matches, then nil, and then
// each change, until ctx ends or stop is called. Starting may take up to patience.
//
// The nil proves little. It comes once as many entries have come as there were
// at the start, on a replica that may be behind, and a key that is rewritten
// meanwhile goes to the back of the queue. Expiry and purges yield nothing.
func (b *Bucket) Watch(ctx context.Context, keys string, patience time.Duration, opts ...jetstream.WatchOpt) (_ <-chan jetstream.KeyValueEntry, stop func(), _ error) {
	ctx, cancel := context.WithCancel(ctx) // a deadline would end the watch as well as its start
	defer time.AfterFunc(patience, cancel).Stop()
	w, err := b.KeyValue.Watch(ctx, keys, opts...)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	return w.Updates(), func() {
		cancel()
		go func() {
			for range w.Updates() { //nolint:revive // the watcher's goroutine cannot end while it waits to send
			}
		}()
	}, nil
}
