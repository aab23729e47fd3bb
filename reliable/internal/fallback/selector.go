// Package fallback chooses a client's carrier: UDP while that works, and a WebSocket while it
// does not. docs/web-format.md states the rules, under "Falling back".
//
// A Selector is handed the time, like a session. Only a real socket has goroutines.
package fallback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// A dial opens a socket after replyWait with no reply, which is three hellos, or after
	// responseWait with no response, since the server's Admit may be slow.
	replyWait    = 750 * time.Millisecond
	responseWait = 2 * time.Second

	// A carrier has failed once an ack is this late. A socket is given longer than TCP takes to mend a stall.
	udpPatience    = 750 * time.Millisecond
	socketPatience = 4 * time.Second

	// spareTime is how long the socket stays open after a move to UDP, in case that fails.
	spareTime = 5 * time.Second

	// lookUpGap spaces the attempts to look up a UDP name that has no address.
	lookUpGap = 15 * time.Second
)

// Carrier stands for a carrier's index in the link of a client's own socket, which its Selector writes.
const Carrier = -1

// ErrOrigin is the refusal after which no other socket is opened.
var ErrOrigin = errors.New("reliable: the server does not let this page's origin connect; add it to web.Config.Origins")

var (
	errNoAnswer = errors.New("no answer")
	errStranger = errors.New("the server there does not know this connection")
)

// A Host is the connection that a Selector serves.
type Host interface {
	// Act calls f with the connection locked, and then Advance.
	Act(f func(now mono.Time, s *session.Session))
	// Deliver takes a datagram from the socket, with no lock held.
	Deliver(datagram []byte, from wire.Path)
	// LookUp starts to look up the UDP name, if there is one, and leads to Resolved.
	LookUp()
}

// A Selector moves one connection between UDP and a socket. Its methods need the connection locked.
type Selector struct {
	host    Host
	session *session.Session
	socket  socket
	watch   watch
	prober  prober

	web      wire.Path
	udp      []wire.Path
	home     wire.Path // the one of udp to move to
	udpErr   error     // why udp is empty
	lookUpAt mono.Time // Never unless a lookup has failed

	began      mono.Time
	udpReplied bool      // to the handshake
	dialling   bool      // until the first Advance after the handshake
	onSocket   bool      // the open socket is in use
	movedAt    mono.Time // to the carrier in use
	heardByWeb bool      // where the last authentic packet came from
}

// New returns a selector for a session that is about to dial. Resolved gives it the UDP addresses.
func New(now mono.Time, host Host, s *session.Session, dialer Dialer, peer net.Addr, random io.Reader) *Selector {
	sel := &Selector{host: host, session: s, lookUpAt: mono.Never, began: now, dialling: true}
	sel.socket.dialer = dialer
	sel.prober.random = random
	sel.web.Link = &wire.Link{Carrier: Carrier, Peer: peer, Name: peer.String(), Lossless: true, Socket: &sel.socket}
	return sel
}

// Web returns the path that all of the connection's sockets share.
func (s *Selector) Web() wire.Path { return s.web }

// ErrNoUDP is what Resolved is given for a client that has only a web address.
var ErrNoUDP = errors.New("no UDP address")

// Resolved gives the server's UDP addresses, or says why there are none.
func (s *Selector) Resolved(now mono.Time, udp []wire.Path, err error) {
	s.udp = udp
	s.udpErr = err
	if len(udp) > 0 {
		s.home = udp[0]
	} else if !s.webOnly() {
		s.lookUpAt = now.Add(lookUpGap)
	}
}

func (s *Selector) webOnly() bool { return errors.Is(s.udpErr, ErrNoUDP) }

// Heeds reports whether the handshake may go on with a reply from a path. UDP that
// has replied and brought no response may pass nothing but hellos, so it yields to a socket.
func (s *Selector) Heeds(from wire.Path) bool { return from == s.web || !s.onSocket || !s.udpReplied }

// Replied notes that the handshake goes on with a reply from a path.
func (s *Selector) Replied(from wire.Path) {
	if from != s.web {
		s.udpReplied = true
		s.home = from
	}
}

// Dial runs during the handshake. It returns where hellos go, and when to call it again.
func (s *Selector) Dial(now mono.Time, client *handshake.Client) (servers []wire.Path, next mono.Time) {
	if s.onSocket != s.socket.open || s.socket.fresh {
		s.onSocket = s.socket.open
		s.socket.fresh = false
		client.Restart(now) // a cookie is good from one address only
	}
	switch {
	case s.onSocket && s.udpReplied:
		return []wire.Path{s.web}, mono.Never
	case s.onSocket:
		return append([]wire.Path{s.web}, s.udp...), mono.Never
	}
	openAt := s.began.Add(replyWait)
	if s.udpErr != nil {
		openAt = now
	} else if s.udpReplied {
		openAt = s.began.Add(responseWait)
	}
	if now < openAt {
		return s.udp, openAt
	}
	return s.udp, s.openSocket(now)
}

// Advance runs after the handshake, before the session transmits. Deadline follows once it has.
func (s *Selector) Advance(now mono.Time, send func([]byte, wire.Path)) {
	if s.dialling {
		s.begin(now)
	}
	s.watch.excuseStall(now)
	if s.onSocket && s.socket.open && s.watch.failed(now, s.patience()) {
		s.socket.fail(now, errNoAnswer)
	}
	if s.onSocket && (!s.socket.open || s.socket.fresh) {
		s.leaveSocket(now)
		s.watch.giveUp()
	}
	switch {
	case s.onSocket:
		s.probe(now, send)
	case !s.watch.failed(now, s.patience()):
		if !s.socket.open || now >= s.movedAt.Add(spareTime) {
			s.socket.close()
		}
	case s.socket.open:
		s.prober.start(now, s.watch.answeredAt.Sub(s.movedAt))
		s.move(now, s.web)
	}
	if now >= s.watch.askAt(s.session, s.patience()) {
		s.watch.lastAsk = now
		s.session.Ping()
	}
}

// Deadline notes what the session has sent, and returns when to call Advance again.
func (s *Selector) Deadline(now mono.Time) mono.Time {
	if s.session.Awaiting() {
		s.watch.asked(now)
	}
	next := s.watch.askAt(s.session, s.patience())
	switch failAt := s.watch.failAt(s.patience()); {
	case s.onSocket:
		next = min(next, failAt, s.prober.sendAt)
	case now >= failAt:
		next = min(next, s.openSocket(now))
	case s.socket.open:
		next = min(next, failAt, s.movedAt.Add(spareTime))
	default:
		next = min(next, failAt)
	}
	s.watch.dueAt = next
	return next
}

// begin starts from the carrier that brought the response.
func (s *Selector) begin(now mono.Time) {
	s.dialling = false
	s.onSocket = s.session.Path() == s.web
	s.heardByWeb = s.onSocket
	s.movedAt = now
	s.watch.restart(now)
	if s.onSocket {
		s.prober.start(now, 0)
	} else {
		s.home = s.session.Path()
	}
}

func (s *Selector) patience() time.Duration {
	const rounds = 4
	if s.onSocket {
		return max(socketPatience, rounds*s.session.RTT())
	}
	return max(udpPatience, rounds*s.session.RTT())
}

func (s *Selector) move(now mono.Time, to wire.Path) {
	s.session.Move(now, to)
	s.onSocket = to == s.web
	s.socket.fresh = false
	s.movedAt = now
	s.watch.restart(now)
}

// leaveSocket moves to UDP. With no address there, the session's datagrams go nowhere until there is a socket.
func (s *Selector) leaveSocket(now mono.Time) {
	s.onSocket = false
	if s.home.Valid() {
		s.move(now, s.home)
	}
}

func (s *Selector) probe(now mono.Time, send func([]byte, wire.Path)) {
	switch {
	case s.webOnly():
		s.prober.sendAt = mono.Never
	case s.prober.passed():
		s.prober.returned()
		s.leaveSocket(now)
	case now >= s.prober.sendAt:
		hello := s.prober.next(now)
		for _, server := range s.udp {
			send(hello, server)
		}
		if now >= s.lookUpAt {
			s.lookUpAt = mono.Never
			s.host.LookUp()
		}
	}
}

// TakeReply reports whether a reply after the handshake answers the latest probe.
func (s *Selector) TakeReply(now mono.Time, from wire.Path, reply *wire.Reply) bool {
	if !s.onSocket || from == s.web || !s.prober.take(now, reply) {
		return false
	}
	s.home = from
	return true
}

// Heard notes an authentic packet, once the session has taken it.
func (s *Selector) Heard(now mono.Time, from wire.Path) {
	s.heardByWeb = from == s.web
	acked, stale := s.session.LargestAcked()
	if acked > s.watch.acked && !stale && s.heardByWeb == s.onSocket {
		s.watch.restart(now)
		s.socket.succeeded()
	}
	s.watch.acked = acked
}

// Believes reports whether a valid reset counts. The carrier that has yet to bring
// a packet may lead to another server with the same key.
func (s *Selector) Believes(now mono.Time, from wire.Path) bool {
	if from == s.web && !s.heardByWeb {
		s.socket.fail(now, errStranger)
	}
	return (from == s.web) == s.heardByWeb
}

// Refusal returns the error that ends a connection which has no carrier left to try, or nil.
func (s *Selector) Refusal() error {
	if s.webOnly() && s.socket.refused() {
		return s.socket.err
	}
	return nil
}

// Explain adds to a timeout what became of each carrier.
func (s *Selector) Explain(timeout error) error {
	if !s.dialling && s.watch.askedAt == mono.Never {
		return timeout // the server answers, so no carrier is at fault
	}
	web := fmt.Errorf("over WebSocket to %v: %w", s.web, cmp.Or(s.socket.err, errNoAnswer))
	if s.webOnly() {
		return fmt.Errorf("%w; %w", timeout, web)
	}
	return fmt.Errorf("%w; over UDP: %w; %w", timeout, cmp.Or(s.udpErr, errNoAnswer), web)
}

// Close closes the socket, once what has been written to it has left.
func (s *Selector) Close() { s.socket.close() }

// openSocket begins to open a socket if it is time, and returns when that next needs attention.
func (s *Selector) openSocket(now mono.Time) mono.Time {
	return s.socket.dial(now, s.host, s.web)
}
