package bitstream_test

import (
	"bytes"
	"errors"
	"math"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/bitstream"
)

func TestEveryWidthAtEveryOffsetKeepsItsBitsAndItsNeighbours(t *testing.T) {
	const marker = 0xa5
	for width := 1; width <= 64; width++ {
		ones := uint64(math.MaxUint64) >> (64 - width)
		for offset := range 64 {
			for _, v := range []uint64{0, ones, 1 << (width - 1), ones & 0x5555555555555555, ones & 0xaaaaaaaaaaaaaaaa} {
				var w bitstream.Writer
				w.WriteBits(1<<offset-1, offset)
				w.WriteBits(v, width)
				w.WriteBits(marker, 8)
				want := packText(strings.Repeat("1", offset) + fieldText(v, width) + fieldText(marker, 8))
				require.Equal(t, want, w.Bytes(), "%#x in %d bits at %d", v, width, offset)

				// The last bytes of an input are loaded differently.
				for _, data := range [][]byte{want, append(want, bytes.Repeat([]byte{0xff}, 8)...)} {
					r := newReader(data)
					got := [3]uint64{r.ReadBits(offset), r.ReadBits(width), r.ReadBits(8)}
					require.Equal(t, [3]uint64{1<<offset - 1, v, marker}, got, "%d bits at %d", width, offset)
					require.NoError(t, r.Err())
				}
			}
		}
	}
}

func TestWriterAgreesWithABitByBitModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var w bitstream.Writer
		var model string
		t.Repeat(map[string]func(*rapid.T){
			"bits": func(t *rapid.T) {
				n := rapid.IntRange(0, 64).Draw(t, "n")
				v := ^rapid.Uint64().Draw(t, "v") & (1<<n - 1)
				w.WriteBits(v, n)
				model += fieldText(v, n)
			},
			"bools": func(t *rapid.T) {
				for _, bit := range rapid.StringMatching("[01]{1,70}").Draw(t, "bits") {
					w.WriteBool(bit == '1')
					model += string(bit)
				}
			},
			"raw": func(t *rapid.T) {
				data := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "data")
				n := 8*len(data) - rapid.IntRange(0, 8*len(data)).Draw(t, "unused")
				w.WriteRaw(data, n)
				model += bitText(data, n)
			},
			"align": func(*rapid.T) {
				w.Align()
				for len(model)%8 != 0 {
					model += "0"
				}
			},
			"truncate": func(t *rapid.T) {
				model = model[:len(model)-rapid.IntRange(0, len(model)).Draw(t, "taken")]
				w.Truncate(len(model))
			},
			"reset": func(t *rapid.T) {
				w.Reset(bytes.Repeat([]byte{0xff}, rapid.IntRange(0, 30).Draw(t, "size")))
				model = ""
			},
			"": func(t *rapid.T) {
				require.NoError(t, w.Err())
				require.Equal(t, len(model), w.Len())
				require.Equal(t, string(packText(model)), string(w.Bytes()))
			},
		})
	})
}

func TestResetWritesIntoTheBufferThenGrowsPastIt(t *testing.T) {
	buf := []byte("old content")[:11:11]
	var w bitstream.Writer
	w.Reset(buf)
	w.WriteRaw([]byte("exactly fit"), 88)
	assert.Same(t, &buf[0], &w.Bytes()[0])
	assert.Equal(t, "exactly fit", string(buf))

	w.WriteRaw([]byte(", and more"), 80)
	assert.Equal(t, "exactly fit, and more", string(w.Bytes()))
}

func TestFirstWriteErrorSticksAndNamesItsBit(t *testing.T) {
	type writer = bitstream.Writer
	for want, write := range map[string]func(*writer){
		"8 does not fit in 3 bits":         func(w *writer) { w.WriteBits(8, 3) },
		"1 does not fit in 0 bits":         func(w *writer) { w.WriteBits(1, 0) },
		"0 to 64 bits wide, not 65":        func(w *writer) { w.WriteBits(0, 65) },
		"0 to 64 bits wide, not -1":        func(w *writer) { w.WriteBits(0, -1) },
		"0 to 64 bits wide, not -3":        func(w *writer) { w.WriteSigned(-1, -3) },
		"101 is outside 0..100":            func(w *writer) { w.WriteRange(101, 0, 100) },
		"-1 is outside 0..100":             func(w *writer) { w.WriteRange(-1, 0, 100) },
		"5..4 is empty":                    func(w *writer) { w.WriteRange(5, 5, 4) },
		"8 does not fit in 4 signed bits":  func(w *writer) { w.WriteSigned(8, 4) },
		"-9 does not fit in 4 signed bits": func(w *writer) { w.WriteSigned(-9, 4) },
		"length 5 exceeds the limit of 4":  func(w *writer) { w.WriteString("hello", 4) },
		"length 2 exceeds the limit of 1":  func(w *writer) { w.WriteBytes([]byte{1, 2}, 1) },
		"-2 is outside 0..9":               func(w *writer) { w.WriteCount(-2, 9) },
		"cannot take 9 bits from 1 bytes":  func(w *writer) { w.WriteRaw([]byte{1}, 9) },
		"member outside 0..3":              func(w *writer) { w.WriteMask(bitstream.Mask{1 << 4}, 4) },
		"member outside 0..63":             func(w *writer) { w.WriteMask(bitstream.Mask{1, 1}, 64) },
		"cannot hold 65 members":           func(w *writer) { w.WriteMask(bitstream.Mask{0}, 65) },
		"4 does not fit in 2 bits":         func(w *writer) { w.WriteBitsDefault(4, 4, 2) },
		"7 is outside 0..5":                func(w *writer) { w.WriteRangeDefault(1, 7, 0, 5) },
		"6 is outside 0..5":                func(w *writer) { w.WriteRangeDefault(6, 1, 0, 5) },
		"cannot truncate to 6 bits":        func(w *writer) { w.Truncate(6) },
		"cannot truncate to -1 bits":       func(w *writer) { w.Truncate(-1) },
	} {
		t.Run(want, func(t *testing.T) {
			var w writer
			w.WriteBits(0b00101, 5)
			write(&w)
			w.WriteBits(math.MaxUint64, 64)
			w.WriteBits(2, 1)
			w.Fail(errors.New("a later error"))
			w.Truncate(0)

			require.ErrorIs(t, w.Err(), bitstream.ErrRange)
			assert.ErrorContains(t, w.Err(), "write at bit 5: ")
			assert.ErrorContains(t, w.Err(), want)
			assert.Equal(t, 5, w.Len())
			assert.Equal(t, []byte{0b00101}, w.Bytes())

			w.Reset(nil)
			assert.NoError(t, w.Err())
		})
	}
}

func TestFailReportsACodecsOwnError(t *testing.T) {
	cause := errors.New("unknown weapon")
	var w bitstream.Writer
	w.Fail(nil)
	w.WriteBits(0, 64)
	w.WriteBool(true)
	w.Fail(cause)
	require.ErrorIs(t, w.Err(), cause)
	assert.EqualError(t, w.Err(), "bitstream: write at bit 65: unknown weapon")

	r := newReader([]byte{1})
	r.Fail(nil)
	assert.True(t, r.ReadBool())
	r.Fail(cause)
	require.ErrorIs(t, r.Err(), cause)
	assert.EqualError(t, r.Err(), "bitstream: read at bit 1: unknown weapon")
}

func TestReusedBuffersAllocateNothing(t *testing.T) {
	var w bitstream.Writer
	var r bitstream.Reader
	buf, name, mask := make([]byte, 64), make([]byte, 0, 32), bitstream.NewMask(70)
	allocs := testing.AllocsPerRun(10, func() {
		w.Reset(buf)
		w.WriteRange(3, -5, 5)
		w.WriteString("a name of some length", 32)
		w.WriteVarint(-300)
		w.WriteDelta(1000, 990)
		w.WriteMask(mask, 70)
		r.Reset(w.Bytes())
		r.ReadRange(-5, 5)
		name = r.ReadBytes(name[:0], 32)
		r.ReadVarint()
		r.ReadDelta(990)
		r.ReadMask(mask, 70)
	})
	require.NoError(t, r.Err())
	assert.Zero(t, allocs)
}

// Much of a stream's speed comes from inlining, which one more operator in
// WriteBits would silently end.
func TestTheCommonestCallsInline(t *testing.T) {
	goTool, err := exec.LookPath("go")
	if err != nil || runtime.GOARCH != "amd64" {
		t.Skip("needs the go command, on amd64")
	}
	report, err := exec.CommandContext(t.Context(), goTool, "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, "%s", report)
	for _, method := range []string{
		"(*Writer).WriteBits", "(*Writer).WriteBool",
		"(*Reader).Reset", "(*Reader).ReadBits", "(*Reader).ReadBool", "(*Reader).Peek", "(*Reader).Skip",
	} {
		assert.True(t, bytes.Contains(report, []byte("can inline "+method+"\n")),
			"%s does not inline; go build -gcflags=-m=2 gives its cost", method)
	}
}

func TestBytesTouchesNothingBeyondItsResult(t *testing.T) {
	for n := range 150 {
		buf := bytes.Repeat([]byte{0xaa}, 32)
		var w bitstream.Writer
		w.Reset(buf)
		for range n {
			w.WriteBool(true)
		}
		size := len(w.Bytes())
		require.Equal(t, packText(strings.Repeat("1", n)), buf[:size])
		require.Equal(t, bytes.Repeat([]byte{0xaa}, 32-size), buf[size:])
	}
}
