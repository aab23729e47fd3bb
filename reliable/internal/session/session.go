// Package session is the core of a connection: a state machine with no socket,
// clock or goroutine.
//
// Its driver hands it the time, datagrams and buffers. After any call, the
// driver calls Transmit until it returns nothing, takes note of new events,
// and arranges to call Tick no later than Deadline.
package session

import (
	"cmp"
	"io"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Config is what all of an endpoint's sessions share. It is immutable.
type Config struct {
	Plan        *channel.Plan
	MaxDatagram int  // as announced: the size that a new path is taken to carry
	Ceiling     int  // as announced; zero keeps datagrams at one size
	Timestamps  bool // as announced
	AckDelay    time.Duration
	Timeout     time.Duration
	Rand        io.Reader
	Memory      *memory.Budget
	Uplink      *congestion.Uplink
	MaxBulkRate congestion.Rate // of each session; zero is no cap
}

// Terms are the outcome of a handshake.
type Terms struct {
	Server        bool // whether this side accepted the connection
	ConnID        uint32
	Send, Receive [wire.KeySize]byte
	Peer          wire.Params
	Path          wire.Path
	RTT           time.Duration // a guess, until there is a sample
}

// Scratch is working memory that one goroutine lends to any session it drives.
type Scratch struct {
	Lane uint8 // differs among goroutines that receive at the same time, counting from 0

	packet channel.Packet
	draft  draft
	frame  wire.Frame
	series wire.Series
	nonce  nonce
	runs   [wire.MaxRuns]byte
	plain  [wire.MaxDatagram]byte
}

type state uint8

const (
	connecting state = iota // messages queue, and nothing leaves
	open
	finishing // Close was called; queued data is still leaving
	parting   // the data has arrived; the close frame has yet to
	lingering // the game has its Closed; the peer may still need an answer
	gone
)

// A Session is one connection. It is not safe for concurrent use.
type Session struct {
	state    state
	server   bool
	sending  bool // queued data has been flushed, or is overdue
	probe    bool // a packet must leave now, and ask for an ack
	witness  bool // the peer has sent one since our last ack
	staleAck bool // the newest ack was held for longer than any that is asked for
	connID   uint32
	datagram int       // the size that both sides start from, and the unit of the congestion window
	now      mono.Time // of the call in progress
	config   *Config
	path     wire.Path
	keys     keys

	newestAck uint64 // the number of the newest packet whose ack was applied
	counters  counters
	alive     liveness
	channels  channel.Set
	ledger    recovery.Ledger
	throttle  throttle
	mtu       mtu.Finder
	acker     recovery.Acker
	resets    resets
	detour    *detour       // an unproven path of the peer's
	repairs   *repairFilter // nil unless the path is lossless
	proof     *uint64       // a challenge to answer
	ending    *closing      // set from the moment that the end is in sight
}

// Init prepares a session to queue messages.
func (s *Session) Init(config *Config) {
	s.config, s.alive.timeout = config, config.Timeout
	s.channels.Init(config.Plan)
	s.throttle.share.Init(config.Uplink)
	s.SetMaxBulkRate(config.MaxBulkRate)
}

// Establish starts the connection. If a queued message does not fit the peer's
// limits, it fails instead, and the peer is left to forget the handshake.
func (s *Session) Establish(now mono.Time, t *Terms) {
	if s.state != connecting {
		return
	}
	s.now, s.server, s.connID = now, t.Server, t.ConnID
	if err := s.channels.Open(now, t.Peer.Channels, s.agreeSizes(&t.Peer)); err != nil {
		s.Fail(now, err)
		return
	}
	s.limitDatagrams(t.Path)
	s.keys, s.path = newKeys(t), t.Path
	s.acker.Init(s.config.AckDelay)
	s.ledger.Init((*observer)(s), t.Peer.AckDelay, t.RTT)
	s.ledger.SetLossless(t.Path.Via().Lossless)
	s.restartCongestion()
	s.alive.start(now, t.Peer.Timeout)
	s.counters.since = now
	s.channels.Inbox.Note(channel.Connected, now)
	s.state, s.sending, s.probe = open, true, true
	if s.ending != nil {
		s.state, s.ending.progressAt = finishing, now
	}
}

// advance sets the time. Callers on different goroutines may have read the
// clock in one order and arrive in the other.
func (s *Session) advance(now mono.Time) { s.now = max(s.now, now) }

// Connecting reports whether the session still waits for its handshake.
func (s *Session) Connecting() bool { return s.state == connecting }

// Path returns where the peer is. It is zero unless the session was established.
func (s *Session) Path() wire.Path { return s.path }

// Send queues a message for the next Flush.
func (s *Session) Send(now mono.Time, index int, m *channel.Outgoing) error {
	if s.ending != nil {
		return ErrClosed
	}
	if !s.mayQueue(m) {
		return cmp.Or(s.channels.Check(index, m), errSlowed)
	}
	return s.channels.Push(now, index, m)
}

// Append is Send for a message that changes nothing but its channel's queue: no memory is taken,
// and no event made. If it reports false it has done nothing, and Send must decide.
func (s *Session) Append(now mono.Time, index int, data []byte) bool {
	return s.ending == nil && s.channels.Append(now, index, data)
}

// MaxSend returns the size of the largest message that a channel takes.
func (s *Session) MaxSend(index int) (int, error) { return s.channels.MaxSend(index) }

// Cancel stops a transfer that Send accepted.
func (s *Session) Cancel(now mono.Time, index int, t *channel.Transfer) {
	s.channels.Cancel(now, index, t)
	s.sending = true
}

// Flush lets what is queued leave.
func (s *Session) Flush(now mono.Time) { s.sending, s.throttle.flushedAt = true, now }

// Events returns how many events wait for the game.
func (s *Session) Events() int { return s.channels.Inbox.Len() }

// TakeEvent moves the oldest event to r.
func (s *Session) TakeEvent(r *channel.Reader) { s.channels.Take(r) }

// CreditDue reports whether the events taken have freed credit which the peer should now be sent.
func (s *Session) CreditDue() bool { return s.channels.CreditDue() && s.exchanging() }

// Progress returns how much has arrived of a channel's oldest unfinished message.
func (s *Session) Progress(index int) (have, size int) { return s.channels.Progress(index) }

// exchanging reports whether messages are still sent and received.
func (s *Session) exchanging() bool { return s.state == open || s.state == finishing }

// Deadline returns when Tick or Transmit next has work.
func (s *Session) Deadline() mono.Time {
	switch s.state {
	case connecting, gone:
		return mono.Never
	case lingering:
		return min(s.ending.until, s.ending.sendAt, s.acker.Due())
	}
	at := min(s.ledger.Deadline(), s.acker.Due(), s.throttle.resumeAt)
	if !s.ledger.Awaiting() {
		at = min(at, s.keepAliveAt())
	}
	if s.ending != nil || at > s.alive.heardAt.Add(s.alive.timeout) { // or else the timeout is later
		at = min(at, s.timeoutAt())
	}
	if s.state == parting {
		return min(at, s.ending.sendAt)
	}
	at = min(at, s.mtu.Deadline())
	if !s.throttle.limited {
		at = min(at, s.channels.RepeatAt())
	}
	return at
}

// Tick runs the timers that are due.
func (s *Session) Tick(now mono.Time) {
	s.advance(now)
	switch s.state {
	case connecting, gone:
		return
	case lingering:
		if now >= s.ending.until {
			s.state = gone
		}
		return
	}
	s.alive.excuseStall(now, s.Deadline())
	if now >= s.timeoutAt() {
		s.timeOut(now)
		return
	}
	if s.ledger.Tick(now) || !s.ledger.Awaiting() && now >= s.keepAliveAt() {
		s.probe = true
	}
}
