package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/internal/toolchain"
)

func TestThePageDrivesAsTheServerDoes(t *testing.T) {
	t.Parallel()
	program := toolchain.BundleTypeScript(t, filepath.Join("testdata", "browser", "drive.ts"), "node")
	address := start(t, "-bots", "0")

	type result struct {
		proto.Vehicle
		Fired bool
	}
	var steps []map[string][]byte
	var want []result
	rng := rand.New(rand.NewPCG(1, 0))
	for range 20_000 {
		tuning, v, in := randomStep(rng)
		steps = append(steps, map[string][]byte{"tuning": overTheWire(t, &tuning), "vehicle": overTheWire(t, &v), "input": overTheWire(t, &in)})
		fired := rules.Drive(&tuning, &v, in)
		want = append(want, result{v, fired})
	}

	node := toolchain.Command(t, "node", program, address)
	node.Stdin = bytes.NewReader(must(json.Marshal(steps)))
	node.Stderr = os.Stderr
	out, err := node.Output()
	require.NoError(t, err)
	var got []result
	require.NoError(t, json.Unmarshal(out, &got))
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, want[i], got[i], "step %d", i)
	}
}

func randomStep(rng *rand.Rand) (proto.Tuning, proto.Vehicle, proto.Input) {
	v := proto.Vehicle{
		Class:    proto.Class(rng.IntN(len(rules.Classes))),
		Gear:     proto.Gear(rng.IntN(len(rules.Gear))),
		Health:   uint8(rng.IntN(20)),
		Position: rules.Point{rules.Width * rng.Float32(), rules.Height * rng.Float32()},
		Heading:  6 * rng.Float32(),
		Speed:    42*rng.Float32() - 12,
		Reload:   uint8(rng.IntN(4)),
		Shots:    uint8(rng.IntN(256)),
	}
	tuning := rules.DefaultTuning
	for _, figure := range rules.Figures {
		*figure.In(&tuning.Classes[v.Class]) = uint8(figure.Min + rng.IntN(figure.Max-figure.Min+1))
	}
	in := proto.Input{Throttle: int8(rng.IntN(3) - 1), Steer: int8(rng.IntN(3) - 1), Aim: 6 * rng.Float32(), Fire: rng.IntN(2) == 0}
	return tuning, v, in
}

type wireValue interface {
	Encode(*bitstream.Writer)
	Decode(*bitstream.Reader)
}

// overTheWire returns a value's bytes, and rounds it to what they say.
func overTheWire(t *testing.T, value wireValue) []byte {
	var w bitstream.Writer
	value.Encode(&w)
	require.NoError(t, w.Err())
	var r bitstream.Reader
	r.Reset(w.Bytes())
	value.Decode(&r)
	return w.Bytes()
}
