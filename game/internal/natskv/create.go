package natskv

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// NATS's codes for refusing a stream, which its client does not name.
const (
	codeNoStorage        jetstream.ErrorCode = 10047
	codeNotClustered     jetstream.ErrorCode = 10074
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeMaxBytesTooGreat jetstream.ErrorCode = 10122
)

const (
	// clusterReplicas is the fewest that outlive the loss of a node.
	clusterReplicas = 3

	// The bounds on a bucket's size, where the account demands one. The largest
	// holds the directory of a million players, or millions of bans.
	largestSize  = 1_000_000_000
	smallestSize = 1_000_000

	// sizeShare leaves most of an account's storage to other buckets: a game has
	// a directory, bans, and perhaps some of its own.
	sizeShare = 4
)

func code(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// tooLarge reports whether NATS might take a smaller bucket.
func tooLarge(err error) bool {
	return code(err) == codeNoStorage || code(err) == codeMaxBytesTooGreat
}

// create makes a bucket with as many replicas as suit this NATS, unless cfg says.
func create(ctx context.Context, js jetstream.JetStream, cfg jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	// A connection knows its cluster only while it is up, so this cannot be settled sooner.
	cluster := js.Conn().ConnectedClusterName()
	if !js.Conn().IsConnected() {
		return nil, nats.ErrDisconnected
	}
	if cfg.Replicas == 0 && cluster != "" {
		replicated := cfg
		replicated.Replicas = clusterReplicas
		// A lone leaf node gives its own name as its cluster's.
		if kv, err := createSized(ctx, js, replicated); code(err) != codeNotClustered {
			return kv, err
		}
	}
	return createSized(ctx, js, cfg)
}

// createSized makes a bucket, with a size only if the account has max_bytes_required.
// A bucket that is full refuses writes, and drops nothing.
func createSized(ctx context.Context, js jetstream.JetStream, cfg jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	kv, err := js.CreateKeyValue(ctx, cfg)
	if code(err) != codeMaxBytesRequired {
		return kv, err
	}
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	cfg.MaxBytes = sizeWithin(account, cmp.Or(cfg.Replicas, 1))
	for {
		// The server has limits too, which it does not tell an account.
		kv, err = js.CreateKeyValue(ctx, cfg)
		cfg.MaxBytes /= sizeShare
		if !tooLarge(err) || cfg.MaxBytes < smallestSize {
			return kv, err
		}
	}
}

// sizeWithin returns the size to ask of an account.
func sizeWithin(account *jetstream.AccountInfo, replicas int) int64 {
	limits, tiered := account.Limits, false
	if tier, ok := account.Tiers["R"+strconv.Itoa(replicas)]; ok {
		limits, tiered = tier.Limits, true
	}
	size := int64(largestSize)
	if limits.MaxStore > 0 {
		share := limits.MaxStore / sizeShare
		if !tiered {
			share /= int64(replicas) // only a tier counts a stream once
		}
		size = min(size, share)
	}
	if limits.StoreMaxStreamBytes > 0 {
		size = min(size, limits.StoreMaxStreamBytes)
	}
	return size
}
