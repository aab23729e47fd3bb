package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
)

func TestMain(m *testing.M) {
	if os.Getenv(worker.Env) != "" {
		main()
		os.Exit(0)
	}
	m.Run()
}

func TestBadFlagsAreRefusedByName(t *testing.T) {
	for args, want := range map[string]string{
		"even":                           "choose cases with -cases",
		"-cases odd":                     `no case "odd"`,
		"-cases bits -contenders kcp-go": `contender "kcp-go"`,
		"-clients 10,x":                  "-clients x is not a number",
		"-clients 0":                     "from 1 to",
		"-rounds 0":                      "1 or more",
		"-merge":                         "-merge needs -out",
		"-cases none":                    "needs -merge",
	} {
		assert.ErrorContains(t, run(strings.Fields(args), io.Discard), want, args)
	}
}

func TestRunsMergeAndWriteProfiles(t *testing.T) {
	dir := t.TempDir()
	for _, args := range []string{"-cases bits", "-merge -cases even -contenders udp,gamewire -clients 40"} {
		require.NoError(t, run(append(strings.Fields(args), "-rounds", "1", "-out", dir, "-cpuprofile", dir), io.Discard))
	}
	saved, err := results.Load(dir)
	require.NoError(t, err)
	require.Len(t, saved.Tables, 2)
	room := saved.Tables[1]
	assert.InEpsilon(t, room.Row("gamewire").Values["cpu_us"]/room.Row("udp").Values["cpu_us"], room.Row("gamewire").Values["vs_udp"], 1e-9)
	for _, name := range []string{"results.md", "bits.svg", "even-40.svg", "even-40-gamewire.pprof"} {
		assert.FileExists(t, filepath.Join(dir, name))
	}
}
