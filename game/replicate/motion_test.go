package replicate_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/quantize"
)

// A motion is some fields, and their codes for an entity at a time in ticks.
type motion struct {
	fields []replicate.Field
	codes  func(id int, time float64) []uint64
}

const middle = 1 << 23

func signed(names ...string) (fields []replicate.Field) {
	for _, name := range names {
		fields = append(fields, replicate.Field{Name: name, Bits: 24, Default: middle})
	}
	return fields
}

func signedCodes(values ...float64) (codes []uint64) {
	for _, v := range values {
		codes = append(codes, uint64(middle+math.Round(v)))
	}
	return codes
}

// tumbling turns each entity by 0.3 to 0.6 radians a tick, about an axis of its own.
var tumbling = motion{
	fields: append([]replicate.Field{{Name: "largest", Bits: 2}, {Name: "a", Bits: 16}, {Name: "b", Bits: 16}, {Name: "c", Bits: 16}}, signed("wx", "wy", "wz")...),
	codes: func(id int, time float64) []uint64 {
		speed := 0.3 + 0.04*float64(id)
		x, y, z := 0.6*math.Cos(float64(id)), 0.6*math.Sin(float64(id)), 0.8
		sin, cos := math.Sincos(speed * time / 2)
		// That turn, after a quarter turn about x.
		code := quantize.MustRotation(16).Encode([4]float32{float32(x*sin + cos), float32((y + z) * sin), float32((z - y) * sin), float32(cos - x*sin)})
		rotation := []uint64{uint64(code.Largest), uint64(code.Parts[0]), uint64(code.Parts[1]), uint64(code.Parts[2])}
		return append(rotation, signedCodes(1e5*speed*x, 1e5*speed*y, 1e5*speed*z)...)
	},
}

// circling goes round a compass of 36,000 steps once in four to six ticks.
var circling = motion{
	fields: []replicate.Field{{Name: "heading", Bits: 16, Levels: 36_000}},
	codes:  func(id int, time float64) []uint64 { return []uint64{uint64(time*float64(6001+377*id)) % 36_000} },
}

// swinging is a float that passes zero, and its velocity.
var swinging = motion{
	fields: []replicate.Field{{Name: "x", Bits: 32, Float: true}, {Name: "vx", Bits: 32, Float: true}},
	codes: func(id int, time float64) []uint64 {
		const speed = 0.9
		sin, cos := math.Sincos(speed*time + float64(id))
		return []uint64{float(float32(100 * sin)), float(float32(100 * cos))}
	},
}

// shuttling goes to and fro along a diagonal, at up to 4,000 steps a tick on each axis.
var shuttling = motion{
	fields: signed("x", "y", "z", "vx", "vy", "vz"),
	codes: func(id int, time float64) []uint64 {
		along := func(axis int) float64 { return float64(4000 * (id>>axis&1*2 - 1)) }
		const speed = 0.3
		sin, cos := math.Sincos(speed*time + float64(id))
		x, y, z := along(0), along(1), along(2)
		return signedCodes(x*sin/speed, y*sin/speed, z*sin/speed, x*cos, y*cos, z*cos)
	},
}

// play moves 8 entities, with ticks that are up to jitter longer or shorter than usual.
func (m motion) play(p *pair, ticks int, jitter float64, each func(message replicate.Message)) {
	random, time := rand.New(rand.NewPCG(1, 1)), 0.0
	for range ticks {
		time += 1 + jitter*(2*random.Float64()-1)
		for id := range 8 {
			p.set(uint64(id), m.codes(id, time)...)
		}
		message := p.next()
		p.deliver(message)
		for id := range 8 {
			require.Equal(p.t, m.codes(id, time), p.has(uint64(id)))
		}
		each(message)
	}
}

// bits returns what each field of an entity takes in a tick, once that has been learned.
func (m motion) bits(t *testing.T, jitter float64) (bits []float64) {
	p := newPair(t, replicate.Config{Fields: m.fields})
	var before []uint64
	m.play(p, 700, jitter, func(replicate.Message) {
		if p.Tick() == 600 {
			before = p.FieldBits(0)
		}
	})
	for i, after := range p.FieldBits(0) {
		bits = append(bits, float64(after-before[i])/100/8)
	}
	return bits
}

// What is predicted exactly but for rounding misses by a step or two, which is 3 bits at most.
const roundingBits = 3

func TestARotationFollowsFromItsAngularVelocity(t *testing.T) {
	for _, bits := range tumbling.bits(t, 0)[1:4] {
		assert.Less(t, bits, float64(roundingBits))
	}
}

func TestAnAngleCostsNothingMoreWhereItWraps(t *testing.T) {
	assert.Less(t, circling.bits(t, 0)[0], 1.01, "the shortest code is one bit")
}

func TestAFloatIsPredictedByItsValue(t *testing.T) {
	bits := swinging.bits(t, 0)
	// A weight has 16 bits, so a prediction leaves about 8 of a float's 24.
	assert.Less(t, bits[0], 8.0+roundingBits+1)
}

func TestOnePositionPaysForAnUnevenTick(t *testing.T) {
	bits := shuttling.bits(t, 0.2)
	assert.Greater(t, bits[0], 8.0, "a fifth of the step, either way")
	assert.Less(t, bits[1], float64(roundingBits))
	assert.Less(t, bits[2], float64(roundingBits))
}

func TestAFloatThatIsNoNumberArrivesAmongPredictedOnes(t *testing.T) {
	odd := []float32{float32(math.NaN()), float32(math.Inf(-1)), math.MaxFloat32, math.SmallestNonzeroFloat32, 7, float32(math.Copysign(0, -1))}
	m := motion{swinging.fields, func(id int, time float64) []uint64 {
		codes := swinging.codes(id, time)
		if n := int(time) + id; n%23 == 0 {
			codes[n%2] = float(odd[n/23%len(odd)])
		}
		return codes
	}}
	m.bits(t, 0)
}

// allMotions has every role, a turn and pacing.
func allMotions() (all motion) {
	parts := []motion{shuttling, tumbling, circling, swinging}
	for _, m := range parts {
		all.fields = append(all.fields, m.fields...)
	}
	all.codes = func(id int, time float64) (codes []uint64) {
		for _, m := range parts {
			codes = append(codes, m.codes(id, time)...)
		}
		return codes
	}
	return all
}

func TestTheGoldenStreamOfMotionsStillDecodesAsRecorded(t *testing.T) {
	g, m := golden{name: "motion"}, allMotions()
	cfg := replicate.Config{Fields: m.fields, History: 8, MaxEntities: 32}
	var layout strings.Builder
	layout.WriteString("config 8 32\nkind\n")
	for _, f := range m.fields {
		fmt.Fprintf(&layout, "field %s %d %d %d 0\n", f.Name, f.Bits, bit(f.Float), f.Default)
	}
	if _, err := os.Stat(g.path()); *update && errors.Is(err, os.ErrNotExist) {
		var text strings.Builder
		p := newPair(t, cfg)
		m.play(p, 110, 0.1, func(message replicate.Message) { describeDecode(&text, p.replica, message.Data, nil) })
		require.NoError(t, os.WriteFile(g.path(), []byte(layout.String()+text.String()), 0o644))
	}
	want, messages := g.read(t)
	replica := newPair(t, cfg).replica
	var got strings.Builder
	for _, message := range messages {
		describeDecode(&got, replica, message, replica.Decode(message))
	}
	require.Equal(t, want, layout.String()+got.String())
}
