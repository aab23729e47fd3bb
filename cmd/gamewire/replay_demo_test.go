package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
	"github.com/gamewire/gamewire/internal/demo/demotest"
)

// inDemoFolder moves to a new folder, and returns the stored demo, whose schema says what it holds.
func inDemoFolder(t *testing.T) string {
	sample := fileText(t, "../../internal/release/testdata/v1/demo/match.gwdemo")
	t.Chdir(t.TempDir())
	return sample
}

func saved(t *testing.T, name, data string) string {
	require.NoError(t, os.WriteFile(name, []byte(data), 0o600))
	return name
}

func named(list any, name string) map[string]any {
	for _, item := range list.([]any) {
		if entry := item.(map[string]any); entry["name"] == name {
			return entry
		}
	}
	return nil
}

func TestReplayReportsADemosBytesWithoutItsSchema(t *testing.T) {
	sample := inDemoFolder(t)
	r := replayJSON(t, "", saved(t, "any name", sample))
	assert.Subset(t, r, map[string]any{"format": "demo", "room": "match", "ticks": 321.0 - 39, "lost_frames": 39.0, "bytes": float64(len(sample))})
	assert.NotContains(t, r, "problem")
	// Each has a byte of id, one of length, and its text.
	assert.Subset(t, named(r["messages"], "Say"), map[string]any{"count": 3.0, "bytes": float64(3*2 + len("hello"+"secret"+"bye"))})
	assert.Equal(t, 6.0, named(r["messages"], "Boom")["count"])
	cars := named(r["kinds"], "Car")
	assert.Equal(t, 6.0*(320-39-4), cars["records"], "each moves in every frame but the four keys")
	assert.Zero(t, named(cars["fields"], "Turn.a")["bytes"])
	assert.Positive(t, named(named(r["kinds"], "Player")["fields"], "Bag")["bytes"])

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(sample))
	require.NoError(t, w.Close())
	assert.Equal(t, r, replayJSON(t, "", saved(t, "packed", packed.String())))

	_, _, err := replayWith(t, "--link lte", "any name")
	assert.ErrorContains(t, err, "--link is for a CSV recording")
}

func TestReplaySaysWhatIsWrongWithADemo(t *testing.T) {
	sample := inDemoFolder(t)
	stdout, stderr, err := replayWith(t, "", saved(t, "cut", sample[:5000]))
	require.NoError(t, err)
	assert.Contains(t, stdout, "cut short at byte 5000")
	assert.Contains(t, stderr, "cut short at byte 5000")

	for data, want := range map[string]string{
		"":                                      "cut short at byte 0",
		sample[:5000] + "x" + sample[5000:]:     "damaged at byte",
		sample + sample:                         "more follows",
		strings.ReplaceAll(sample, "\r", ""):    "converted as text",
		sample[:8] + "\x02" + sample[9:]:        "of version 2",
		"tick,id,x\n1,1,1\n":                    "does not begin as a demo",
		sample[:9] + "\x01\xff\xff\xff\xff\x7f": "too long",
	} {
		_, _, err := replayWith(t, "", saved(t, "bad.gwdemo", data))
		assert.ErrorContains(t, err, want)
	}
}

func TestADemosNamesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	h := demotest.Header(replicate.Kind{Name: "\u009b1m\xff\x00", Fields: []replicate.Field{{Name: "\u202e\t", Bits: 8}}})
	h.Room = "\x1b[2J\n"
	h.Messages = []demo.MessageType{{Name: "\r\a%s"}}
	file := saved(t, "names", string(demotest.Make(t, h, 3, func(w *replicate.World, f *demo.Frame) {
		require.NoError(t, w.SetCodes(1, []uint64{f.Tick}))
		f.Add(demo.Message{Tick: f.Tick, Data: []byte{0}})
	})))
	stdout, _, err := replayWith(t, "", file)
	require.NoError(t, err)
	for _, want := range []string{`\x1b[2J\n`, `\u202e\t`, `\r\a%s`, `\u009b1m`} {
		assert.Contains(t, stdout, want)
	}
	stdout, _, err = replayWith(t, "--json", file)
	require.NoError(t, err)
	assert.NotRegexp(t, "[\x00-\x09\x1b\u009b\u202e]", stdout)
	assert.Equal(t, "\x1b[2J\n", replayJSON(t, "", file)["room"])
}
