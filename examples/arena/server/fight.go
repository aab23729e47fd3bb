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
	if rules.Drive(b.figures, v, in) {
		b.fire(playerOf(seat).fighter, in)
	}
}

// fire judges a shot against what its shooter saw.
func (b *battle) fire(f *fighter, in proto.Input) {
	seen := f.seat.Rewound()
	if seen.Verdict == rewind.Impossible {
		b.report(f.seat, referee.SignalRewind)
	}
	reach, outcome := rules.Reach(b.figures, f.Vehicle, in.Aim), proto.Miss
	ray := rewind.Ray{Origin: f.WirePosition(), Direction: rules.Lift(rules.Along(rules.Point{}, in.Aim, 1)), Range: reach}
	passes := func(id scene.ID) bool { return !rules.Affects(b.figures, f.Vehicle, scene.Get[proto.Vehicle](b, id)) }
	if hit, ok := seen.CastThrough(ray, passes); ok {
		reach, outcome = hit.Distance, b.strike(f, playerOf(b.Owner(hit.ID)).fighter)
	}
	b.shots = append(b.shots, proto.Shot{
		From: f.Position, To: rules.Along(f.Position, in.Aim, reach), Outcome: outcome, OnTarget: in.OnTarget, Rewind: in.Rewind,
	})
	b.sound(&b.shots[len(b.shots)-1], f)
}

func (b *battle) strike(shooter, target *fighter) proto.Outcome {
	if target.Team == shooter.Team {
		repair := rules.Repair(b.figures, shooter.Vehicle, target.Vehicle)
		target.Health += repair
		shooter.score.Repairs += uint32(repair)
		return proto.Repair
	}
	damage := rules.Damage(b.figures, shooter.Vehicle, target.Vehicle)
	target.Health -= damage
	shooter.score.Damage += uint32(damage)
	advance(shooter.seat, proto.DealDamage, damage)
	if target.Health == 0 {
		b.destroy(shooter, target)
	}
	return proto.Hit
}

func (b *battle) destroy(killer, victim *fighter) {
	killer.score.Kills++
	victim.score.Deaths++
	b.board.Kills[killer.Team]++
	victim.death = &proto.Destroyed{
		Victim: victim.score.Name, Killer: killer.score.Name, KillerClass: killer.Class,
		RespawnTick: uint32(b.Tick()) + rules.RespawnTicks,
	}
	send(victim.seat, victim.death)
	send(killer.seat, victim.death)
	advance(killer.seat, proto.DestroyEnemies, 1)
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
