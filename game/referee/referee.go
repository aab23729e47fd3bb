package referee

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gamewire/gamewire/reliable"
)

// maxUnsynced bounds the users whose evidence waits for the store.
const maxUnsynced = 1 << 16

// ErrBacklog means that 65,536 users' evidence already waits for Sync to succeed.
var ErrBacklog = errors.New("referee: too much evidence waits for Sync")

// A Referee weighs the evidence against users, and knows who is banned. Its
// methods are safe from any goroutine.
type Referee struct {
	config Config
	store  Store // the config's, or one in memory

	turn    chan struct{}   // full while a call uses the store; it guards the next four
	version uint64          // of the store, as last read
	readAt  time.Time       // of the last Sync that read it
	lost    map[string]bool // users whose stored record lacks something that we know
	landed  []Case          // bans that OnBan has yet to hear of

	mu       sync.Mutex // never held while the store is used
	records  map[string]*record
	unsynced map[string]*backlog
}

// New returns a referee that has read the store, and so enforces every ban from
// its first Admit.
func New(ctx context.Context, cfg Config) (*Referee, error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, fmt.Errorf("referee: bad Config: %w", err)
	}
	r := &Referee{
		config:   cfg,
		store:    cfg.Store,
		turn:     make(chan struct{}, 1),
		lost:     map[string]bool{},
		records:  map[string]*record{},
		unsynced: map[string]*backlog{},
	}
	if r.store == nil {
		r.store = new(MemoryStore)
	}
	if err := r.read(ctx, time.Time{}); err != nil {
		return nil, err
	}
	r.landed = nil
	return r, nil
}

// Report adds weight to the evidence against a user, from the next Sync. The
// signal says what was seen, such as "aim snap", in at most 64 bytes of UTF-8.
// Beyond 32 names a user, the rest are counted as "other".
//
// It fails for a bad argument, or with ErrBacklog.
func (r *Referee) Report(now time.Time, user, signal string, weight float64) error {
	switch err := checkUser(user); {
	case err != nil:
		return err
	case signal == "" || len(signal) > 64 || !utf8.ValidString(signal):
		return fmt.Errorf("referee: the signal %q is not UTF-8 of 1 to 64 bytes", signal)
	case !isWeight(weight):
		return fmt.Errorf("referee: the weight of %q is %v, not from 0 to %g", signal, weight, maxWeight)
	case now.IsZero():
		return errors.New("referee: the time of a report is zero")
	case weight == 0:
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.unsynced[user]
	if b == nil {
		if len(r.unsynced) >= maxUnsynced {
			return ErrBacklog
		}
		b = &backlog{}
		r.unsynced[user] = b
	}
	if b.open == nil {
		b.open = &batch{first: now}
	} else if now.Before(b.open.first) {
		b.open.first = now
	}
	b.open.add(now, signal, weight, r.config.HalfLife)
	return nil
}

// checkUser accepts what a token could name.
func checkUser(user string) error {
	if user == "" || len(user) > 64 {
		return fmt.Errorf("referee: a user's id has 1 to 64 bytes, not %d", len(user))
	}
	return nil
}

// Admit is for reliable.Config.Admit. It refuses a banned user with a
// *reliable.CloseError that says when the ban ends, and nothing of why it began.
// It also refuses a client without a token, who could be anyone.
//
// It answers from memory, so it is as recent as the last Sync.
func (r *Referee) Admit(now time.Time, req reliable.Request) error {
	if req.Token == nil {
		return &reliable.CloseError{Reason: "bans need tokens, and the server has no TokenKeys"}
	}
	r.mu.Lock()
	rec := r.records[req.Token.User]
	r.mu.Unlock()
	switch {
	case rec == nil || !rec.banned(now):
		return nil
	case rec.Until.IsZero():
		return &reliable.CloseError{Code: r.config.Code, Reason: "banned"}
	}
	return &reliable.CloseError{Code: r.config.Code, Reason: "banned until " + rec.Until.UTC().Format(time.RFC3339)}
}
