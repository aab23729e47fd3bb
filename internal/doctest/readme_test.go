package doctest

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// program holds the README's two servers and two clients. Its argument says which it is.
const program = `package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	switch {
	case len(os.Args) == 1:
		%[3]s
	case os.Args[1] == "scene":
		log.SetOutput(os.Stdout)
		%[1]s
	case os.Args[1] == "player":
		%[2]s
	default:
		%[4]s
	}
}
`

func TestTheReadmesClientsHearTheirServers(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, root+"/README.md"), -1)
	require.Len(t, blocks, 4)

	free, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	source := strings.ReplaceAll(fmt.Sprintf(program, blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1]), "127.0.0.1:40000", free.LocalAddr().String())
	dir := t.TempDir()
	file, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "echo.exe")
	require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
	out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, file).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, free.Close())

	t.Run("scene", func(t *testing.T) {
		require.Contains(t, firstLine(t, binary, "scene"), "serving")
		require.Equal(t, "[0 0] 3", firstLine(t, binary, "player"))
	})
	t.Run("transport", func(t *testing.T) {
		key := firstLine(t, binary)
		require.Equal(t, "hello", firstLine(t, binary, key))
	})
}

// firstLine starts a program, which runs until the test ends.
func firstLine(t *testing.T, binary string, args ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it was killed
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}
