package recovery

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A windowModel remembers every packet for ever.
type windowModel struct {
	largest uint64
	fates   map[uint64]wire.Run
}

func (m *windowModel) fate(n uint64) wire.Run {
	if fate, ok := m.fates[n]; ok {
		return fate
	}
	return wire.RunMissing
}

// shuffle plays a seed's packets, with gaps, jumps, stragglers and repeats,
// into a window and a model, and calls check after each.
func shuffle(t *testing.T, seed uint64, check func(*Window, *windowModel, *rand.Rand)) {
	var w Window
	r, m := rand.New(rand.NewPCG(seed, 0)), windowModel{fates: map[uint64]wire.Run{}}
	odd := 2 << (seed % 8) // one packet in this many is out of the ordinary
	for range 1500 {
		n := m.largest + 1
		if r.IntN(odd) == 0 {
			reach := []uint64{1, 2, 3, 4, 63, 64, 65, 959, 960, 961, 1024, 1025, r.Uint64N(1100)}[r.IntN(13)]
			if n = m.largest + reach; r.IntN(3) > 0 {
				n = m.largest - min(reach-1, m.largest)
			}
		}
		fresh := n > 0 && m.fate(n) == wire.RunMissing && n+960 > m.largest
		require.Equal(t, fresh, w.Fresh(n), "seed %d: packet %d after %d", seed, n, m.largest)
		if !fresh {
			continue
		}
		m.largest, m.fates[n] = max(m.largest, n), wire.RunArrived
		if r.IntN(odd) == 0 {
			m.fates[n] = wire.RunDiscarded
		}
		w.Add(n, m.fates[n] == wire.RunDiscarded)
		check(&w, &m, r)
	}
}

func TestWindowAdmitsEachRecentPacketOnce(t *testing.T) {
	for seed := range uint64(64) {
		shuffle(t, seed, func(w *Window, m *windowModel, _ *rand.Rand) {
			require.Equal(t, m.largest, w.Largest(), "seed %d", seed)
		})
	}
}

func TestAckRunsTellTheTruthDownToTheFloor(t *testing.T) {
	for seed := range uint64(32) {
		shuffle(t, seed, func(w *Window, m *windowModel, r *rand.Rand) {
			floor := m.largest - r.Uint64N(min(m.largest, 1<<r.IntN(12)))
			sent := wire.Ack{Largest: m.largest, Runs: w.appendRuns(nil, floor)}
			var ack wire.Ack
			rest, err := ack.Parse(sent.Append(nil), false)
			require.NoError(t, err, "seed %d", seed)
			require.Empty(t, rest, "seed %d", seed)

			n := m.largest
			expect := func(fate wire.Run) {
				if n == 0 || fate != m.fate(n) {
					t.Fatalf("seed %d: runs %x from %d misreport packet %d", seed, ack.Runs, m.largest, n)
				}
				n--
			}
			for _, b := range ack.Runs {
				for range wire.Run(b).Len() {
					expect(max(wire.Run(b).Kind(), wire.RunArrived)) // the final run arrived too
				}
			}
			// Only a full ack may leave out a packet that arrived.
			for len(ack.Runs) < wire.MaxRuns-2 && n >= floor && n+960 > m.largest {
				expect(wire.RunMissing)
			}
		})
	}
}

func TestTheFirstGapAfterAnUnbrokenRunLetsNoPacketBeReplayed(t *testing.T) {
	for _, run := range []uint64{0, 1, 63, 64, 959, 1023, 1024, 5000} {
		var w Window
		for n := uint64(1); n <= run; n++ {
			w.Add(n, false)
		}
		w.Add(run+3, false)
		for n := range run + 5 {
			require.Equal(t, n > run && n != run+3, w.Fresh(n), "packet %d after %d in a row", n, run)
		}
	}
}
