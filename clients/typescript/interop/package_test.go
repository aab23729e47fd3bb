package interop

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable/web"
)

// A project is a folder outside the checkout, which borrows only the client's tools.
type project struct {
	*testing.T
	dir, client string
}

func (p project) run(program string, args ...string) []byte {
	p.Helper()
	var complaints bytes.Buffer
	cmd := toolchain.Command(p, program, args...)
	cmd.Dir = p.dir
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	require.NoError(p, err, "%s %q\n%s%s", program, args, out, &complaints)
	return out
}

func (p project) tool(name string, args ...string) []byte {
	p.Helper()
	return p.run(filepath.Join(p.client, "node_modules", ".bin", name), args...)
}

func (p project) write(name string, data []byte) {
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), data, 0o666))
}

func (p project) read(path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(p, err)
	return data
}

// installPackage makes a project that depends on the result of npm pack.
func installPackage(t *testing.T) project {
	p := project{t, t.TempDir(), toolchain.TypeScript(t)}
	p.run("npm", "pack", "--no-update-notifier", p.client)
	packed, err := filepath.Glob(filepath.Join(p.dir, "gamewire-*.tgz"))
	require.NoError(t, err)
	require.Len(t, packed, 1)
	p.write("package.json", []byte(`{"type": "module"}`))
	// The lock file keeps the dependencies at the versions that npm has in its cache. Those that the package does not name are dropped.
	p.write("package-lock.json", p.read(p.client, "package-lock.json"))
	p.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", packed[0])
	require.NoDirExists(t, filepath.Join(p.dir, "node_modules", "typescript"))
	for _, name := range []string{"@noble/ciphers", "@noble/curves", "@noble/hashes", "fflate", "ws"} {
		manifest := filepath.Join("node_modules", name, "package.json")
		require.Equal(t, string(p.read(p.client, manifest)), string(p.read(p.dir, manifest)), "the locked version of %s", name)
	}
	return p
}

func TestThePackedPackage(t *testing.T) {
	t.Parallel()
	p := installPackage(t)
	p.write("main.ts", p.read(p.client, "test", "consumer", "main.ts"))
	p.write("gamewire_gen.ts", p.read(toolchain.Root(), "examples", "hello", "page", "gamewire_gen.ts"))
	strict := []string{"--strict", "--skipLibCheck", "false", "--target", "ES2022", "main.ts"}
	p.tool("tsc", append(strict, "--module", "Preserve", "--noEmit")...)
	p.tool("tsc", append(strict, "--module", "NodeNext")...)
	address := serveWalkers(t, fstest.MapFS{
		"index.html": {Data: []byte("<!doctype html><title>Package</title>")},
		"main.js":    {Data: p.tool("esbuild", "main.ts", "--bundle", "--minify", "--format=esm")},
	})

	t.Run("PlaysInNode", func(t *testing.T) {
		script := fmt.Sprintf(`import { walk } from "./main.js"; console.log(await walk(%q));`, address)
		out := project{t, p.dir, p.client}.run("node", "--input-type=module", "--eval", script)
		assert.Equal(t, "playing", strings.TrimSpace(string(out)))
	})
	t.Run("PlaysInABrowser", func(t *testing.T) {
		var state string
		toolchain.StartBrowser(t, "chromium").Open(address, "").Evaluate(`import("/main.js").then((main) => main.walk(location.origin))`, &state)
		assert.Equal(t, "playing", state)
	})
	t.Run("TakesAtMost70KBGzipped", func(t *testing.T) {
		p := project{t, p.dir, p.client}
		p.write("whole.js", []byte(`export * from "gamewire";`))
		var zipped bytes.Buffer
		w, err := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
		require.NoError(t, err)
		_, err = w.Write(p.tool("esbuild", "whole.js", "--bundle", "--minify", "--format=esm"))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		t.Log(zipped.Len(), " bytes")
		assert.LessOrEqual(t, zipped.Len(), 70_000)
	})
}

// serveWalkers runs a scene of hello's schema whose players start at the origin, and returns its web address.
func serveWalkers(t *testing.T, page fstest.MapFS) string {
	srv, err := scene.Listen("127.0.0.1:0", game.Schema, scene.ServerConfig{Web: web.Config{Address: "127.0.0.1:0", Files: page}})
	require.NoError(t, err)
	_, err = srv.Open(scene.Config{}, func(s *scene.Scene) {
		s.OnJoin(func(seat *scene.Seat) { seat.Control(scene.Spawn(s, game.Player{})) })
		scene.OnInput(s, func(_ *scene.Seat, p *game.Player, in game.Input) { game.Step(p, in) })
	})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = srv.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return "http://" + srv.WebAddr.String()
}
