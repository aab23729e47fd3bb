package lockstep

import (
	"encoding/binary"
	"fmt"
)

const version = 1

// A message's first byte is its kind. docs/lockstep-format.md gives the layouts.
const (
	kindHello    = 1 + iota // the version and the settings
	kindTurn                // the sender's commands for a turn
	kindChecksum            // of the sender's next confirmed turn
	kindWaiting             // whom the sender is waiting for
	kindPassed              // a leaver's commands for a turn
	kindReport              // who has gone
	kindObjects             // part of a list of objects, for one player
	kindClosed              // the sender quits or, from a relay, its link has closed
)

// maxMessage allows for the longest header.
const maxMessage = maxTurnBytes + 32

type setting struct {
	name  string
	value uint64
}

// settings returns what a hello from the given player must hold.
func (c *Config) settings(player int) [8]setting {
	return [...]setting{
		{"version", version},
		{"Players", uint64(c.Players)},
		{"Self", uint64(player)},
		{"Seed", c.Seed},
		{"TurnLength in nanoseconds", uint64(c.TurnLength)},
		{"Delay", uint64(c.Delay)},
		{"Rollback", uint64(c.Rollback)},
		{"MaxTurnBytes", uint64(c.MaxTurnBytes)},
	}
}

// begin starts a message, after sending our hello if this is the first.
func (s *Session) begin(kind byte) []byte {
	if !s.self.greeted {
		s.self.greeted = true
		hello := s.begin(kindHello)
		for _, field := range s.cfg.settings(s.cfg.Self) {
			hello = binary.AppendUvarint(hello, field.value)
		}
		s.send(everyone(len(s.players))&^only(s.cfg.Self), hello)
	}
	return append(s.out[:0], kind)
}

func (s *Session) broadcast(msg []byte) { s.send(s.others(), msg) }

// send takes back the buffer that begin lent.
func (s *Session) send(to set, msg []byte) {
	s.out = msg
	switch {
	case s.err != nil || to == 0:
	case s.cfg.Relayed:
		if err := s.cfg.Send(ViaRelay, msg); err != nil {
			s.err = fmt.Errorf("lockstep: sending to the relay: %w", err)
		}
	default:
		for i := range (to &^ s.roll.cut).each {
			if err := s.cfg.Send(i, msg); err != nil {
				s.roll.cut |= only(i)
				s.exclude(i, err)
			}
		}
	}
}

// cutCommand splits the first command from a turn's.
func cutCommand(commands []byte) (first, rest []byte, ok bool) {
	size, n := binary.Uvarint(commands)
	if n <= 0 || size > uint64(len(commands)-n) {
		return nil, nil, false
	}
	end := n + int(size)
	return commands[n:end:end], commands[end:], true
}

func appendCommands(dst []Command, player int, commands []byte) []Command {
	for data, rest, ok := cutCommand(commands); ok; data, rest, ok = cutCommand(rest) {
		dst = append(dst, Command{player, data})
	}
	return dst
}
