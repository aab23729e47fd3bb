package replay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gamewire/gamewire/internal/recording"
)

const (
	battleVehicles = 32
	maxBattleTicks = 100_000
	battleColumns  = "tick id x y z qx qy qz qw vx vy vz turret health ammo team"

	arenaRadius = 300.0 // metres
	gunRange    = 250.0
	reloadTime  = 2.5 // seconds
	respawnTime = 2.0
)

// BattlePrecision is what a game might choose for [Battle]: centimetres, and
// rotations to a quarter of a degree.
func BattlePrecision() Precision {
	p := Precision{RotationBits: 10}
	for name := range strings.FieldsSeq("x y z vx vy vz turret") {
		p.Steps = append(p.Steps, Step{name, 0.01})
	}
	return p
}

// Battle generates a recording in which two teams of vehicles drive over hills,
// shoot, are destroyed and return. It is the same every time.
func Battle(ticks int, hz float64) (*recording.Recording, error) {
	if ticks > maxBattleTicks {
		return nil, fmt.Errorf("the built-in battle has at most %d ticks; ask for fewer, or give a FILE", maxBattleTicks)
	}
	random := rand.New(rand.NewPCG(1, 2))
	fleet := make([]vehicle, battleVehicles)
	for id := range fleet {
		fleet[id].spawn(id%2, random)
	}
	names := strings.Fields(battleColumns)
	values := make([][]float64, len(names))
	for tick := range ticks {
		for id := range fleet {
			v := &fleet[id]
			if v.health > 0 {
				for i, value := range append([]float64{float64(tick), float64(id)}, v.state()...) {
					values[i] = append(values[i], float64(float32(value)))
				}
			}
			v.step(1/hz, fleet, random)
		}
	}
	var columns []*recording.Column
	for i, name := range names {
		columns = append(columns, recording.NewColumn(name, values[i]))
	}
	return recording.New("the built-in battle", columns[0], columns[1], columns[2:]...)
}

type vehicle struct {
	x, y, speed, topSpeed float64
	heading, turn, turret float64 // radians, and turn a second
	wait                  float64 // seconds until it can fire, or until it returns
	health, ammo, team    int
}

func (v *vehicle) spawn(team int, random *rand.Rand) {
	side := float64(2*team - 1)
	*v = vehicle{
		x: side * (60 + 100*random.Float64()), y: 300*random.Float64() - 150,
		topSpeed: 8 + 10*random.Float64(),
		heading:  math.Pi * float64(team), turret: math.Pi * float64(team),
		wait:   reloadTime * random.Float64(),
		health: 100, ammo: 40, team: team,
	}
}

func (v *vehicle) step(dt float64, fleet []vehicle, random *rand.Rand) {
	v.wait -= dt
	if v.health <= 0 {
		if v.wait <= 0 {
			v.spawn(v.team, random)
		}
		return
	}
	if math.Hypot(v.x, v.y) > arenaRadius {
		v.turn = math.Remainder(math.Atan2(-v.y, -v.x)-v.heading, 2*math.Pi) / 4
	} else if random.Float64() < dt/2 {
		v.turn = random.Float64() - 0.5
	}
	v.heading += v.turn * dt
	v.speed = min(v.speed+5*dt, v.topSpeed)
	v.x += v.speed * math.Cos(v.heading) * dt
	v.y += v.speed * math.Sin(v.heading) * dt

	target := v.nearestEnemy(fleet)
	if target == nil {
		return
	}
	v.turret = math.Atan2(target.y-v.y, target.x-v.x)
	if v.wait <= 0 && v.ammo > 0 {
		v.wait, v.ammo = reloadTime, v.ammo-1
		if target.health -= random.IntN(30); target.health <= 0 {
			target.wait = respawnTime
		}
	}
}

func (v *vehicle) nearestEnemy(fleet []vehicle) (nearest *vehicle) {
	least := gunRange
	for i := range fleet {
		other := &fleet[i]
		if d := math.Hypot(other.x-v.x, other.y-v.y); other.team != v.team && other.health > 0 && d < least {
			nearest, least = other, d
		}
	}
	return nearest
}

// state returns the columns after tick and id.
func (v *vehicle) state() []float64 {
	height := func(x, y float64) float64 { return 4*math.Sin(x/40) + 3*math.Cos(y/55) }
	sin, cos := math.Sincos(v.heading)
	z := height(v.x, v.y)
	slope := height(v.x+cos, v.y+sin) - z

	// Yaw about z, then pitch about the vehicle's own y.
	sinYaw, cosYaw := math.Sincos(v.heading / 2)
	sinPitch, cosPitch := math.Sincos(-math.Atan(slope) / 2)
	return []float64{
		v.x, v.y, z,
		-sinYaw * sinPitch, cosYaw * sinPitch, sinYaw * cosPitch, cosYaw * cosPitch,
		v.speed * cos, v.speed * sin, v.speed * slope,
		v.turret, float64(v.health), float64(v.ammo), float64(v.team),
	}
}
