package netsim_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/netsim"
)

const fullSlot = 1500 - 28 // the payload that fills one line of a trace

func mustTrace(t testing.TB, text string) *netsim.Trace {
	t.Helper()
	trace, err := netsim.ReadTrace(strings.NewReader(text))
	require.NoError(t, err)
	return trace
}

func zipped(t testing.TB, text string) string {
	var buf bytes.Buffer
	w, err := gzip.NewWriterLevel(&buf, gzip.BestSpeed)
	require.NoError(t, err)
	_, err = io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return buf.String()
}

func TestATraceReleasesOneFullPacketALineAndLoops(t *testing.T) {
	got := newPath(t, netsim.Link{Trace: mustTrace(t, "2\n2\n10\n"), Delay: 100 * ms, Rate: 1000}).run(7, fullSlot, 0)
	assert.Equal(t, []time.Duration{102 * ms, 102 * ms, 110 * ms, 112 * ms, 112 * ms, 120 * ms, 122 * ms}, times(got))
}

func TestATracePlaysFromWhenItIsFirstSet(t *testing.T) {
	p, link := newPath(t, netsim.Link{}), netsim.Link{Trace: mustTrace(t, "10\n")}
	p.net.Advance(1003 * ms)
	require.NoError(t, p.from.SetLinks(link, netsim.Link{}))
	p.net.Advance(4 * ms)
	link.MTU = 1200
	require.NoError(t, p.from.SetLinks(link, netsim.Link{}))
	assert.Equal(t, []time.Duration{6 * ms}, times(p.run(1, 100, 0)))
}

func TestATraceQueueHoldsPacketsThroughAGap(t *testing.T) {
	// Four slots a second, so half a second holds two packets ahead of a third.
	link := netsim.Link{Trace: mustTrace(t, "997\n998\n999\n1000\n"), Queue: 500 * ms}
	assert.Equal(t, []time.Duration{997 * ms, 998 * ms, 999 * ms}, times(newPath(t, link).run(10, fullSlot, ms)))
}

// The model walks the slots one by one, and serves bytes from each.
func TestATraceAgreesWithASlotBySlotModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var slots []time.Duration
		var text strings.Builder
		var period time.Duration
		for _, step := range append(rapid.SliceOfN(rapid.IntRange(0, 9), 0, 6).Draw(rt, "steps"), 1) {
			period += time.Duration(step) * ms
			slots = append(slots, period)
			text.WriteString(strconv.Itoa(int(period/ms)) + "\n")
		}
		size := rapid.IntRange(4, 4000).Draw(rt, "size")
		gap := time.Duration(rapid.IntRange(0, 40).Draw(rt, "half milliseconds")) * ms / 2

		const count = 20
		var want []time.Duration
		unsent := size + 28
		for i := 0; len(want) < count; i++ {
			at := time.Duration(i/len(slots))*period + slots[i%len(slots)]
			for room := 1500; room > 0 && len(want) < count && time.Duration(len(want))*gap <= at; {
				served := min(room, unsent)
				if room, unsent = room-served, unsent-served; unsent == 0 {
					want, unsent = append(want, at), size+28
				}
			}
		}
		got := newPath(t, netsim.Link{Trace: mustTrace(t, text.String())}).run(count, size, gap)
		require.Equal(rt, want, times(got))
	})
}

func TestTracesAreReadAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"no final newline": "1\n20",
		"CRLF":             "1\r\n20\r\n",
		"CR":               "1\r20\r",
		"BOM":              "\ufeff1\n20\n",
		"spaces and blank": "\n  1\t\n\n020\u00a0\n\n",
		"comments":         "# drive to work\n#\n1 # tunnel\n20\n",
		"UTF-16LE":         "\xff\xfe1\x00\r\x00\n\x002\x000\x00",
		"UTF-16BE":         "\xfe\xff\x001\x00\n\x002\x000",
		"gzip":             zipped(t, "\ufeff1\n20\n"),
	} {
		trace, err := netsim.ReadTrace(iotest.OneByteReader(strings.NewReader(text)))
		require.NoError(t, err, name)
		got := newPath(t, netsim.Link{Trace: trace}).run(3, fullSlot, 0)
		assert.Equal(t, []time.Duration{ms, 20 * ms, 21 * ms}, times(got), name)
	}
}

func TestBadTracesAreExplained(t *testing.T) {
	whole := zipped(t, "10\n20\n30\n")
	for want, text := range map[string]string{
		"no times in it":                  "\n# nothing\n",
		"every time is 0":                 "0\n0\n",
		"line 4: 3 comes after 5":         "1\r\n\r\n5\r\n3\r\n",
		`line 2: "1.5" is not a time`:     "1\n1.5\n",
		`line 2: "#N/A" is not a time`:    "1\n#N/A\n3\n",
		`line 1: "-1" is not a time`:      "-1\n",
		"line 1: 1700000000000 ms is bey": "1700000000000\n",
		"line 2: 1,024 bytes or longer":   "1\n" + strings.Repeat("0", 2000),
		"the file is cut short":           whole[:len(whole)-4],
		"gzip header is cut short":        whole[:4],
	} {
		_, err := netsim.ReadTrace(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestATraceErrorNamesItsFileAndWrapsItsCause(t *testing.T) {
	name := filepath.Join(t.TempDir(), "drive.down")
	require.NoError(t, os.WriteFile(name, []byte("1\nfast\n"), 0o600))
	file, err := os.Open(name)
	require.NoError(t, err)
	defer file.Close()
	_, err = netsim.ReadTrace(file)
	assert.ErrorContains(t, err, name+": line 2:")

	_, err = netsim.ReadTrace(io.MultiReader(strings.NewReader("10\n2"), iotest.ErrReader(os.ErrPermission)))
	assert.ErrorIs(t, err, os.ErrPermission)
}

func TestCellularTracesCarryTheirKnownMeanRates(t *testing.T) {
	dir := os.Getenv("GAMEWIRE_DATA")
	if dir == "" {
		t.Skip("GAMEWIRE_DATA is not set, so there are no recorded traces to play")
	}
	for name, mbits := range map[string]float64{
		"Verizon-LTE-short.down": 5.03, "Verizon-LTE-short.up": 5.95,
		"ATT-LTE-driving-2016.down": 4.56, "ATT-LTE-driving-2016.up": 1.91,
	} {
		data, err := os.ReadFile(filepath.Join(dir, "links", name+".gz"))
		require.NoError(t, err)
		// A sender that outruns the link, for long enough to loop many times.
		link := netsim.Link{Trace: mustTrace(t, string(data)), Queue: 10 * time.Second}
		const size, gap = 60_000, 60 * ms
		got := newPath(t, link).run(int(30*time.Minute/gap), size-28, gap)
		assert.InEpsilon(t, mbits, float64(len(got))*size*8/1e6/got[len(got)-1].at.Seconds(), 0.01, name)
	}
}

// Whatever reads as a trace delivers everything, in order.
func FuzzReadTrace(f *testing.F) {
	for _, text := range []string{"1\n", "0\n0\n5\r\n86400000", "\ufeff# x\n7\r9", "\xff\xfe1\x00\n\x00", zipped(f, "1\n2\n2\n")} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := netsim.ReadTrace(bytes.NewReader(data))
		if err != nil {
			require.Nil(t, trace)
			return
		}
		got := newPath(t, netsim.Link{Trace: trace}).run(5, 1000, 3*ms)
		require.Len(t, got, 5)
		require.Zero(t, overtaken(got))
		for _, a := range got {
			require.GreaterOrEqual(t, a.delay, time.Duration(0))
		}
	})
}
