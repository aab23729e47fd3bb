package bundle

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

func TestWithoutNodeTheErrorSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Page("examples/hello/page")
	require.ErrorIs(t, err, ErrNoNode)
}

// A module's zip has no node_modules, and its folder cannot be written to.
func TestAPageIsBuiltFromSourceAloneAndLeavesItAsItWas(t *testing.T) {
	checkout := toolchain.TypeScript(t)
	module := t.TempDir()
	client, page := filepath.Join(module, "client"), filepath.Join(module, "page")
	for _, name := range []string{"src", "platform"} {
		require.NoError(t, os.CopyFS(filepath.Join(client, name), os.DirFS(filepath.Join(checkout, name))))
	}
	for _, name := range []string{"package.json", "package-lock.json"} {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(client, name), data, 0o666))
	}
	require.NoError(t, os.CopyFS(page, fstest.MapFS{"index.html": {}, "art/tank.svg": {}, "main.ts": {}}))
	before := list(t, os.DirFS(module))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	buildWith := func(source string) (fs.FS, error) {
		require.NoError(t, os.WriteFile(filepath.Join(page, "main.ts"), []byte(source), 0o666))
		return build(client, page)
	}

	for _, address := range []string{"/first", "/edited"} {
		files, err := buildWith(`import { connect } from "gamewire"; await connect("` + address + `" as string);`)
		require.NoError(t, err)
		assert.Equal(t, []string{".", "art", "art/tank.svg", "index.html", "main.js"}, list(t, files))
		script, err := fs.ReadFile(files, "main.js")
		require.NoError(t, err)
		assert.Contains(t, string(script), `connect("`+address+`")`)
		assert.Contains(t, string(script), "new WebTransport(")
	}
	_, err := buildWith("\nconst = 1;")
	require.ErrorContains(t, err, "main.ts:2")
	assert.Equal(t, before, list(t, os.DirFS(module)))
}

func list(t *testing.T, files fs.FS) (names []string) {
	require.NoError(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names
}
