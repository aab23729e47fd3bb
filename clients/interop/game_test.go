package interop

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

// csharpSchemas are the folders of the generated code that the cases, and the package's users, get, by that of its Go package.
var csharpSchemas = map[string]string{
	"internal/duel":                        "../../../tests/game",
	"internal/depot":                       "../../../tests/game",
	"../../internal/schema/evolving/first": "../../../../clients/tests/game",
	"../../internal/schema/evolving/third": "../../../../clients/tests/game",
	"../../examples/unity/cubes":           "../../../clients/csharp/Samples~/Cubes",
}

// requireFreshSchemas checks what gamewire gen has written for a language's flag.
func requireFreshSchemas(t *testing.T, command, language string, schemas map[string]string) {
	for dir, generated := range schemas {
		gen := toolchain.Command(t, command, "gen", "--check", language, generated)
		gen.Dir = dir
		out, err := gen.CombinedOutput()
		require.NoError(t, err, "run go generate in %s: %s", dir, out)
	}
}

// file saves text for the client, and returns the argument that names it.
func (r *rig) file(text string) string {
	path := filepath.Join(r.TempDir(), "input.txt")
	require.NoError(r, os.WriteFile(path, []byte(text), 0o600))
	return "file=" + path
}

// sample runs the package's sample against examples/unity, as docs/unity.md has a user do.
func sample(r *rig) {
	server := toolchain.Command(r, filepath.Join(filepath.Dir(r.command), "unity"), "-listen", "127.0.0.1:0", "-web", "127.0.0.1:0")
	log, err := server.StderrPipe()
	require.NoError(r, err)
	require.NoError(r, server.Start())
	r.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(r, err)
	told := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(line)
	require.NotNil(r, told, line)
	r.start("sample", "address="+told[1]).wait()
}

// must is for calls that can fail only if a test is wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
