package crosstest

import (
	"math"
	"math/rand/v2"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/quantize"
)

var oddNumbers = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e30, -1e30, 1e-42, 1, -1}

// A codec is what the types of package quantize have in common.
type codec[T any] interface {
	Write(*bitstream.Writer, T)
	Read(*bitstream.Reader) T
}

func codecField[T any](kind string, c codec[T], v T) field {
	return field{words(kind, spell(v)), kind,
		func(w *bitstream.Writer) { c.Write(w, v) },
		func(r *bitstream.Reader) string { return spell(c.Read(r)) }}
}

func spell(v any) string {
	switch v := v.(type) {
	case [3]float32:
		return words(v[0], v[1], v[2])
	case [4]float32:
		return words(v[0], v[1], v[2], v[3])
	}
	return word(v)
}

func (s *script) useFloat(lo, hi, step float64) *quantize.Float {
	f := quantize.MustFloat(lo, hi, step)
	s.ask(word(f.Levels()), "float", lo, hi, step)
	return f
}

// around returns fields for x and the float64 on each side of it.
func around(kind string, c codec[float64], x float64) []field {
	return []field{
		codecField(kind, c, math.Nextafter(x, math.Inf(-1))),
		codecField(kind, c, x),
		codecField(kind, c, math.Nextafter(x, math.Inf(1))),
	}
}

func halfStepsAndTheirNeighbours(s *script) {
	for _, c := range [][3]float64{{0, 10, 0.01}, {-3.7, 6.3, 0.01}, {0.123, 10, 0.01}, {1.1, 700, 0.3}, {0, 0.3, 0.1}, {5, 5, 1}} {
		f := s.useFloat(c[0], c[1], c[2])
		for k := range f.Levels() {
			s.roundTrip(around("float", f, c[0]+(float64(k)+0.5)*c[2])...)
		}
	}
}

func rangesOfEverySize(s *script) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 2000 {
		step := float64(1+rng.IntN(9)) * math.Pow10(rng.IntN(20)-10)
		lo := step * math.Round(rng.NormFloat64()*1e4) / float64(1+rng.IntN(2)*6)
		hi := lo + step*math.Round(math.Exp2(40*rng.Float64()))/float64(1+rng.IntN(2)*2)
		f := s.useFloat(lo, hi, step)
		fields := append(around("float", f, lo+(hi-lo)*rng.Float64()), codecField("float", f, hi-step/2), codecField("float", f, 0.0))
		s.readFrom(damage(rng, s.roundTrip(fields...)), fields...)
	}
}

func argumentsThatWereFloat32(s *script) {
	rng := rand.New(rand.NewPCG(6, 0))
	for range 1000 {
		unit := [...]float64{1, 10, 100, 1e4, 60, 127, 256, 4096}[rng.IntN(8)]
		first, stride := float64(rng.IntN(2e5)-1e5), float64(1+rng.IntN(3))
		args := [3]float64{first / unit, (first + float64(rng.IntN(1e4))) / unit, stride / unit}
		for i := range args {
			if rng.IntN(3) > 0 {
				args[i] = float64(float32(args[i]))
			}
		}
		lo, hi, step := min(args[0], args[1]), max(args[0], args[1]), args[2]
		f := s.useFloat(lo, hi, step)
		for _, x := range []float64{0, lo, lo + step/2, lo + (hi-lo)*rng.Float64(), hi - step/2, hi} {
			s.roundTrip(around("float", f, x)...)
		}
	}
}

// The step is 0.01 as a float32, so a hundred fall short of 1, which has code 101.
func aSchemaMeansEveryDigit(s *script) {
	s.ask("", "use", "digits.Dial")
	s.ask(word(false), "value", 1.0)
	s.ask(word([]byte{101}), "encode")
}

func everyDigit(s *schema.Schema) {
	scale := schema.Scale{Hi: 1, Step: 0.009999999776482582}
	addStruct(s, "Dial", &schema.Field{Decl: decl("Level"), Type: &schema.Type{Kind: schema.Quantized, Width: 64, Scale: scale}})
}

func numbersThatAreNoNumbers(s *script) {
	f, a := s.useFloat(-10, 10, 0.01), quantize.MustAngle(360, 9)
	u, q := quantize.MustUnitVec(8), quantize.MustRotation(10)
	s.ask(word(a.Bits()), "angle", 360.0, 9)
	s.ask(word(u.Bits()), "unit", 8)
	s.ask(word(q.Bits()), "rotation", 10)
	marker := bitsField(0b101, 3)
	for _, x := range oddNumbers {
		s.roundTrip(marker, codecField("float", f, x), marker, codecField("angle", a, x), marker)
		for _, y := range oddNumbers {
			x, y := float32(x), float32(y)
			s.roundTrip(codecField("unit", u, [3]float32{x, y, y}), codecField("unit", u, [3]float32{y, 0, x}), marker,
				codecField("rotation", q, [4]float32{x, y, y, y}), codecField("rotation", q, [4]float32{y, 0, y, x}), marker)
		}
	}
}

// A decoded zero or identity that is exact, and has its old code, stays so for any number of trips.
func zeroAndIdentityAreExact(s *script) {
	s.useFloat(-1, 1, 0.01)
	s.ask(word(32), "rotation", 10)
	identity, wire := spell([4]float32{3: 1}), []byte{100, 0xff, 0xf7, 0xdf, 0x7f} // 100; 3, and 511 thrice
	s.ask("", "write", "float", 0.0)
	s.ask("", "write", "rotation", identity)
	s.ask(word(wire), "take")
	s.ask("", "load", wire, 0)
	s.ask(word(0.0), "read", "float")
	s.ask(identity, "read", "rotation")
}

func anglesOfManyTurns(s *script) {
	rng := rand.New(rand.NewPCG(4, 0))
	for bits := 1; bits <= 32; bits++ {
		for _, turn := range []float64{360, 2 * math.Pi, 1} {
			a := quantize.MustAngle(turn, bits)
			s.ask(word(bits), "angle", turn, bits)
			for range 40 {
				half := (float64(rng.Int32()-1<<30) + 0.5) * math.Ldexp(turn, -bits)
				s.roundTrip(append(around("angle", a, half), codecField("angle", a, math.Float64frombits(rng.Uint64())))...)
			}
		}
	}
}

// anyParts fills a vector, often with parts that tie, or nearly so, or are zero.
func anyParts(rng *rand.Rand, parts []float32) {
	nudge := math.Exp2(-float64(rng.IntN(30)))
	for i := range parts {
		x := 2*rng.Float64() - 1
		parts[i] = float32([...]float64{x, x, math.Copysign(0.5+x*nudge, x), math.Copysign(0.5, x), 0}[rng.IntN(5)])
	}
}

func directionsAndRotations(s *script) {
	rng := rand.New(rand.NewPCG(5, 0))
	for bits := 2; bits <= 20; bits++ {
		u, c := quantize.MustUnitVec(bits), quantize.MustRotation(max(bits, 4))
		s.ask(word(u.Bits()), "unit", bits)
		s.ask(word(c.Bits()), "rotation", max(bits, 4))
		for i := range 500 {
			var v [3]float32
			var q [4]float32
			anyParts(rng, v[:])
			anyParts(rng, q[:])
			if i < 4 {
				q[i], q[(i+1)%4], q[(i+2)%4], q[(i+3)%4] = -0.92736, 0.1, 0.2, 0.3
			} else if i == 4 {
				q = [4]float32{0.5, -0.5, 0.5, -0.5}
			}
			fields := []field{codecField("unit", u, v), codecField("rotation", c, q),
				codecField("rotation", c, [4]float32{-q[0], -q[1], -q[2], -q[3]})}
			s.readFrom(damage(rng, s.roundTrip(fields...)), fields...)
		}
	}
}
