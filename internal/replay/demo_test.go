package replay

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/demo/demotest"
)

func FuzzMeasureDemo(f *testing.F) {
	sample, err := os.ReadFile("../release/testdata/v1/demo/match.gwdemo")
	require.NoError(f, err)
	f.Add(sample)
	f.Add(sample[:1000])
	f.Add(sample[:3000])
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := MeasureDemo(t.Context(), bytes.NewReader(demotest.Reseal(file)), "fuzz")
		if err != nil {
			return
		}
		total := float64(r.KeyBytes+r.ContainerBytes) + r.FramingBytes
		for _, k := range r.Kinds {
			total += k.Bytes
			rest := k.Bytes
			for _, field := range k.Fields {
				rest -= field.Bytes
			}
			require.GreaterOrEqual(t, rest, 0.0)
		}
		for _, m := range r.Messages {
			total += float64(m.Bytes)
		}
		require.EqualValues(t, r.Bytes, total)
		require.LessOrEqual(t, r.Bytes, int64(len(file)))
		require.Positive(t, r.Ticks)
		require.Positive(t, r.ContainerBytes)
	})
}
