package lockstep

import (
	"errors"
	"fmt"
)

// Receive takes a message from a player, or from [ViaRelay]. It never steps the game.
//
// An error that wraps [ErrMismatch] or [ErrViolation] names a player who has been
// dropped for it, and the match goes on. Messages from those who have left are
// ignored, as is everything once the session has ended.
func (s *Session) Receive(from int, data []byte) error {
	if s.cfg.Relayed != (from == ViaRelay) {
		return fmt.Errorf("lockstep: a message from %d, but Relayed is %t and ViaRelay is %d", from, s.cfg.Relayed, ViaRelay)
	}
	if from == ViaRelay && len(data) > 0 {
		from, data = int(data[0]), data[1:]
	}
	if from < 0 || from >= len(s.players) || from == s.cfg.Self {
		return fmt.Errorf("lockstep: a message from %d, which is not another player", from)
	}
	if len(data) == 1 && data[0] == kindClosed { // it counts even if another's report came first
		s.roll.quit |= only(from)
	}
	if s.err != nil || s.roll.gone.has(from) {
		return nil
	}
	m := message{from: from, player: &s.players[from], data: data}
	m.Reset(data)
	err := s.dispatch(&m)
	if err != nil {
		if !errors.Is(err, ErrMismatch) {
			err = fmt.Errorf("%w by player %d: %w", ErrViolation, from, err)
		}
		s.exclude(from, err)
	}
	s.agree()
	return err
}

func (s *Session) dispatch(m *message) error {
	switch kind := m.ReadBits(8); {
	case kind == kindClosed:
		s.exclude(m.from, "it quit, or its link to the relay closed")
		return m.end()
	case s.roll.accusers.has(m.from): // it is playing a match without us
		return nil
	case kind == kindHello && !m.greeted:
		return s.readHello(m)
	case !m.greeted:
		return errors.New("its first message is not a hello")
	case kind == kindTurn:
		return s.readTurn(m)
	case kind == kindChecksum:
		return s.readChecksum(m)
	case kind == kindWaiting:
		m.awaits, m.awaitsAt = m.players(len(s.players)), s.now
		return m.end()
	case kind == kindPassed:
		return s.readPassed(m)
	case kind == kindReport:
		return s.readReport(m)
	case kind == kindObjects:
		return s.readObjects(m)
	default:
		return fmt.Errorf("unexpected message of kind %d", kind)
	}
}

// readHello ignores what follows the settings, which a later release may add.
func (s *Session) readHello(m *message) error {
	for _, want := range s.cfg.settings(m.from) {
		if got := m.ReadUvarint(); m.Err() == nil && got != want.value {
			return fmt.Errorf("%w: player %d's %s is %d, and should be %d", ErrMismatch, m.from, want.name, got, want.value)
		}
	}
	m.greeted = true
	return m.Err()
}

func (s *Session) readTurn(m *message) error {
	// A player confirms no turn that we have not sent, and sends each checksum as it confirms.
	turn := m.below(m.summed+s.window, "the turn")
	lead := m.below(s.window+1, "the lead")
	commands, err := m.commands(s.cfg.MaxTurnBytes)
	if err != nil {
		return err
	}
	if turn != m.heard {
		return fmt.Errorf("turn %d came in place of turn %d; is the channel reliable and ordered?", turn, m.heard)
	}
	m.heard, m.lead, m.awaits = turn+1, lead, 0
	s.store(m.player, turn, commands)
	return nil
}

func (s *Session) readChecksum(m *message) error {
	turn, theirs := m.summed, checksum{m.ReadBits(64), m.ReadUvarint()}
	if err := m.end(); err != nil {
		return err
	}
	if turn >= min(s.self.have, m.heard) {
		return fmt.Errorf("a checksum for turn %d, which cannot have run", turn)
	}
	m.summed++
	if *m.sums.at(turn) = theirs; turn < s.confirmed {
		s.compare(m.from, turn, theirs)
	}
	return nil
}

func (s *Session) readPassed(m *message) error {
	leaver := m.below(len(s.players), "the leaver")
	p := &s.players[leaver]
	turn := m.below(s.self.have+s.window, "the turn")
	commands, err := m.commands(s.cfg.MaxTurnBytes)
	switch {
	case err != nil:
		return err
	case leaver == m.from || turn > p.have || turn == p.have && (p == s.self || s.roll.settled.has(leaver)):
		return fmt.Errorf("it cannot have turn %d of player %d to pass on", turn, leaver)
	}
	s.store(p, turn, commands)
	return nil
}

func (s *Session) readReport(m *message) error {
	gone := m.players(len(s.players))
	if err := m.end(); err != nil {
		return err
	}
	if gone == m.reported || m.reported&^gone != 0 {
		return errors.New("its report does not add to its last")
	}
	s.takeReport(m.from, gone)
	return nil
}

func (s *Session) readObjects(m *message) error {
	q := m.inquiry
	if to := m.below(len(s.players), "the addressee"); to != s.cfg.Self || q == nil || s.desyncs[q.desync].Complete {
		return m.Err()
	}
	d := &s.desyncs[q.desync]
	if m.Remaining() == 0 && m.Err() == nil {
		q.finish(d)
		s.logDesync("lockstep: desync explained", d, "objects", d.Objects)
	}
	for m.Remaining() > 0 {
		o := object{m.ReadUvarint(), m.ReadBits(64)}
		if m.Err() != nil || q.started && o.id <= q.last {
			return errors.New("its list of objects is cut short or out of order")
		}
		q.match(d, o)
	}
	return m.Err()
}
