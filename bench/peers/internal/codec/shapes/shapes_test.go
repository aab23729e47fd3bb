package shapes

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/wire"
)

const batch = 256

// A shape is a schema's two codecs, and a source of its values.
type shape[T any] struct {
	draw   func(*rand.Rand) T
	encode func(*T, *bitstream.Writer)
	decode func(*T, *bitstream.Reader)

	encodeByHand func(*buffer, *T) int
	decodeByHand func([]byte, *T) bool
}

func within(rng *rand.Rand, limit float32) float32 { return limit * (2*rng.Float32() - 1) }

var (
	inputs = shape[Input]{drawInput, (*Input).Encode, (*Input).Decode, encodeInput, decodeInput}
	trucks = shape[Truck]{drawTruck, (*Truck).Encode, (*Truck).Decode, encodeTruck, decodeTruck}
	boards = shape[Board]{drawBoard, (*Board).Encode, (*Board).Decode, encodeBoard, decodeBoard}
)

func drawInput(rng *rand.Rand) Input {
	return Input{
		Tick: uint16(rng.Uint32()), Move: [2]float32{within(rng, 1), within(rng, 1)}, Yaw: within(rng, 359),
		Stance: Stance(rng.IntN(3)), Fire: rng.IntN(2) == 0, Jump: rng.IntN(2) == 0, Zoom: uint8(1 + rng.IntN(6)),
	}
}

func drawTruck(rng *rand.Rand) Truck {
	m := Truck{Gear: int8(rng.IntN(8) - 1), At: [3]float32{within(rng, 500), 50 + within(rng, 50), within(rng, 500)}, Fuel: rng.Float32()}
	for i := range m.Wheels {
		m.Wheels[i] = Wheel{within(rng, 359), within(rng, 0.5), rng.IntN(2) == 0}
	}
	for i := range m.Cargo {
		m.Cargo[i] = uint8(rng.IntN(21))
	}
	return m
}

func drawBoard(rng *rand.Rand) Board {
	m := Board{Round: uint8(1 + rng.IntN(30)), Map: "the old harbour at night"[:1+rng.IntN(24)], Clock: uint16(rng.Uint32())}
	for range 1 + rng.IntN(16) {
		m.Scores = append(m.Scores, Score{uint16(rng.IntN(1600)), int16(rng.IntN(1001) - 100), Stance(rng.IntN(3)), rng.IntN(2) == 0})
	}
	if rng.IntN(2) == 0 {
		m.Winner = wire.Some(uint16(rng.IntN(1600)))
	}
	return m
}

func TestHandWrittenCodeGivesTheSameBytesAndRefusesTheSameInput(t *testing.T) {
	t.Run("input", inputs.test)
	t.Run("truck", trucks.test)
	t.Run("board", boards.test)
}

func (s shape[T]) test(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		m := s.draw(rng)
		var w bitstream.Writer
		var out buffer
		s.encode(&m, &w)
		data := w.Bytes()
		require.Equal(t, data, out[:s.encodeByHand(&out, &m)])

		data[rng.IntN(len(data))] ^= byte(rng.Uint32())
		data = data[:len(data)-rng.IntN(8)/7]
		var r bitstream.Reader
		var generated, hand T
		r.Reset(data)
		s.decode(&generated, &r)
		require.Equal(t, r.Err() == nil, s.decodeByHand(data, &hand), "%x: %v", data, r.Err())
		if r.Err() == nil {
			w.Reset(nil)
			s.encode(&generated, &w)
			require.Equal(t, w.Bytes(), out[:s.encodeByHand(&out, &hand)])
		}
	}
}

func BenchmarkBesideHandWrittenCode(b *testing.B) {
	b.Run("input", inputs.benchmark)
	b.Run("truck", trucks.benchmark)
	b.Run("board", boards.benchmark)
}

// benchmark charges generated code for Reset, Bytes and Err too.
func (s shape[T]) benchmark(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	values, decoded := make([]T, batch), make([]T, batch)
	buffers, messages := make([]buffer, batch), make([][]byte, batch)
	for i := range values {
		values[i] = s.draw(rng)
	}
	var w bitstream.Writer
	var r bitstream.Reader
	b.Run("write", inTurns(func() (ok bool) {
		for i := range values {
			w.Reset(buffers[i][:])
			s.encode(&values[i], &w)
			if messages[i] = w.Bytes(); w.Err() != nil {
				return false
			}
		}
		return true
	}, func() (ok bool) {
		for i := range values {
			if messages[i] = buffers[i][:s.encodeByHand(&buffers[i], &values[i])]; len(messages[i]) == 0 {
				return false
			}
		}
		return true
	}))
	for i := range values {
		messages[i] = buffers[i][:s.encodeByHand(&buffers[i], &values[i])]
	}
	b.Run("read", inTurns(func() (ok bool) {
		for i := range decoded {
			r.Reset(messages[i])
			if s.decode(&decoded[i], &r); r.Err() != nil {
				return false
			}
		}
		return true
	}, func() (ok bool) {
		for i := range decoded {
			if !s.decodeByHand(messages[i], &decoded[i]) {
				return false
			}
		}
		return true
	}))
}

// inTurns reports the median times of two ways to handle a batch, and their ratio.
func inTurns(generated, hand func() (ok bool)) func(*testing.B) {
	return func(b *testing.B) {
		const repeats = 20
		var times [2][]time.Duration
		for b.Loop() {
			for i, f := range []func() bool{generated, hand} {
				began := time.Now()
				for range repeats {
					if !f() {
						b.Fatal("a codec refused its batch")
					}
				}
				times[i] = append(times[i], time.Since(began))
			}
		}
		median := func(i int) float64 {
			slices.Sort(times[i])
			return float64(times[i][len(times[i])/2]) / repeats / batch
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(0), "generated-ns")
		b.ReportMetric(median(1), "hand-ns")
		b.ReportMetric(median(0)/median(1), "ratio")
	}
}
