package demo_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
	"github.com/gamewire/gamewire/internal/demo/demotest"
)

func open(file []byte) (*demo.File, error) { return demo.Open(bytes.NewReader(file), int64(len(file))) }

func kindOf(fields int) replicate.Kind {
	return replicate.Kind{Fields: slices.Repeat([]replicate.Field{{Bits: 8}}, fields)}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// withFrames returns a demo whose snapshots are never decoded.
func withFrames(t *testing.T, frames ...demo.Frame) []byte {
	file := demotest.Header().Append(nil)
	for _, f := range frames {
		f.Snapshot = []byte{0}
		var err error
		file, err = new(demo.Encoder).Append(file, &f)
		require.NoError(t, err)
	}
	return demo.AppendEnd(file)
}

func TestAHeaderKeepsAllOfALayout(t *testing.T) {
	h := demotest.Header(replicate.Kind{Name: "Chest", Since: 2, Fields: []replicate.Field{
		{Name: "x", Bits: 32, Float: true, Default: 7, Meaning: "metres"},
		{Name: "bag", Private: true, Since: 3, List: &replicate.List{Max: 9, Keys: 1, Fields: []replicate.Field{{Bits: 4, Levels: 9, Unused: 2}}}},
		{Name: "next", List: replicate.RefList()},
		{Name: "life", Bits: 32, Life: true},
	}})
	h.SchemaVersion = 3
	h.Messages = []demo.MessageType{{Name: "Boom", ID: 1<<32 - 1, Channel: 31, Since: 2, Layout: 1<<64 - 1}}
	s, err := demo.NewScanner(bytes.NewReader(h.Append(nil)))
	require.NoError(t, err)
	assert.Equal(t, h.Kinds, s.Header.Kinds)
	assert.Equal(t, h.Messages, s.Header.Messages)
}

func TestBlocksOfALaterReleaseAreSkipped(t *testing.T) {
	file := withFrames(t, demo.Frame{Tick: 1, Key: true})
	file = slices.Insert(file, len(demotest.Header().Append(nil)), 200, 2, 'h', 'i', 0, 0, 0, 0)
	f, err := open(demotest.Reseal(file))
	require.NoError(t, err)
	assert.NoError(t, f.Fault)
	assert.EqualValues(t, 1, f.Last)
}

func TestFramesThatAreMissingOrOutOfOrderAreDamage(t *testing.T) {
	for _, second := range []demo.Frame{{Tick: 5}, {Tick: 4}, {Tick: 7}, {Tick: 7, Key: true}, {Tick: 7, Key: true, Lost: 3}, {Tick: 1 << 44, Key: true, Lost: 1}} {
		f, err := open(withFrames(t, demo.Frame{Tick: 5, Key: true}, second))
		require.NoError(t, err)
		assert.ErrorIs(t, f.Fault, demo.ErrDamaged, second)
		assert.EqualValues(t, 5, f.Last)
	}
}

func TestAnIndexIsBoundedAndStillFindsEveryTick(t *testing.T) {
	frames := make([]demo.Frame, 200_000)
	for i := range frames {
		frames[i] = demo.Frame{Tick: uint64(i + 1), Key: true}
	}
	f, err := open(withFrames(t, frames...))
	require.NoError(t, err)
	// It has been halved twice, and so has every fourth key.
	for tick, want := range map[uint64]uint64{0: 1, 4: 1, 5: 5, 131_074: 131_073, 200_000: 199_997} {
		f.Rewind(tick)
		frame, err := f.Next()
		require.NoError(t, err)
		assert.Equal(t, want, frame.Tick)
	}
}

func TestASmallFileCannotTakeMuchMemory(t *testing.T) {
	assert.ErrorIs(t, demotest.Header(kindOf(70_000)).Check(), demo.ErrFormat)
	assert.ErrorIs(t, demotest.Header(append(make([]replicate.Kind, 2000), kindOf(2000))...).Check(), demo.ErrFormat)

	claim := append(demotest.Header().Append(nil), 2, 0x80, 0x80, 0x80, 0x10) // of 32 MiB
	assert.Less(t, allocated(func() {
		_, err := open(claim)
		assert.ErrorIs(t, err, demo.ErrCut)
	}), uint64(1<<20))

	// Entities at their defaults take a few bytes in the file, and 48 MB in a replica.
	const fields, memory = 2000, 8 << 20
	f, err := open(demotest.Make(t, demotest.Header(kindOf(fields)), 1, func(w *replicate.World, _ *demo.Frame) {
		for id := range uint64(1000) {
			require.NoError(t, w.SetCodes(id, make([]uint64, fields)))
		}
	}))
	require.NoError(t, err)
	assert.Less(t, allocated(func() {
		f.Rewind(0)
		frame, err := f.Next()
		require.NoError(t, err)
		replica, err := f.Header.NewReplica(f.Header.Kinds, memory)
		require.NoError(t, err)
		assert.ErrorIs(t, frame.Decode(replica), demo.ErrTooLarge)
	}), uint64(memory))
}
