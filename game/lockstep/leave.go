package lockstep

import (
	"encoding/binary"
	"fmt"
)

// A roll says who is still playing.
//
// A player who leaves may have sent more turns to some than to others, and one
// who has those turns may have run them. So the last turn must be the latest
// that any survivor holds. Each time that its set of the gone grows, a session
//
//  1. stops listening to them,
//  2. passes on those of their turns that anyone might lack, and
//  3. reports the whole set, which its hearers add to their own.
//
// Once every survivor has reported the very set that we hold, we have every turn
// that any of them has, because links are ordered; and none of them can come by
// another, because none listens to the gone. What we hold is then final. If a
// survivor leaves meanwhile the set grows, and the earlier reports no longer count.
type roll struct {
	gone      set // no longer listened to
	announced set // gone, as we last reported it
	settled   set // gone, with an agreed last turn
	quit      set // gone, and known not to be playing on elsewhere
	accusers  set // those who have reported us as gone
	cut       set // gone because a send failed, so that later messages would follow a gap
}

// others returns the players who have not gone, without ourselves.
func (s *Session) others() set {
	return everyone(len(s.players)) &^ s.roll.gone &^ only(s.cfg.Self)
}

// Drop removes players from the match, for everyone. Call it when the link to a
// player closes, or when the game has waited long enough. Those who remain agree
// on each one's last turn, and [Turn.Left] then announces it.
//
// Drop all of a [Stall]'s players in one call: if it is our own link that has
// failed, they then stay together. Numbers that are not other current players'
// are ignored.
func (s *Session) Drop(players ...int) {
	for _, i := range players {
		if s.err == nil && i >= 0 && s.others().has(i) {
			s.exclude(i, "dropped by the game")
		}
	}
	s.agree()
}

// Leave ends our part in the match, and tells the others that we are not merely
// cut off from them. Close the links afterwards.
func (s *Session) Leave() {
	s.broadcast(s.begin(kindClosed))
	if s.err == nil {
		s.err = ErrLeft
	}
}

// exclude stops listening to a player. The next agree tells the others.
func (s *Session) exclude(player int, cause any) {
	if !s.roll.gone.has(player) {
		s.roll.gone |= only(player)
		s.timer.restartStall(s.now) // the survivors' reports are not late yet
		s.cfg.Logger.Info("lockstep: a player is leaving", "player", player, "cause", cause)
	}
}

// takeReport handles a player's set of the gone.
func (s *Session) takeReport(from int, gone set) {
	if gone.has(s.cfg.Self) {
		// The fault may be the accuser's own link, so we take nobody else off the
		// roll on its word. Nor do we answer in kind, which could outrun its report.
		s.roll.accusers |= only(from)
		return
	}
	s.players[from].reported = gone
	for i := range gone.each {
		s.exclude(i, "reported by another player")
	}
}

// unreported returns the survivors who have yet to report our set of the gone.
func (s *Session) unreported() (late set) {
	for i := range s.others().each {
		if s.players[i].reported != s.roll.gone {
			late |= only(i)
		}
	}
	return late
}

// agree takes the agreement as far as it can go.
func (s *Session) agree() {
	r := &s.roll
	if s.err == nil && 2*(r.accusers&s.others()).count() > s.others().count() {
		s.err = ErrDropped
	}
	for s.err == nil && r.announced != r.gone { // a send that fails adds to gone
		s.announce(r.gone)
	}
	if s.err != nil || r.settled == r.gone || s.unreported() != 0 {
		return
	}
	if s.err = s.checkQuorum(); s.err != nil {
		return
	}
	for i := range (r.gone &^ r.settled).each {
		if first := s.players[i].have; first < s.next {
			s.wrong = min(s.wrong, first) // it ran without Turn.Left
		}
		s.cfg.Logger.Info("lockstep: a player has left", "player", i, "last_turn", s.players[i].have-1)
	}
	r.settled = r.gone
}

// checkQuorum keeps the smaller part of a split match from playing on to a result
// of its own. An even split passes, or no one could outlast an opponent in a duel.
func (s *Session) checkQuorum() error {
	lost := (s.roll.gone &^ s.roll.settled &^ s.roll.quit).count()
	survivors := s.others().count() + 1
	if lost > survivors {
		return fmt.Errorf("%w: we have lost touch with %d of %d, who may be playing on", ErrDropped, lost, lost+survivors)
	}
	return nil
}

func (s *Session) announce(gone set) {
	for i := range gone.each {
		p := &s.players[i]
		for turn := max(p.passedOn, s.confirmed-s.window); turn < p.have; turn++ {
			msg := binary.AppendUvarint(append(s.begin(kindPassed), byte(i)), uint64(turn))
			s.broadcast(append(msg, *p.turns.at(turn)...))
		}
		p.passedOn = p.have
	}
	// Those who have just gone are told too, in case they can still hear.
	to := s.others() | gone&^s.roll.announced
	s.roll.announced = gone
	s.send(to, binary.AppendUvarint(s.begin(kindReport), uint64(gone)))
}
