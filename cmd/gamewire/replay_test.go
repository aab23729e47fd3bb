package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/replay"
)

const replayInput = "Match 7\r\n\r\nTick;ID;Name;X;HP\r\n1;5;Ann;1,26;90\r\n0;5;Ann;1,234;100\r\n"

// inReplayFolder moves to a new folder that holds in.csv.
func inReplayFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("in.csv", []byte(replayInput), 0o600))
}

func replayWith(t *testing.T, flags string, args ...string) (stdout, stderr string, err error) {
	var out, diagnostics strings.Builder
	err = execute(t.Context(), append(strings.Fields("replay "+flags), args...), &out, &diagnostics)
	return out.String(), diagnostics.String(), err
}

func replayJSON(t *testing.T, flags string, args ...string) map[string]any {
	stdout, _, err := replayWith(t, "--json "+flags, args...)
	require.NoError(t, err)
	var result map[string]any
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	return result
}

func fileText(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestReplayPlaysTheBattleByDefault(t *testing.T) {
	stdout, stderr, err := replayWith(t, "")
	require.NoError(t, err)
	assert.Contains(t, stdout, "100 of 100 ticks (100.0%), 0 mismatches")
	assert.Empty(t, stderr, "no progress bar without a terminal")

	result := replayJSON(t, "--hz 30 --link rtt=60ms --columns x,health")
	assert.Subset(t, result, map[string]any{"ticks": 150.0, "ticks_decoded": 150.0, "mismatches": 0.0, "loss": 0.0, "clients": 1.0, "hz": 30.0})
	assert.InDelta(t, 60, result["rtt_ms"], 2)
	assert.InDelta(t, 31, result["entities_per_tick"], 1)
	assert.InDelta(t, 1000.0/30, result["longest_gap_ms"], 2)
	assert.Greater(t, result["wire_bytes_per_tick"], result["state_bytes_per_tick"])
	assert.Len(t, result["columns"], 2)
}

func TestReplayWritesEveryOutput(t *testing.T) {
	inReplayFolder(t)
	_, stderr, err := replayWith(t, "in.csv --step x=0.05 --dump out.csv --pcap out.pcap --report out.html --profile mem")
	require.NoError(t, err)
	assert.Contains(t, stderr, `warning: in.csv: column "Name" holds text`)
	assert.Equal(t, "Tick,ID,X,HP\n0,5,1.25,100\n1,5,1.25,90\n", fileText(t, "out.csv"))
	assert.True(t, strings.HasPrefix(fileText(t, "out.pcap"), "\xd4\xc3\xb2\xa1"))
	assert.Contains(t, fileText(t, "out.html"), ">HP<")
	assert.Contains(t, fileText(t, "out.html"), "column &#34;Name&#34; holds text")
	assert.NotEmpty(t, fileText(t, "mem.pprof"))

	_, _, err = replayWith(t, "in.csv --ticks 1 --columns hp --dump out.csv")
	require.NoError(t, err)
	assert.Equal(t, "Tick,ID,HP\n0,5,100\n", fileText(t, "out.csv"))
}

func TestReplayReadsStandardInputAndWritesGzip(t *testing.T) {
	inReplayFolder(t)
	in, err := os.Open("in.csv")
	require.NoError(t, err)
	defer in.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = in

	_, _, err = replayWith(t, "- --dump in.csv")
	require.ErrorContains(t, err, "it is the standard input")

	stdout, _, err := replayWith(t, "- --columns hp --dump out.csv.gz")
	require.NoError(t, err)
	assert.Contains(t, stdout, "Replay of standard input")
	unpacked, err := gzip.NewReader(strings.NewReader(fileText(t, "out.csv.gz")))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.Equal(t, "Tick,ID,HP\n0,5,100\n1,5,90\n", string(text))
}

func TestReplayTakesTheKeysThatItsFlagsName(t *testing.T) {
	inReplayFolder(t)
	require.NoError(t, os.WriteFile("in.csv", []byte("Frame;Player;X;Y\n0;7;1;2\n1;7;3;4\n"), 0o600))
	_, stderr, err := replayWith(t, "in.csv --id player --dump out.csv")
	require.NoError(t, err)
	assert.Contains(t, stderr, `column "Frame" is taken for the tick`)
	assert.Equal(t, "Frame,Player,X,Y\n0,7,1,2\n1,7,3,4\n", fileText(t, "out.csv"))
}

func TestReplayFollowsATrace(t *testing.T) {
	inReplayFolder(t)
	trace := "10\n20\n30\n40\n50\n60\n70\n80\n90\n100\n400\n" // silent for 300 ms in every 400
	require.NoError(t, os.WriteFile("trace", []byte(trace), 0o600))
	assert.InDelta(t, 330, replayJSON(t, "--columns x --trace-down trace")["longest_gap_ms"], 50)

	up := replayJSON(t, "--columns x --trace-up trace")
	assert.Greater(t, up["rtt_ms"], 20.0)
	assert.Less(t, up["longest_gap_ms"], 200.0)
}

func TestAFailedReplayExplainsItselfAndHarmsNoFile(t *testing.T) {
	inReplayFolder(t)
	require.NoError(t, os.WriteFile("old", []byte("1\n"), 0o600))
	for flags, want := range map[string]string{
		"absent.csv":                             "absent.csv",
		"old":                                    "it is an input",
		"in.csv in.csv":                          "at most 1 arg",
		"in.csv --pcap ./in.csv":                 "--pcap: cannot write ./in.csv: it is an input",
		"--trace-up old":                         "--dump: cannot write old: it is an input",
		"--report old":                           "--report: cannot write old: another output",
		"--trace-down in.csv":                    "--trace-down: ",
		"in.csv --columns y":                     `in.csv:3: --columns names "y"`,
		"in.csv --tick t":                        "which --tick names",
		"--id player":                            "--tick and --id name columns of a FILE",
		"--hz 1000 --clients 1000 --link rtt=1s": "exceeds the memory limit",
		"--columns ,":                            "--columns names no column",
		"--columns w":                            `--columns: "w" is not among`,
		"in.csv --step y=1":                      `--step: "y" is not among`,
		"--step x":                               "as in x,y=0.01",
		"--step 0.1":                             "as in x,y=0.01",
		"--step x=0,01":                          "as in x,y=0.01",
		"--step x=0":                             "a positive step",
		"--step x=NaN":                           "a positive step",
		"--rotation-bits 0":                      "--rotation-bits cannot be 0",
		"in.csv --rotation-bits 10":              "a rotation needs qx",
		"--hz 0":                                 "--hz must be from 0.1 to 1000",
		"--hz NaN":                               "--hz must be from 0.1 to 1000",
		"--ticks -1":                             "--ticks must not be negative",
		"--ticks 100001":                         "the built-in battle has at most",
		"--clients 0":                            "--clients must be from 1 to 1000",
		"--link speed=1":                         "--link: ",
		"--link loss=100%":                       "at 100% loss",
		"in.csv --link loss=99.999%":             "could not connect",
		"--profile disk":                         "--profile must be cpu or mem",
		"--dump -":                               "--dump: cannot write -: standard output carries the result",
		"--pcap out.zst":                         "only gzip can be written",
		"--trace-up -":                           "a trace cannot come from standard input",
		"--fast":                                 "see gamewire replay --help",
	} {
		stdout, _, err := replayWith(t, "--dump old "+flags)
		assert.ErrorContains(t, err, want, flags)
		assert.Empty(t, stdout, flags)
	}
	assert.Equal(t, "1\n", fileText(t, "old"))
	assert.Equal(t, replayInput, fileText(t, "in.csv"))
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestAMismatchIsPrintedAndFails(t *testing.T) {
	var out strings.Builder
	cause := errors.New("row 3 differs")
	err := (&replayFlags{json: true}).print(&out, &replay.Result{Mismatches: 2, FirstMismatch: cause})
	assert.ErrorIs(t, err, cause)
	assert.Contains(t, out.String(), `"mismatches":2`)
}

func recordingPath(t *testing.T, name string) string {
	data := os.Getenv("GAMEWIRE_DATA")
	if data == "" {
		t.Skip("GAMEWIRE_DATA is unset, so there are no real recordings to play")
	}
	return filepath.Join(data, "recordings", name+".csv.gz")
}

// The flags for each kind of recording.
const (
	cars  = "--columns x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,sleeping --hz 21.5 --rotation-bits 18 --step x,y,z,vx,vy,vz,wx,wy,wz=0.01 --link rtt=100ms"
	quake = "--hz 30 --link rtt=20ms"
	crowd = "--hz 25 --step x,y=0.01 --link rtt=100ms"
)

func TestAChainMeetsItsTargetsOnRealRecordingsAndFallsBackUnderLoss(t *testing.T) {
	for _, c := range []struct {
		name, flags string
		most        float64
	}{{"rl-a", cars, 103}, {"rl-b", cars, 101}, {"q3-a", "--hz 30 --link rtt=100ms", 15}, {"crowd-a", crowd, 26}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			path := recordingPath(t, c.name)
			clean := replayJSON(t, "--chain "+c.flags, path)
			assert.Equal(t, clean["ticks"], clean["ticks_decoded"])
			assert.LessOrEqual(t, clean["state_bytes_per_tick"], c.most)

			chained, unchained := replayJSON(t, "--chain "+c.flags+",loss=5%", path), replayJSON(t, c.flags+",loss=5%", path)
			assert.InDelta(t, unchained["ticks_decoded"], chained["ticks_decoded"], 0.02*clean["ticks"].(float64))
		})
	}
}

func TestRealRecordingsReplayExactlyAndWithinTheirTargets(t *testing.T) {
	for _, c := range []struct {
		name, flags string
		ticks, most float64 // bytes a tick; for Quake a share of its own, and for a crowd a byte a person
	}{
		{"rl-a", cars, 7249, 122}, {"rl-b", cars, 8540, 120},
		{"q3-a", quake, 12000, 0.65 * 25.6}, {"q3-c", quake, 12000, 0.65 * 35.5},
		{"crowd-a", crowd, 3247, 37}, {"crowd-c", crowd, 1657, 38},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			path := recordingPath(t, c.name)
			clean := replayJSON(t, c.flags, path)
			assert.Subset(t, clean, map[string]any{"ticks": c.ticks, "ticks_decoded": c.ticks, "mismatches": 0.0})
			assert.LessOrEqual(t, clean["state_bytes_per_tick"], c.most)

			lossy := replayJSON(t, c.flags+",loss=5%", path)
			assert.Zero(t, lossy["mismatches"])
			assert.InEpsilon(t, 0.95*c.ticks, lossy["ticks_decoded"], 0.02)
			assert.InEpsilon(t, clean["state_bytes_per_tick"], lossy["state_bytes_per_tick"], 0.2)
		})
	}
}

func TestReplaySpellsOutAPreset(t *testing.T) {
	out, _, err := replayWith(t, "--ticks 5 --link lte")
	require.NoError(t, err)
	assert.Regexp(t, `Down +35ms delay, 10ms jitter, 0.5% loss, bursts of 2 lost, 20 Mbit/s, 200ms queue\n`, out)
	assert.Regexp(t, `Up +35ms delay, .*, 5 Mbit/s, `, out)

	out, _, err = replayWith(t, "--ticks 5 --link rate=64kbit")
	require.NoError(t, err)
	assert.Regexp(t, `Each way +64 kbit/s\n`, out)
}

func TestReplaySaysWhenARunIsMostlyStartUp(t *testing.T) {
	for args, short := range map[string]bool{
		"--ticks 100":                         true,
		"--ticks 400":                         false,
		"--ticks 100 --plain":                 false,
		"--ticks 20 --plain --link rtt=800ms": true,
	} {
		out, _, err := replayWith(t, args)
		require.NoError(t, err)
		assert.Equal(t, short, strings.Contains(out, "mostly start-up"), args)
	}
}
