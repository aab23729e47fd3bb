package server

import (
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/referee"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/scene"
)

const signalBadInput = "bad input"

// checkInputs tells the referee what the scene has had to refuse since the last tick.
func (b *battle) checkInputs(f *fighter) {
	stats := f.seat.Stats()
	if stats.Malformed > f.stats.Malformed {
		b.report(f.seat, signalBadInput)
	}
	if stats.Inputs.Excess > f.stats.Inputs.Excess {
		b.report(f.seat, referee.SignalInputRate)
	}
	f.stats = stats
}

func (b *battle) drive(seat *scene.Seat, v *proto.Vehicle, in proto.Input) {
	if rules.Drive(v, in) {
		b.fire(playerOf(seat).fighter, in.Aim)
	}
}

// fire judges a shot against what its shooter saw.
func (b *battle) fire(f *fighter, aim float32) {
	seen := f.seat.Rewound()
	if seen.Verdict == rewind.Impossible {
		b.report(f.seat, referee.SignalRewind)
	}
	reach, outcome := rules.Reach(f.Vehicle, aim), proto.Miss
	ray := rewind.Ray{Origin: f.WirePosition(), Direction: rules.Lift(rules.Along(rules.Point{}, aim, 1)), Range: reach}
	passes := func(id scene.ID) bool { return !rules.Affects(f.Vehicle, scene.Get[proto.Vehicle](b, id)) }
	if hit, ok := seen.CastThrough(ray, passes); ok {
		reach, outcome = hit.Distance, b.strike(f, playerOf(b.Owner(hit.ID)).fighter)
	}
	b.shots = append(b.shots, proto.Shot{From: f.Position, To: rules.Along(f.Position, aim, reach), Outcome: outcome})
	b.sound(&b.shots[len(b.shots)-1], f)
}

func (b *battle) strike(shooter, target *fighter) proto.Outcome {
	spec := &rules.Specs[shooter.Class]
	if target.Team == shooter.Team {
		repair := min(spec.Repair, rules.Specs[target.Class].Health-target.Health)
		target.Health += repair
		shooter.score.Repairs += uint32(repair)
		return proto.Repair
	}
	damage := min(spec.Damage, target.Health)
	target.Health -= damage
	shooter.score.Damage += uint32(damage)
	if target.Health == 0 {
		shooter.score.Kills++
		target.score.Deaths++
		b.board.Kills[shooter.Team]++
		target.respawn = b.Tick() + rules.RespawnTicks
	}
	return proto.Hit
}

// sound tells those who hear a shot or its landing. EmitWithin would tell the whole
// team of the shooter, and not the victim of distant artillery.
func (b *battle) sound(shot *proto.Shot, shooter *fighter) {
	for _, f := range b.fighters {
		if f.seat.Hears(rules.Lift(shot.From), rules.Earshot) || f.seat.Hears(rules.Lift(shot.To), rules.Earshot/4) {
			shot.Yours = f == shooter
			send(f.seat, shot)
		}
	}
}
