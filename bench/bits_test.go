package bench_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/bitstream/compress"
)

type bitField struct {
	value uint64
	width int
}

// mixedFields returns 512 fields of 1 to 32 bits.
func mixedFields() []bitField {
	rng := rand.New(rand.NewPCG(1, 2))
	fields := make([]bitField, 512)
	for i := range fields {
		width := 1 + rng.IntN(32)
		fields[i] = bitField{rng.Uint64() >> (64 - width), width}
	}
	return fields
}

// A fieldKind writes and reads a whole batch, so that the calls in its loops
// inline as they would in a game's encoder. read returns the values' sum.
type fieldKind struct {
	name  string
	write func(*bitstream.Writer, []bitField)
	read  func(*bitstream.Reader, []bitField) uint64
}

func BenchmarkBits(b *testing.B) {
	for _, kind := range []fieldKind{
		{"mixed", writeMixed, readMixed},
		{"range", writeRanges, readRanges},
		{"varint", writeVarints, readVarints},
		{"delta", writeDeltas, readDeltas},
	} {
		b.Run(kind.name, kind.run)
	}
}

func (kind fieldKind) run(b *testing.B) {
	fields := mixedFields()
	var want uint64
	for _, f := range fields {
		want += f.value
	}
	var w bitstream.Writer
	kind.write(&w, fields)
	data := w.Bytes()

	b.Run("write", func(b *testing.B) {
		buf := make([]byte, len(data))
		for b.Loop() {
			w.Reset(buf)
			kind.write(&w, fields)
			buf = w.Bytes()
		}
		reportBatch(b, len(fields), "field", len(data))
		require.Equal(b, data, buf)
	})
	b.Run("read", func(b *testing.B) {
		var r bitstream.Reader
		var sum uint64
		for b.Loop() {
			r.Reset(data)
			sum = kind.read(&r, fields)
		}
		reportBatch(b, len(fields), "field", len(data))
		require.Equal(b, want, sum)
	})
}

// reportBatch reports a benchmark whose every operation handles n items in
// the given bytes.
func reportBatch(b *testing.B, n int, item string, bytes int) {
	b.ReportAllocs()
	b.SetBytes(int64(bytes))
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/"+item)
}

func writeMixed(w *bitstream.Writer, fields []bitField) {
	for _, f := range fields {
		w.WriteBits(f.value, f.width)
	}
}

func readMixed(r *bitstream.Reader, fields []bitField) (sum uint64) {
	for _, f := range fields {
		sum += r.ReadBits(f.width)
	}
	return sum
}

func writeRanges(w *bitstream.Writer, fields []bitField) {
	for _, f := range fields {
		w.WriteRange(int64(f.value), -100, 1<<f.width)
	}
}

func readRanges(r *bitstream.Reader, fields []bitField) (sum uint64) {
	for _, f := range fields {
		sum += uint64(r.ReadRange(-100, 1<<f.width))
	}
	return sum
}

func writeVarints(w *bitstream.Writer, fields []bitField) {
	for _, f := range fields {
		w.WriteUvarint(f.value)
	}
}

func readVarints(r *bitstream.Reader, fields []bitField) (sum uint64) {
	for range fields {
		sum += r.ReadUvarint()
	}
	return sum
}

func writeDeltas(w *bitstream.Writer, fields []bitField) {
	for _, f := range fields {
		w.WriteDelta(int64(f.value), 100)
	}
}

func readDeltas(r *bitstream.Reader, fields []bitField) (sum uint64) {
	for range fields {
		sum += uint64(r.ReadDelta(100))
	}
	return sum
}

func BenchmarkCompress(b *testing.B) {
	var level []byte
	for rng := rand.New(rand.NewPCG(1, 2)); len(level) < 64<<10; {
		level = fmt.Appendf(level, `{"prop":"crate-%d","x":%d,"y":%d,"solid":true}`, rng.IntN(20), rng.IntN(4000), rng.IntN(4000))
	}
	zstd, err := compress.NewZstd(nil)
	require.NoError(b, err)
	b.Run("zstd", func(b *testing.B) { benchCompress(b, zstd, level) })
	b.Run("deflate", func(b *testing.B) { benchCompress(b, compress.NewDeflate(), level) })
}

func benchCompress(b *testing.B, codec *compress.Codec, content []byte) {
	payload := codec.Compress(nil, content)
	b.Run("compress", func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(len(content)))
		for b.Loop() {
			payload = codec.Compress(payload[:0], content)
		}
		b.ReportMetric(float64(len(content))/float64(len(payload)), "ratio")
	})
	b.Run("decompress", func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(len(content)))
		out := make([]byte, len(content))
		var err error
		for b.Loop() {
			out, err = codec.Decompress(out[:0], payload, len(content))
		}
		require.NoError(b, err)
		require.Equal(b, content, out)
	})
}
