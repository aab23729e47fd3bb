package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func executeLoad(ctx context.Context, stdout io.Writer, args ...string) error {
	cmd := newLoadCommand()
	cmd.SilenceUsage = true
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	cmd.SetErr(io.Discard)
	return cmd.ExecuteContext(ctx)
}

// startLoadServer returns a server's address, and a function that interrupts
// it and returns the rest of its output.
func startLoadServer(t *testing.T) (address string, stop func() string) {
	ctx, interrupt := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	go func() { stdout.CloseWithError(executeLoad(ctx, stdout, "serve")) }()
	lines := bufio.NewReader(output)
	banner, err := lines.ReadString('\n')
	require.NoError(t, err)
	stop = func() string {
		interrupt()
		rest, err := io.ReadAll(lines)
		require.NoError(t, err)
		return string(rest)
	}
	t.Cleanup(func() { stop() })
	return strings.Fields(banner)[1], stop
}

func TestLoadRunReportsOnALoopbackServer(t *testing.T) {
	address, stop := startLoadServer(t)
	require.True(t, strings.HasPrefix(address, "127.0.0.1:"), address)
	args := []string{"run", address, "--clients", "3", "--duration", "200ms"}

	var text, encoded bytes.Buffer
	require.NoError(t, executeLoad(t.Context(), &text, args...))
	assert.Contains(t, text.String(), "3 of 3 connected, 0 dropped")

	require.NoError(t, executeLoad(t.Context(), &encoded, append(args, "--json")...))
	var report map[string]any
	require.NoError(t, json.Unmarshal(encoded.Bytes(), &report))
	assert.ElementsMatch(t, []string{
		"clients", "connected", "dropped", "connect_ms", "round_trip_ms", "inputs", "states", "server_cores", "server_memory_bytes",
	}, slices.Collect(maps.Keys(report)))
	assert.EqualValues(t, 3, report["connected"])

	assert.Contains(t, stop(), "of a core")
}

func TestLoadRefusesBadArguments(t *testing.T) {
	address, _ := startLoadServer(t)
	for args, want := range map[string]string{
		"walk":                    `unknown command "walk"`,
		"run":                     "give one address",
		"run ADDR ADDR":           "give one address",
		"run 127.0.0.1":           "write host:port",
		"run 127.0.0.1:0":         "names no single server",
		"run ADDR --clients 0":    "--clients 0 is out of range; use 1 to 32768",
		"run ADDR --hz 1001":      "--hz 1001 is out of range; use 1 to 1000",
		"run ADDR --size 7":       "--size 7 is out of range; use 8 to 1024",
		"run ADDR --duration 0s":  "--duration 0s is out of range",
		"run ADDR --duration 25h": "at most 24h",
		"serve --listen ADDR":     "choose another --listen address",
	} {
		err := executeLoad(t.Context(), io.Discard, strings.Fields(strings.ReplaceAll(args, "ADDR", address))...)
		assert.ErrorContains(t, err, want, args)
	}
}
