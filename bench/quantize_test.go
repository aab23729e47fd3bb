package bench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
)

type quantizer[T any] interface {
	Write(*bitstream.Writer, T)
	Read(*bitstream.Reader) T
}

func BenchmarkQuantize(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	scalar := func() float64 { return 500 * rng.NormFloat64() }
	part := func() float32 { return float32(scalar()) }
	vector := func() [3]float32 { return [3]float32{part(), part(), part()} }
	quaternion := func() [4]float32 { return [4]float32{part(), part(), part(), part()} }
	axis, speed := quantize.MustFloat(-2000, 2000, 0.1), quantize.MustFloat(-50, 50, 0.1)
	position, rotation := quantize.MustVec3(axis, axis, axis), quantize.MustRotation(10)

	b.Run("float", benchQuantizer(axis, scalar))
	b.Run("angle", benchQuantizer(quantize.MustAngle(360, 10), func() float64 { return 360 * rng.Float64() }))
	b.Run("vec3", benchQuantizer(position, vector))
	b.Run("unitvec", benchQuantizer(quantize.MustUnitVec(10), vector))
	b.Run("rotation", benchQuantizer(rotation, quaternion))
	b.Run("grid", benchQuantizer(quantize.MustTorus(801, 801), func() [2]int { return [2]int{rng.IntN(801), rng.IntN(801)} }))
	b.Run("entity", benchQuantizer(&bodyCodec{position, quantize.MustVec3(speed, speed, speed), rotation}, func() body {
		return body{
			id: rng.Uint64N(1 << 12), position: vector(), rotation: quaternion(),
			velocity: [3]float32{part() / 40, part() / 40, part() / 40},
			health:   rng.Int64N(101), flags: rng.Uint64N(1 << 7),
		}
	}))
}

func benchQuantizer[T any](codec quantizer[T], draw func() T) func(*testing.B) {
	return func(b *testing.B) {
		values := make([]T, 256)
		var w bitstream.Writer
		for i := range values {
			values[i] = draw()
			codec.Write(&w, values[i])
		}
		data := w.Bytes()

		b.Run("write", func(b *testing.B) {
			buf := make([]byte, len(data))
			for b.Loop() {
				w.Reset(buf)
				for _, v := range values {
					codec.Write(&w, v)
				}
			}
			reportBatch(b, len(values), "value", len(data))
			b.ReportMetric(float64(w.Len()/len(values)), "bits/value")
			require.Equal(b, data, w.Bytes())
		})
		b.Run("read", func(b *testing.B) {
			var r bitstream.Reader
			decoded := make([]T, len(values))
			for b.Loop() {
				r.Reset(data)
				for i := range decoded {
					decoded[i] = codec.Read(&r)
				}
			}
			reportBatch(b, len(values), "value", len(data))
			require.NoError(b, r.Err())
		})
	}
}

// A body is a typical entity, which its codec sends in 17 bytes.
type body struct {
	id, flags          uint64
	position, velocity [3]float32
	rotation           [4]float32
	health             int64
}

type bodyCodec struct {
	position, velocity *quantize.Vec3
	rotation           *quantize.Rotation
}

func (c *bodyCodec) Write(w *bitstream.Writer, e body) {
	w.WriteBits(e.id, 12)
	c.position.Write(w, e.position)
	c.rotation.Write(w, e.rotation)
	c.velocity.Write(w, e.velocity)
	w.WriteRange(e.health, 0, 100)
	w.WriteBits(e.flags, 7)
}

func (c *bodyCodec) Read(r *bitstream.Reader) body {
	return body{
		id:       r.ReadBits(12),
		position: c.position.Read(r),
		rotation: c.rotation.Read(r),
		velocity: c.velocity.Read(r),
		health:   r.ReadRange(0, 100),
		flags:    r.ReadBits(7),
	}
}
