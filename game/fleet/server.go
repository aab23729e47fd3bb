package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/nats-io/nats.go"

	"github.com/gamewire/gamewire/internal/webaddress"
	"github.com/gamewire/gamewire/reliable"
)

const (
	minLease = time.Second
	maxLease = time.Minute

	maxWebAddress = 512
)

// ServerConfig describes a game server to the fleet.
type ServerConfig struct {
	// Address is the "host:port" that players connect to, which behind NAT is
	// not the socket's. It is required.
	Address string

	// WebAddress is the URL at which players reach this very server by package reliable/web,
	// such as "https://pod-7.example.com", in at most 512 bytes. Each seat carries it. Empty means none.
	WebAddress string

	// Key is the endpoint's PublicKey. It is required. The endpoint's TokenKeys
	// must hold the key of the allocators' Signer.
	Key reliable.PublicKey

	// Name is for people, such as a pod's name, in at most 64 bytes. It need not be unique.
	Name string

	// Lease is how long the server stays in the directory after its last word,
	// from a second to a minute. It is renewed four times in that time.
	// Zero means ten seconds.
	Lease time.Duration
}

func (c ServerConfig) check() error {
	host, port, _ := net.SplitHostPort(c.Address)
	number, err := strconv.ParseUint(port, 10, 16)
	switch {
	case err != nil || number == 0 || host == "" || net.ParseIP(host).IsUnspecified():
		return fmt.Errorf("its Address %q is not a host and port that players could connect to", c.Address)
	case c.Key == reliable.PublicKey{}:
		return errors.New("it has no Key; use the endpoint's PublicKey")
	case c.Lease < minLease || c.Lease > maxLease:
		return fmt.Errorf("its Lease is %v, not from %v to %v", c.Lease, minLease, maxLease)
	}
	return errors.Join(checkText("its Name", c.Name), checkWebAddress(c.WebAddress))
}

func checkWebAddress(address string) error {
	if address == "" {
		return nil
	}
	if len(address) > maxWebAddress || !utf8.ValidString(address) {
		return fmt.Errorf("its WebAddress is not UTF-8 of at most %d bytes", maxWebAddress)
	}
	u, err := webaddress.Parse(address)
	switch {
	case err != nil:
		return fmt.Errorf("its WebAddress: %w", err)
	case net.ParseIP(u.Hostname()).IsUnspecified():
		return fmt.Errorf("its WebAddress %q has no host that players could connect to", address)
	}
	return nil
}

// A Server is a game server's place in the directory. It knows who is in its
// rooms, and tells the directory in the background, so only the methods that take
// a context, and Close, wait for NATS. Its methods are safe from any goroutine.
type Server struct {
	fleet  *Fleet
	id     string
	config ServerConfig

	ctx     context.Context // ends at Close, with ErrClosed as its cause
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	wake    chan struct{} // there is something to publish
	notices *nats.Subscription
	close   func() error

	mu         sync.Mutex
	rooms      map[string]*Room // open ones, by id
	seated     map[reliable.Seat]*Room
	replaced   map[reliable.Seat]bool // those that have lost their seat to a newer one, until Leave
	dirty      map[*Room]uint64       // those whose record is behind, and the number of the first change that it lacks
	changes    uint64
	offered    uint64
	draining   bool
	leaseUntil time.Time
}

// Announce puts a game server in the directory, and keeps it there until Close.
// The context bounds only the wait for the first lease.
func (f *Fleet) Announce(ctx context.Context, cfg ServerConfig) (*Server, error) {
	cfg.Lease = cmp.Or(cfg.Lease, 10*time.Second)
	if err := cfg.check(); err != nil {
		return nil, fmt.Errorf("fleet: bad ServerConfig: %w", err)
	}
	s := &Server{
		fleet: f, id: rand.Text()[:16], config: cfg, wake: make(chan struct{}, 1),
		rooms: map[string]*Room{}, seated: map[reliable.Seat]*Room{}, replaced: map[reliable.Seat]bool{}, dirty: map[*Room]uint64{},
	}
	s.ctx, s.stop = context.WithCancelCause(f.ctx)
	l := &lease{server: s, reconnects: f.conn.Stats().Reconnects}
	ctx, cancel := during(ctx, f.ctx)
	defer cancel()
	err := persist(ctx, l.renew)
	if err == nil {
		s.notices, err = f.conn.Subscribe(f.noticeSubject(s.id), s.answer)
	}
	if err != nil {
		s.stop(ErrClosed)
		return nil, err
	}
	s.close = sync.OnceValue(s.withdraw)
	s.workers.Go(l.keep)
	s.workers.Go(s.publishRooms)
	return s, nil
}

// ID returns the server's id, which is new at each Announce.
func (s *Server) ID() string { return s.id }

// Flush waits until the directory has heard of all that has happened so far,
// such as the rooms that were offered at the start.
func (s *Server) Flush(ctx context.Context) error {
	s.mu.Lock()
	target := s.changes
	s.mu.Unlock()
	return s.await(ctx, func() bool { return s.published(target) }, func(ctx context.Context) error { return unavailable(ctx, nil) })
}

// Drain stops new reservations for good, and waits until the last player has
// left and no token is good any more. Those who have a seat can still join, so
// do not drain the endpoint as well. A room that never ends must hand its
// players on, with [Allocator.HandOff].
//
// If ctx ends first, Drain returns its error and the server goes on draining.
func (s *Server) Drain(ctx context.Context) error {
	s.mu.Lock()
	if !s.draining {
		s.draining = true
		s.touchAll()
	}
	s.mu.Unlock()
	return s.await(ctx, s.drained, context.Cause)
}

// drained reports whether nobody is here or can still come. If the directory is
// out of reach, it settles for the lease having run out.
func (s *Server) drained() bool {
	now := time.Now()
	for _, r := range s.rooms {
		if now.Before(r.lastToken) {
			return false
		}
	}
	return len(s.seated) == 0 && (len(s.dirty) == 0 || now.After(s.leaseUntil))
}

// await waits until done, which it calls with the lock held.
func (s *Server) await(ctx context.Context, done func() bool, failure func(context.Context) error) error {
	ctx, cancel := during(ctx, s.ctx)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		s.mu.Lock()
		ok := s.ctx.Err() == nil && done()
		s.mu.Unlock()
		if ok {
			return nil
		}
		if !sleep(ctx, pause) {
			return failure(ctx)
		}
	}
}

// Close takes the server out of the directory, and leaves its connections alone.
// If NATS does not answer within two seconds, it returns an error, and the
// server leaves when its lease runs out.
func (s *Server) Close() error { return s.close() }

func (s *Server) withdraw() error {
	s.stop(ErrClosed)
	_ = s.notices.Unsubscribe() // fails only if the fleet has closed, which the Delete reports
	s.workers.Wait()
	ctx, cancel := context.WithTimeout(s.fleet.ctx, attemptTimeout)
	defer cancel()
	return persist(ctx, func(ctx context.Context) error { return s.fleet.bucket.Delete(ctx, serverPrefix+s.id) })
}
