//go:build !race

// The browser driver is slow to compile, and has nothing for the race detector to find.

package wasm

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/yard"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

const page = `<script src="wasm_exec.js"></script><script>
var server = location.hash.slice(1), outcome = "", go = new Go();
WebAssembly.instantiateStreaming(fetch("player.wasm"), go.importObject)
	.then(({ instance }) => go.run(instance)).catch((error) => { outcome = String(error); });
</script>`

func buildPage(t *testing.T) string {
	dir := t.TempDir()
	build := toolchain.Command(t, "go", "build", "-buildvcs=false", "-o", filepath.Join(dir, "player.wasm"), "./testdata/player")
	build.Env = append(build.Env, "GOOS=js", "GOARCH=wasm")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	loader, err := os.ReadFile(filepath.Join(strings.TrimSpace(toolchain.Run(t, "go", "env", "GOROOT")), "lib", "wasm", "wasm_exec.js"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wasm_exec.js"), loader, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(page), 0o600))
	return dir
}

func TestTheGoClientPlaysFromChromium(t *testing.T) {
	toolchain.OnlyLong(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(toolchain.Find(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	files := os.DirFS(buildPage(t))

	srv, err := scene.Listen("127.0.0.1:0", yard.Schema, scene.ServerConfig{
		Transport: reliable.Config{Logger: slog.New(slog.DiscardHandler)},
		Web:       web.Config{Address: "127.0.0.1:0", Files: files, NoWebTransport: true},
	})
	require.NoError(t, err)
	left := make(chan struct{}, 1)
	_, err = srv.Open(scene.Config{Hold: time.Hour}, func(s *scene.Scene) {
		s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, yard.Player{})) })
		s.OnLeave(func(*scene.Seat) { left <- struct{}{} })
		scene.OnInput(s, func(_ *scene.Seat, p *yard.Player, in yard.Input) { p.Pos[0] += in.Move[0] })
	})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = srv.Run(t.Context()) })
	t.Cleanup(running.Wait)
	elsewhere := httptest.NewServer(http.FileServerFS(files))
	t.Cleanup(elsewhere.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() { assert.NoError(t, chromedp.Cancel(ctx)) })

	address := "http://" + srv.WebAddr.String()
	for origin, want := range map[string]string{address: "walked", elsewhere.URL: "refused"} {
		require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(origin+"/#"+address)))
		outcome, err := chromedp.Run(ctx, chromedp.Poll[string]("outcome",
			chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingTimeout(2*time.Minute)))
		require.NoError(t, err)
		require.Equal(t, want, outcome)
	}
	select {
	case <-left:
	case <-ctx.Done():
		t.Error("the server never heard of the client's Close")
	}
}
