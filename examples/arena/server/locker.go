package server

import (
	"slices"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
)

// serveLockers lets a scene's players see their gear and quests, and choose gear.
func serveLockers(s *scene.Scene) {
	scene.Handle(s, func(seat *scene.Seat, _ *proto.OpenLocker) {
		p := playerOf(seat)
		if p.shownLocker != nil {
			return
		}
		id := scene.Spawn(s, proto.Locker{})
		seat.Own(id) // so it alone gets the private fields, and the entity leaves with it
		p.shownLocker = scene.Get[proto.Locker](s, id)
		p.changeLocker(func(*proto.Locker) bool { return true })
	})
	s.OnLeave(func(seat *scene.Seat) { playerOf(seat).shownLocker = nil })
	scene.Answer(s, equip)
}

// changeLocker calls change on the account's locker, and returns what it does. The
// entity is a copy, since a scene reads that with no lock.
func (p *player) changeLocker(change func(*proto.Locker) bool) bool {
	p.account.mu.Lock()
	defer p.account.mu.Unlock()
	result := change(&p.account.locker)
	if p.shownLocker != nil {
		p.shownLocker.CopyFrom(&p.account.locker)
	}
	return result
}

func equip(seat *scene.Seat, m *proto.Equip, reply message.Reply[proto.Done]) {
	owned := playerOf(seat).changeLocker(func(l *proto.Locker) bool {
		if slices.Contains(l.Owned, m.Gear) {
			l.Next = m.Gear
		}
		return l.Next == m.Gear
	})
	if !owned {
		refuse(reply, rules.Gear[m.Gear].Name+" is a quest's reward, and is not yours yet.")
		return
	}
	grant(reply)
}

// advance counts something that a player has done towards a quest.
func advance(seat *scene.Seat, quest proto.Quest, amount uint8) {
	if playerOf(seat).changeLocker(func(l *proto.Locker) bool { return rules.Advance(l, quest, amount) }) {
		send(seat, &proto.Rewarded{Quest: quest})
	}
}
