package codec

import (
	"math"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gamewire/gamewire/bitstream"
)

// Entities is the number in a batch. Each is a message of its own.
const Entities = 256

type entityBatch struct {
	entities, decoded [Entities]Entity
	messages          [Entities][]byte
}

func newEntityBatch() (b entityBatch) {
	rng := rand.New(rand.NewPCG(1, 2))
	within := func(limit float32) float32 { return limit * (2*rng.Float32() - 1) }
	for i := range b.entities {
		sin, cos := math.Sincos(float64(within(math.Pi / 2)))
		b.entities[i] = Entity{
			ID: uint16(rng.IntN(1 << 12)), Health: uint8(rng.IntN(101)), Flags: uint8(rng.IntN(1 << 7)),
			Position: [3]float32{within(2000), within(2000), within(2000)},
			Rotation: [4]float32{float32(sin * 2 / 7), float32(sin * 3 / 7), float32(sin * 6 / 7), float32(cos)},
			Velocity: [3]float32{within(50), within(50), within(50)},
		}
	}
	return b
}

func (b *entityBatch) size() (bytes int) {
	for _, m := range b.messages[:] {
		bytes += len(m)
	}
	return bytes
}

func (b *entityBatch) sameOnceQuantized() bool {
	return slices.EqualFunc(b.entities[:], b.decoded[:], func(x, y Entity) bool { return x.Equal(&y) })
}

// EntityCodecs returns the contenders on entities, by name.
// Gamewire and the hand-written codec quantize, and the others keep every bit of each float.
func EntityCodecs() map[string]Codec {
	return map[string]Codec{
		"gamewire":     &gamewireEntities{newEntityBatch()},
		"hand-written": &handEntities{entityBatch: newEntityBatch()},
		"protobuf":     newProtoEntities(),
		"msgp":         &msgpEntities{newEntityBatch()},
	}
}

// gamewireEntities runs what gamewire gen wrote for Entity.
type gamewireEntities struct{ entityBatch }

func (c *gamewireEntities) Encode() (int, error) {
	var w bitstream.Writer
	for i := range c.entities {
		w.Reset(c.messages[i])
		c.entities[i].Encode(&w)
		if c.messages[i] = w.Bytes(); w.Err() != nil {
			return 0, w.Err()
		}
	}
	return c.size(), nil
}

func (c *gamewireEntities) Decode() error {
	var r bitstream.Reader
	for i := range c.decoded {
		r.Reset(c.messages[i])
		c.decoded[i].Decode(&r)
		if r.Err() != nil {
			return r.Err()
		}
	}
	return nil
}

func (c *gamewireEntities) Verify() bool { return c.sameOnceQuantized() }

type msgpEntities struct{ entityBatch }

func (c *msgpEntities) Encode() (_ int, err error) {
	for i := range c.entities {
		if c.messages[i], err = c.entities[i].MarshalMsg(c.messages[i][:0]); err != nil {
			return 0, err
		}
	}
	return c.size(), nil
}

func (c *msgpEntities) Decode() error {
	for i := range c.decoded {
		if _, err := c.decoded[i].UnmarshalMsg(c.messages[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *msgpEntities) Verify() bool { return c.entities == c.decoded }

// protoEntities is not charged for copying to and from its own structs.
type protoEntities struct {
	entityBatch
	in, out []*ProtoEntity
}

func newProtoEntities() *protoEntities {
	c := &protoEntities{entityBatch: newEntityBatch()}
	for _, e := range c.entities {
		p, q, v := e.Position, e.Rotation, e.Velocity
		c.out = append(c.out, new(ProtoEntity))
		c.in = append(c.in, &ProtoEntity{
			Id: uint32(e.ID), Health: uint32(e.Health), Flags: uint32(e.Flags),
			Px: p[0], Py: p[1], Pz: p[2], Qx: q[0], Qy: q[1], Qz: q[2], Qw: q[3], Vx: v[0], Vy: v[1], Vz: v[2],
		})
	}
	return c
}

func (c *protoEntities) Encode() (_ int, err error) {
	for i, e := range c.in {
		if c.messages[i], err = (proto.MarshalOptions{}).MarshalAppend(c.messages[i][:0], e); err != nil {
			return 0, err
		}
	}
	return c.size(), nil
}

func (c *protoEntities) Decode() error {
	for i, e := range c.out {
		if err := proto.Unmarshal(c.messages[i], e); err != nil {
			return err
		}
	}
	return nil
}

func (c *protoEntities) Verify() bool {
	return slices.EqualFunc(c.in, c.out, func(a, b *ProtoEntity) bool { return proto.Equal(a, b) })
}
