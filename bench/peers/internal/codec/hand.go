package codec

import (
	"encoding/binary"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

// This is Entity's codec written by hand, as a yardstick for generated code. It folds
// the ranges into constants, joins fields into words, and checks bounds once.

const (
	rotationZero   = 511 // the code of 0, and the steps from there to 1/√2
	rotationSquare = 2 * rotationZero * rotationZero
)

var (
	rotationScale = math.Sqrt(rotationSquare)
	rotationStep  = 1 / rotationScale
	sentParts     = [4][3]uint8{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}} // by the largest
)

// tenths returns the code of x in a range that is centred on zero, and has steps of 0.1.
func tenths(x float32, lo float64, last int64) uint64 {
	if math.IsNaN(float64(x)) {
		return uint64(last / 2)
	}
	steps := float64((float64(x)-lo)*10) + 0.5
	if steps > float64(last) {
		return uint64(last)
	}
	return uint64(max(int64(steps), 0))
}

// encodeByHand returns false for an error, and for a rotation that has no length or is near a tie.
func encodeByHand(out *[EntityMaxBytes]byte, m *Entity) bool {
	q := [4]float64{float64(m.Rotation[0]), float64(m.Rotation[1]), float64(m.Rotation[2]), float64(m.Rotation[3])}
	square := float64(q[0]*q[0]) + float64(q[1]*q[1]) + float64(q[2]*q[2]) + float64(q[3]*q[3])
	key := func(i uint64) uint64 { return uint64(math.Float32bits(m.Rotation[i])&^(1<<31))<<2 | (3 - i) }
	largest := 3 - max(key(0), key(1), key(2), key(3))&3
	scale := math.Copysign(rotationScale/math.Sqrt(square), q[largest&3])
	sent := &sentParts[largest&3]
	part := func(i uint8) uint64 { return uint64(int64(float64(q[i&3]*scale) + (rotationZero + 0.5))) }
	a, b, c := part(sent[0]), part(sent[1]), part(sent[2])
	da, db, dc := int64(a)-rotationZero, int64(b)-rotationZero, int64(c)-rotationZero
	bar := max(da, -da, db, -db, dc, -dc) + 2
	usual := square > 0 && square <= math.MaxFloat64 && rotationSquare-da*da-db*db-dc*dc >= bar*bar
	if !usual || m.ID > 4095 || m.Health > 100 || m.Flags > 127 {
		return false
	}
	rotation := largest | a<<2 | b<<12 | c<<22
	low := uint64(m.ID) |
		tenths(m.Position[0], -2000, 40000)<<12 |
		tenths(m.Position[1], -2000, 40000)<<28 |
		tenths(m.Position[2], -2000, 40000)<<44 |
		rotation<<60
	high := rotation>>4 |
		tenths(m.Velocity[0], -50, 1000)<<28 |
		tenths(m.Velocity[1], -50, 1000)<<38 |
		tenths(m.Velocity[2], -50, 1000)<<48 |
		uint64(m.Health)<<58
	binary.LittleEndian.PutUint64(out[:], low)
	binary.LittleEndian.PutUint64(out[8:], high)
	out[16] = m.Health>>6 | m.Flags<<1
	return true
}

// decodeByHand returns false for an error, and for a rotation whose parts exceed unit length.
func decodeByHand(in []byte, m *Entity) bool {
	if len(in) < EntityMaxBytes {
		return false
	}
	low, high := binary.LittleEndian.Uint64(in), binary.LittleEndian.Uint64(in[8:])
	x, y, z := int64(low>>12&0xffff), int64(low>>28&0xffff), int64(low>>44&0xffff)
	vx, vy, vz := int64(high>>28&1023), int64(high>>38&1023), int64(high>>48&1023)
	rotation := low>>60 | high<<4
	health := uint8(high>>58) | in[16]&1<<6
	a := int64(rotation>>2&1023) - rotationZero
	b := int64(rotation>>12&1023) - rotationZero
	c := int64(rotation>>22&1023) - rotationZero
	omitted := rotationSquare - a*a - b*b - c*c
	if max(x, y, z) > 40000 || max(vx, vy, vz) > 1000 || health > 100 || max(a, b, c) > rotationZero || omitted < 0 {
		return false
	}
	level := func(k int64) float32 { return float32(float64(k) / 10) }
	m.ID = uint16(low & 4095)
	m.Health = health
	m.Flags = in[16] >> 1
	m.Position[0], m.Position[1], m.Position[2] = level(x-20000), level(y-20000), level(z-20000)
	m.Velocity[0], m.Velocity[1], m.Velocity[2] = level(vx-500), level(vy-500), level(vz-500)
	sent := &sentParts[rotation&3]
	m.Rotation[sent[0]&3] = float32(float64(a) * rotationStep)
	m.Rotation[sent[1]&3] = float32(float64(b) * rotationStep)
	m.Rotation[sent[2]&3] = float32(float64(c) * rotationStep)
	m.Rotation[rotation&3] = float32(math.Sqrt(float64(omitted)) * rotationStep)
	return true
}

// handEntities runs that codec, and leaves what it declines to generated code.
type handEntities struct {
	entityBatch
	out [Entities][EntityMaxBytes]byte
}

func (c *handEntities) Encode() (int, error) {
	for i := range c.entities {
		if c.messages[i] = c.out[i][:]; encodeByHand(&c.out[i], &c.entities[i]) {
			continue
		}
		var w bitstream.Writer
		w.Reset(c.messages[i])
		c.entities[i].Encode(&w)
		if c.messages[i] = w.Bytes(); w.Err() != nil {
			return 0, w.Err()
		}
	}
	return c.size(), nil
}

func (c *handEntities) Decode() error {
	for i := range c.decoded {
		if decodeByHand(c.messages[i], &c.decoded[i]) {
			continue
		}
		var r bitstream.Reader
		r.Reset(c.messages[i])
		if c.decoded[i].Decode(&r); r.Err() != nil {
			return r.Err()
		}
	}
	return nil
}

func (c *handEntities) Verify() bool { return c.sameOnceQuantized() }
