package handshake

import (
	"bytes"
	"container/list"
	"encoding/binary"
	"io"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// attemptLife outlasts a cookie, so that a repeated init finds its answer
	// remembered, or else finds its cookie expired.
	attemptLife = 2 * CookieLife

	// claimLife is how long an unconfirmed attempt keeps others from its seat,
	// and from its place among the MaxHandshakes.
	claimLife = 2 * time.Second

	// ExpiryInterval is how often Expire should be called while there are attempts.
	ExpiryInterval = time.Second
)

// A Verdict is what became of a datagram that a Server was given.
type Verdict uint8

// The verdicts.
const (
	Accepted   Verdict = iota
	Forged             // its cookie or its authentication failed
	Overloaded         // there is no room for another handshake
	Unknown            // it belongs to no handshake
	Replayed           // it is a recording of an earlier handshake
)

// A Server is a server's side of handshakes, and its record of who has a seat.
//
// It is not safe for concurrent use, except for Gate, PublicKey and Answer.
type Server struct {
	Gate *Gate

	policy   Policy
	key      *KeyPair
	random   io.Reader
	draining bool
	closing  bool

	attempts map[initID]*Attempt
	order    list.List           // of the attempts, oldest first
	byHost   map[host]*list.List // the same, for each host
	history  history
	pending  map[uint32]*Attempt // admitted, and waiting for a data packet; by connection id
	seats    seats
}

// An Attempt is a handshake whose cookie was good.
type Attempt struct {
	id        initID
	from      wire.Path
	init      *wire.Init // until it has been answered
	at        mono.Time  // when it began, and then when it was answered
	askedAt   mono.Time  // when its init last came
	response  []byte
	admission *Admission    // nil unless it is pending
	element   *list.Element // in order
	atHost    *list.Element // in byHost
}

// An Admission is what a connection is made from, once its client proves live.
type Admission struct {
	Terms session.Terms

	who          identity
	credential   Credential
	tokenRefusal *wire.Farewell // why its token will not do, so that only its ticket lets it in
	returnsTo    *Seat          // the held seat that it was admitted for
}

var spareAdmissions = sync.Pool{New: func() any { return new(Admission) }}

// Release wipes an admission that Confirm returned, keys and all, for another client's use.
func (a *Admission) Release() {
	*a = Admission{}
	spareAdmissions.Put(a)
}

// An Answer is the outcome of an attempt's key arithmetic.
type Answer struct {
	Response []byte         // nil if the init was not authentic
	Refusal  *wire.Farewell // what Response tells a client that may not join

	admission *Admission
}

// NewServer returns a server with the given private key, or with a new one if that is zero.
func NewServer(private Key, policy Policy, random io.Reader) (*Server, error) {
	if private == (Key{}) {
		private = Secret(random)
	}
	key, err := NewKeyPair(private)
	if err != nil {
		return nil, err
	}
	return &Server{
		Gate:     NewGate(key, Secret(random)),
		policy:   policy,
		key:      key,
		random:   random,
		attempts: map[initID]*Attempt{},
		byHost:   map[host]*list.List{},
		history:  newHistory(),
		pending:  map[uint32]*Attempt{},
		seats:    newSeats(),
	}, nil
}

// Secret returns 32 random bytes.
func Secret(random io.Reader) (key Key) {
	if _, err := io.ReadFull(random, key[:]); err != nil {
		panic(err) // as crypto/rand does: nothing is safe without randomness
	}
	return key
}

// PublicKey returns the key that clients must know.
func (s *Server) PublicKey() Key { return s.key.Public }

// Drain makes the server refuse newcomers, for good.
func (s *Server) Drain() { s.draining = true }

// Begin takes an init that the Gate has admitted. It returns the response to
// send again if the init has had one, or else a new attempt to give to Answer.
func (s *Server) Begin(now mono.Time, from wire.Path, init *wire.Init) (response []byte, begun *Attempt, v Verdict) {
	id := idOf(init)
	if known := s.attempts[id]; known != nil {
		// From another address, it is a client that has moved or else a copy.
		// Either way the response is of use only to the client.
		if from.Far() == known.from.Far() {
			known.askedAt = now
		}
		return known.response, nil, Accepted
	}
	if s.history.isCopy(id, from) {
		return nil, nil, Replayed
	}
	source := hostOf(from)
	roomAtHost := source == host{} || s.byHost[source] == nil || s.makeRoom(now, s.byHost[source], s.policy.MaxHandshakesPerAddress)
	if !roomAtHost || !s.makeRoom(now, &s.order, s.policy.MaxHandshakes) {
		return nil, nil, Overloaded
	}
	if s.byHost[source] == nil {
		s.byHost[source] = list.New()
	}
	own := *init
	own.Noise = bytes.Clone(init.Noise)
	t := &Attempt{id: id, from: from, init: &own, at: now, askedAt: now}
	t.element = s.order.PushBack(t)
	t.atHost = s.byHost[source].PushBack(t)
	s.attempts[id] = t
	return nil, t, Accepted
}

// makeRoom reports whether a list of attempts is below its limit, if need be by
// forgetting the oldest.
func (s *Server) makeRoom(now mono.Time, attempts *list.List, limit int) bool {
	if attempts.Len() < limit {
		return true
	}
	oldest := attempts.Front().Value.(*Attempt)
	if oldest.init != nil || oldest.claims(now) {
		return false
	}
	s.forget(oldest)
	return true
}

// claims reports whether the attempt keeps a seat for its client.
func (t *Attempt) claims(now mono.Time) bool {
	return t.admission != nil && (t.init != nil || now.Sub(t.at) < claimLife)
}

// Locks are what Answer takes of its caller's, in this order.
type Locks struct {
	Deciding sync.Locker // lets one client at a time be decided on, and put to Policy.Admit
	Tables   sync.Locker // guards the server
}

// Answer does an attempt's key arithmetic and decides on its client, for Answered.
//
// That is slow, so it is called with no lock held, and calls may overlap.
func (s *Server) Answer(now mono.Time, t *Attempt, locks Locks) Answer {
	var answer Answer
	response, keys, err := Respond(s.key, Secret(s.random), t.init, func(client *wire.Params) wire.Params {
		answer.admission, answer.Refusal = s.admit(now, t, client, locks)
		if answer.Refusal != nil {
			return wire.Params{Refusal: answer.Refusal}
		}
		ours := s.policy.Params
		ours.ConnID = answer.admission.Terms.ConnID
		ours.Reset = s.Gate.Reset(ours.ConnID)
		return ours
	})
	if err != nil {
		return Answer{}
	}
	answer.Response = response
	if answer.admission != nil {
		answer.admission.Terms.Send = keys.ToClient
		answer.admission.Terms.Receive = keys.ToServer
	}
	return answer
}

// claim gives an admitted client its connection id, and makes it count against the next.
func (s *Server) claim(t *Attempt, a *Admission) {
	a.Terms.ConnID = s.newID()
	t.admission = a
	s.pending[a.Terms.ConnID] = t
}

// newID returns an unused connection id.
func (s *Server) newID() uint32 {
	for {
		random := Secret(s.random)
		if id := binary.LittleEndian.Uint32(random[:]); s.pending[id] == nil && !s.policy.InUse(id) {
			return id
		}
	}
}

// Answered records an attempt's answer. The caller then sends its Response.
func (s *Server) Answered(now mono.Time, t *Attempt, answer Answer) Verdict {
	if answer.Response == nil {
		s.forget(t) // an undamaged copy may follow
		return Forged
	}
	t.init = nil
	t.at = now
	t.response = answer.Response
	return Accepted
}

// Confirm takes the first data packet with a connection id, which arrived at the
// given time. If it is authentic under the handshake's terms, the handshake is
// over, and the caller gives its admission to Seat.
func (s *Server) Confirm(at mono.Time, id uint32, authentic func(*session.Terms) bool) (*Admission, Verdict) {
	t := s.pending[id]
	if t == nil || t.init != nil { // it has no keys until it is answered
		return nil, Unknown
	}
	admission := t.admission
	if !authentic(&admission.Terms) {
		return nil, Forged
	}
	admission.Terms.RTT = min(max(at.Sub(t.at), 0), maxRTTGuess)
	s.history.record(at, t.id, nobody)
	delete(s.pending, id)
	t.admission = nil
	return admission, Accepted
}

// Expire forgets old attempts.
func (s *Server) Expire(now mono.Time) {
	for range s.order.Len() {
		t := s.order.Front().Value.(*Attempt)
		stillTrying := t.admission != nil && now.Sub(t.askedAt) < CookieLife
		switch {
		case now.Sub(t.at) < attemptLife:
			return
		case t.init != nil || stillTrying:
			s.order.MoveToBack(t.element)
			s.byHost[hostOf(t.from)].MoveToBack(t.atHost)
		default:
			s.forget(t)
		}
	}
}

func (s *Server) forget(t *Attempt) {
	source := hostOf(t.from)
	s.order.Remove(t.element)
	s.byHost[source].Remove(t.atHost)
	if s.byHost[source].Len() == 0 {
		delete(s.byHost, source)
	}
	delete(s.attempts, t.id)
	if t.admission != nil {
		delete(s.pending, t.admission.Terms.ConnID)
	}
}

// Attempts returns the number of handshakes that are remembered, finished or not.
func (s *Server) Attempts() int { return s.order.Len() }

// Size counts the entries of the server's tables of attempts and seats.
func (s *Server) Size() int {
	return len(s.attempts) + len(s.pending) + s.order.Len() + len(s.byHost) + s.seats.size()
}
