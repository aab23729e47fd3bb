package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// A notice tells a server that seats in one of its rooms are reserved, or cancelled.
// It goes as a NATS request, and is not stored. The reply is empty, or says why not.
type notice struct {
	Room    string   `json:"room"`
	Users   []string `json:"users"`
	Expires int64    `json:"expires"` // of their tokens, in Unix seconds
	Cancel  bool     `json:"cancel,omitempty"`
}

// noticeSubject returns where a server hears notices.
func (f *Fleet) noticeSubject(server string) string { return f.bucket.Bucket.Bucket() + "." + server }

// notify sends a notice to its room's server, and returns that server's refusal, if any.
func (a *Allocator) notify(ctx context.Context, n notice) (refusal string, err error) {
	id := serverOf(n.Room)
	reply, err := a.fleet.conn.RequestWithContext(ctx, a.fleet.noticeSubject(id), marshal(n))
	if err != nil {
		return "", fmt.Errorf("the server %s does not answer: %w", id, err)
	}
	return string(reply.Data), nil
}

// confirm has a server agree to seats that the directory has given. No token is
// issued before that, so the server knows of every token whatever NATS loses.
//
// Each failure calls for another attempt. A server that refuses corrects its room's
// record, and one that is silent is passed over until it renews its lease.
func (a *Allocator) confirm(ctx context.Context, g grant, users []string) error {
	if !g.server.Confirms {
		return nil
	}
	attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	refusal, err := a.notify(attempt, notice{Room: g.room, Users: users, Expires: g.expires.Unix()})
	if refusal != "" {
		return fmt.Errorf("the directory is wrong about the room %s: %s", g.room, refusal)
	}
	if err != nil && ctx.Err() == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		// One that is only slow is worth the wait: the party would hold two seats if it moved on.
		s := a.view.server(serverOf(g.room))
		overdue := time.Since(s.heard) > g.server.Lease/(renewalsPerLease-1)
		s.silent = s.silent || overdue || errors.Is(err, nats.ErrNoResponders)
	}
	return err
}
