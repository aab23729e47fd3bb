package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// relayTestSocket opens a loopback socket whose reads fail rather than hang.
func relayTestSocket(t *testing.T) net.PacketConn {
	t.Helper()
	pc, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { pc.Close() })
	require.NoError(t, pc.SetDeadline(time.Now().Add(time.Minute)))
	return pc
}

func TestRelayCarriesPacketsOverItsLinkAndSumsUp(t *testing.T) {
	server, client := relayTestSocket(t), relayTestSocket(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, stdout := io.Pipe()
	cmd := newRelayCommand()
	cmd.SetArgs([]string{"--listen", ":0", "--to", server.LocalAddr().String(), "--link", "rtt=2ms,up.mtu=10"})
	cmd.SetOut(stdout)
	cmd.SetErr(io.Discard)
	go func() { stdout.CloseWithError(cmd.ExecuteContext(ctx)) }()

	lines := bufio.NewReader(output)
	banner, err := lines.ReadString('\n')
	require.NoError(t, err)
	relayAddr, err := net.ResolveUDPAddr("udp", strings.Fields(banner)[1])
	require.NoError(t, err)
	require.True(t, relayAddr.IP.IsLoopback(), banner)

	for _, message := range []string{"longer than the MTU", "ping"} {
		_, err = client.WriteTo([]byte(message), relayAddr)
		require.NoError(t, err)
	}
	buf := make([]byte, 100)
	n, via, err := server.ReadFrom(buf)
	require.NoError(t, err)
	assert.Equal(t, "ping", string(buf[:n]))
	_, err = server.WriteTo([]byte("the way down has no MTU"), via)
	require.NoError(t, err)
	n, from, err := client.ReadFrom(buf)
	require.NoError(t, err)
	assert.Equal(t, "the way down has no MTU", string(buf[:n]))
	assert.Equal(t, relayAddr.String(), from.String())

	interrupt()
	summary, err := io.ReadAll(lines)
	require.NoError(t, err, "an interrupt is a clean exit")
	assert.Equal(t, "Clients: 1 served, 0 packets from others refused\n"+
		"Up:      2 packets sent, 1 delivered, 1 dropped\n"+
		"Down:    1 packets sent, 1 delivered, 0 dropped\n", string(summary))
}

func TestRelayExplainsBadFlags(t *testing.T) {
	taken := relayTestSocket(t).LocalAddr().String()
	to := "--to=" + relayTestSocket(t).LocalAddr().String()
	trace := filepath.Join(t.TempDir(), "cell.down")
	require.NoError(t, os.WriteFile(trace, []byte("1\n5\n3\n"), 0o600))

	for want, args := range map[string][]string{
		"--to is missing":                  {},
		"names no single server":           {"--to=127.0.0.1:0"},
		"write host:port":                  {"--to=127.0.0.1"},
		"would feed itself":                {"--to=" + taken, "--listen=" + taken},
		"choose another --listen":          {to, "--listen=" + taken},
		"no such preset":                   {to, "--link=5g"},
		"--max-clients 0":                  {to, "--max-clients=0"},
		"--idle 0s":                        {to, "--idle=0"},
		"--trace-up: open":                 {to, "--trace-up=" + trace + ".missing"},
		"cell.down: line 3: 3 comes after": {to, "--trace-down=" + trace},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel() // a relay that wrongly starts stops at once
		cmd := newRelayCommand()
		cmd.SetArgs(args)
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		assert.ErrorContains(t, cmd.ExecuteContext(ctx), want)
	}
}

func TestRelayAddressesDefaultToLoopback(t *testing.T) {
	for text, want := range map[string]string{
		"40001":         "127.0.0.1:40001",
		":40001":        "127.0.0.1:40001",
		"[::1]:40001":   "[::1]:40001",
		"0.0.0.0:40001": "0.0.0.0:40001",
	} {
		addr, err := resolveAddress("--listen", text)
		require.NoError(t, err)
		assert.Equal(t, want, addr.String())
	}
}
