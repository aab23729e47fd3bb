package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/internal/bundle"
	"github.com/gamewire/gamewire/internal/toolchain"
)

func TestMain(m *testing.M) {
	if os.Getenv(crowdVariable) != "" {
		main()
		return
	}
	m.Run()
}

// start runs the arena until the test ends, and returns its page's address. It needs Node.
func start(t *testing.T, args ...string) string {
	toolchain.Find(t, "node")
	return background(t, func(ctx context.Context, out io.Writer) error { return run(ctx, append(args, "-port", "0"), out) })
}

// background runs an arena until the test ends, and returns the address that it prints.
func background(t *testing.T, arena func(context.Context, io.Writer) error) string {
	ctx, stop := context.WithCancel(t.Context())
	r, w := io.Pipe()
	done := make(chan error)
	go func() {
		err := arena(ctx, w)
		w.CloseWithError(err)
		done <- err
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-done)
	})
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	return regexp.MustCompile(`http://127.0.0.1:\d+/`).FindString(line)
}

func TestWithoutNodeTheArenaSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.ErrorIs(t, run(t.Context(), []string{"-port", "0"}, io.Discard), bundle.ErrNoNode)
}

func TestOtherMachinesAreToldEachAddressThatTheyCanUse(t *testing.T) {
	t.Parallel()
	addresses := []net.Addr{&net.IPNet{IP: net.IPv4(127, 0, 0, 1)}, &net.IPNet{IP: net.IPv6loopback}, &net.IPNet{IP: net.IPv4(192, 0, 2, 7)}}
	assert.Equal(t, "On another machine, open http://192.0.2.7:8080/\n", inviteOthers(addresses, 8080))
	assert.Contains(t, inviteOthers(addresses[:2], 8080), "No other machine can join")
}

func TestASoakRunsItsBotsInASecondProcess(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-soak", "1s", "-bots", "33"}, &out))
	assert.Regexp(t, `in all +2 +33 `, out.String())
	assert.Contains(t, out.String(), "0 disconnects, 0 reports")
}

func TestBadFlagsAreRefusedByName(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, run(t.Context(), []string{"-name", "bot 1"}, io.Discard), "-name")
	for args, want := range map[string]string{
		"-bots -1": "-bots", "-soak 1ms": "-soak", "-battle 1ms": "a battle must last", "extra": `"extra"`, "-port 70000": "-port",
		"-name bot": "-name", "-name=": "-name",
	} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard), want)
	}
}
