package server

import (
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/replicate"
)

// record keeps this tick, for replication and for shots that will be judged
// against it. The world counts its commits, so its ticks are the room's.
func (b *battle) record() {
	check(b.history.Begin(b.gameTime(), b.tick))
	for _, f := range b.fighters {
		check(b.world.Set(f.id, &f.vehicle))
		if f.respawn == b.tick {
			check(b.history.Teleport(f.id, rules.Body(&f.vehicle)))
		} else {
			check(b.history.Set(f.id, rules.Body(&f.vehicle)))
		}
	}
	b.world.Commit()
}

// A receipt can follow a player into the next battle, so a tag's top byte is the tour.
const tourShift = 56

func (b *battle) sendStates() {
	for _, f := range b.fighters {
		view := replicate.View{IDs: b.sight.known[f.vehicle.Team], Owned: f.owned}
		f.sender.SetMaxMessage(f.conn.FragmentSize() - 1) // less the tour
		for _, m := range must(f.sender.Encode(view, f.conn.Budget())) {
			b.packet = append(append(b.packet[:0], f.tour), m.Data...)
			sent(f.conn.SendTracked(proto.TickChannel, b.packet, uint64(f.tour)<<tourShift|m.Tag))
		}
	}
}

func (f *fighter) delivered(tag uint64) {
	if uint8(tag>>tourShift) == f.tour {
		f.sender.Ack(tag & (1<<tourShift - 1))
	}
}
