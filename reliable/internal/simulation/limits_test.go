package simulation

import (
	"net/netip"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const (
	// ampleMemory is more than any run can fill.
	ampleMemory = 1 << 30

	// leastMemory is the smallest budget that a config may have.
	leastMemory = 64 << 10

	// memoryPatience is how long a slowed connection may stand still before it
	// ends with ErrMemory: the rest of one period of ten seconds, and all of the next.
	memoryPatience = 20 * time.Second
)

var signer = reliable.TokenSigner{1}

// limitMemory now and then gives a config a budget that a few messages fill.
func (d dice) limitMemory(config *reliable.Config) {
	config.MaxMemory = ampleMemory
	if !d.oneIn(6) {
		return
	}
	largest := pick(d, 5000, 20_000, 100_000)
	for i := range config.Channels {
		c := &config.Channels[i]
		c.MaxMessage = min(c.MaxMessage, largest)
		c.MaxInbound = min(c.MaxInbound, largest)
	}
	config.MaxMemory = max(int64(largest*pick(d, 4, 4, 8, 16)), leastMemory)
}

// slowed reports whether the node has ever turned anything away for want of memory.
func (n *node) slowed() bool {
	return n.config.MaxMemory < ampleMemory && n.endpoint.Stats().SlowedMemory > 0
}

// checkMemory holds an endpoint to its budget. It runs in each tick of a game that plays.
func (n *node) checkMemory() {
	if n.config.MaxMemory == ampleMemory {
		return
	}
	now := n.w.now()
	used := n.endpoint.Stats().Memory
	stalled := slices.ContainsFunc(n.rooms, func(r *room) bool { return now < r.stalledUntil })
	if used <= n.config.MaxMemory || stalled { // only Poll frees unread messages
		n.withinBudgetAt = now
	}
	if since := max(n.withinBudgetAt, n.frozenUntil); used < 0 || now-since > patience {
		n.w.failf("%s holds %d bytes, and has been past its MaxMemory of %d since %v", n.name, used, n.config.MaxMemory, since)
	}
}

// limitSeats draws whom the server lets in.
func (w *world) limitSeats(config *reliable.Config) {
	config.MaxConns = pick(w.dice, 2, maxClients, maxClients, maxClients, maxClients)
	config.MaxConnsPerAddress = pick(w.dice, 1, 2, maxClients)
	config.MaxConnsPerUser = pick(w.dice, 1, 2, maxClients)
	if w.oneIn(5) {
		config.TokenKeys = []reliable.TokenKey{signer.Public()}
	}
	config.Admit = func(r reliable.Request) error {
		w.byAddr[r.Addr].admittedFrom = r.Addr.Addr()
		return nil
	}
}

// An applicant is a client as the server's limits count it.
type applicant struct {
	user         string       // empty if it counts by its address
	hosts        []netip.Addr // all that it has had
	admittedFrom netip.Addr   // zero until Config.Admit is asked
	dialledAt    time.Duration
}

// token gives a client a user and returns its token, if the server demands one.
func (n *node) token() []byte {
	w := n.w
	if w.server.config.TokenKeys == nil {
		return nil
	}
	n.user = pick(w.dice, "", "ann", "ann", "ann", "bo")
	token, err := signer.Issue(reliable.Token{
		User:    n.user,
		Expires: w.began.Add(time.Hour),
		Server:  w.server.endpoint.PublicKey(),
		Data:    []byte(n.name), // no two are the same, or one would replace the other
	})
	w.must(err)
	return token
}

// A quota is one of the server's limits on connections.
type quota struct {
	err    error
	limit  int
	shared func(a, b *node) bool // whether two admitted clients count against it together
}

func anyClients(_, _ *node) bool { return true }

func sameUser(a, b *node) bool { return a.user != "" && a.user == b.user }

func (w *world) quotas() []quota {
	config := &w.server.config
	return []quota{
		{reliable.ErrServerFull, config.MaxConns, anyClients},
		{reliable.ErrUserLimit, config.MaxConnsPerUser, sameUser},
		{reliable.ErrAddressLimit, config.MaxConnsPerAddress, func(a, b *node) bool {
			sameHost := a.admittedFrom == b.admittedFrom || !a.admittedFrom.IsValid() && slices.Contains(a.hosts, b.admittedFrom)
			return a.user == "" && b.user == "" && sameHost
		}},
	}
}

// rivals counts the other admitted clients under a client's quota, whose server's side passes a test.
func (q quota) rivals(client *node, counts func(*side) bool) (count int) {
	for _, other := range client.w.clients {
		if other != client && other.admittedFrom.IsValid() && q.shared(client, other) && counts(other.sides[0].peer) {
			count++
		}
	}
	return count
}

// checkSeat holds a connection that the server has just revealed to every quota.
func (s *side) checkSeat() {
	seated := func(s *side) bool { return s.conn != nil && s.conn.Err() == nil }
	for _, q := range s.w.quotas() {
		if count := q.rivals(s.client, seated); seated(s) && count >= q.limit {
			s.failf("has a seat beside %d others, past the limit of %d for %q", count, q.limit, q.err)
		}
	}
}

// crowdedOut reports whether enough others have held or claimed a seat, since the client dialled, to fill a quota.
func (s *side) crowdedOut(q quota) bool {
	overlaps := func(other *side) bool { return other.err == nil || other.seenEndAt >= s.client.dialledAt }
	return q.rivals(s.client, overlaps) >= q.limit
}

// relaunched reports whether another client of the same user may have found the server full, and taken this seat.
func (s *side) relaunched() bool {
	return s.crowdedOut(quota{limit: 1, shared: sameUser}) &&
		s.crowdedOut(quota{limit: s.w.server.config.MaxConns, shared: anyClients})
}
