package server

import (
	"slices"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/scene"
)

// A battle is two teams on the field, until its time is up.
type battle struct {
	*Server
	*scene.Scene

	figures      *proto.Tuning // the entity
	lastCallTick uint64
	endTick      uint64
	arrivals     int
	fighters     []*fighter // in the order that they came
	board        proto.Scoreboard
	cameras      [2]*scene.Camera // by team
	shots        []proto.Shot     // of this tick
}

// A fighter is a player in a battle. While it is away its vehicle stands still.
type fighter struct {
	*proto.Vehicle
	id     scene.ID
	seat   *scene.Seat
	joined uint64           // the tick
	death  *proto.Destroyed // the latest
	score  proto.Score
	stats  scene.SeatStats // as the referee last heard
}

// side numbers a team for package interest, where zero is no team.
func side(team uint8) int { return int(team) + 1 }

func (s *Server) setUpBattle(field *scene.Scene) {
	b := &battle{Server: s, Scene: field, figures: s.spawnTuning(field)}
	b.endTick = uint64(s.cfg.Battle / rules.Period)
	b.lastCallTick = b.endTick - uint64(rules.LastCall(s.cfg.Battle)/rules.Period)
	for team := range uint8(2) {
		b.cameras[team] = b.NewCamera(interest.Any(interest.Teammates(), interest.Spotted()))
		b.cameras[team].Team = side(team)
	}
	scene.Describe(field, func(v *proto.Vehicle) scene.Traits {
		return scene.Traits{Radius: float32(rules.Classes[v.Class].Radius), Team: side(v.Team)}
	})
	b.OnJoin(b.join)
	b.OnBack(b.brief)
	b.OnLeave(b.leave)
	b.OnTick(b.tick)
	scene.OnInput(field, b.drive)
	scene.Handle(field, func(*scene.Seat, *proto.Enlist) {}) // a second click
	scene.Handle(field, func(seat *scene.Seat, _ *proto.Retreat) {
		if _, err := b.garages.Add(seat.Conn()); err != nil {
			seat.Kick("the garage is closed")
		}
	})
}

func (b *battle) join(seat *scene.Seat) {
	p, team, name := playerOf(seat), b.smallerTeam(), seat.User()
	id := scene.Spawn(b, proto.Vehicle{})
	p.fighter = &fighter{
		Vehicle: scene.Get[proto.Vehicle](b, id), id: id, seat: seat, joined: b.Tick(),
		score: proto.Score{Vehicle: uint32(id), Name: name, Team: team, Class: p.class, Rating: p.account.standing().Rating},
	}
	b.arrivals++
	*p.fighter.Vehicle = rules.Spawn(b.figures, p.class, p.account.nextGear(), team, b.arrivals/2)
	b.fighters = append(b.fighters, p.fighter)
	seat.Control(id)
	seat.SetCamera(b.cameras[team])
	b.brief(seat)
}

// brief tells a player what no entity does. One that returns may have a new page, which knows nothing.
func (b *battle) brief(seat *scene.Seat) {
	send(seat, b.scoreboard())
	if f := playerOf(seat).fighter; f.Health == 0 {
		send(seat, f.death)
	}
}

func (b *battle) smallerTeam() uint8 {
	var sizes [2]int
	for _, f := range b.fighters {
		sizes[f.Team]++
	}
	if sizes[1] < sizes[0] {
		return 1
	}
	return 0
}

func (b *battle) leave(seat *scene.Seat) {
	f := playerOf(seat).fighter
	playerOf(seat).fighter = nil
	if !b.board.Over {
		b.settle(f, proto.Left, -rules.LeavingCost)
	}
	b.fighters = slices.DeleteFunc(b.fighters, func(other *fighter) bool { return other == f })
}

// tick follows the players' inputs.
func (b *battle) tick(t scene.Tick) {
	if t.Number == b.lastCallTick {
		b.battles.withdraw(b.Room())
	}
	if b.refresh(b.figures) {
		for _, f := range b.fighters {
			f.Health = min(f.Health, b.figures.Classes[f.Class].Health)
		}
	}
	for _, f := range b.fighters {
		if f.Health == 0 && t.Number >= uint64(f.death.RespawnTick) {
			fresh := rules.Spawn(b.figures, f.Class, playerOf(f.seat).account.nextGear(), f.Team, int(t.Number+f.id))
			fresh.Shots = f.Shots
			*f.Vehicle = fresh
			b.Teleport(f.id)
		}
		b.checkInputs(f)
	}
	b.spot()
	b.showWatchers()
	b.keepScore()
	b.shots = b.shots[:0]
}

// lookEvery is the number of ticks between two looks by one vehicle.
const lookEvery = 4

// spot shows each team's camera the enemies that any of its vehicles has in sight.
func (b *battle) spot() {
	until := b.Now().Add(rules.SpotLinger)
	for _, f := range b.fighters {
		if f.Health == 0 || (b.Tick()+f.id)%lookEvery != 0 {
			continue
		}
		sight := rules.Sight(b.figures, f.Vehicle)
		for _, other := range b.fighters {
			if other.Team == f.Team || !rules.Sees(f.Position, other.Position, sight) {
				continue
			}
			b.Places().Spot(side(f.Team), until, other.id)
			if !b.cameras[f.Team].Sees(other.id) {
				f.score.Spots++
				advance(f.seat, proto.SpotEnemies, 1)
			}
		}
	}
}
