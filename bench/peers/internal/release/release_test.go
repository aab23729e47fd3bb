package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkout returns a repository whose program prints "old" as committed, and "new" as it is on disk.
func checkout(t *testing.T) string {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	program := func(word string) string {
		return `package main; import "os"; func main() { os.Stdout.WriteString("` + word + `") }`
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "say"), 0o777))
	write("go.mod", "module example.com/game\n")
	write("say/main.go", program("old"))
	for _, args := range [][]string{
		{"init"},
		{"add", "."},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "first"},
	} {
		_, err := Output(t.Context(), dir, "git", args...)
		require.NoError(t, err)
	}
	write("say/main.go", program("new"))
	return dir
}

func TestEachTreeBuildsItsOwnSourceUntilAFileIsShared(t *testing.T) {
	pair, err := Unpack(t.Context(), filepath.Join(checkout(t), "say"), "HEAD")
	require.NoError(t, err)
	says := func(tree Tree) string {
		program, err := tree.Build(t.Context(), "say")
		require.NoError(t, err)
		printed, err := Output(t.Context(), tree.Dir, program)
		require.NoError(t, err)
		return printed
	}
	assert.Equal(t, "new", says(pair.Today))
	assert.Equal(t, "old", says(pair.Release))

	require.NoError(t, pair.Share("say/main.go"))
	assert.Equal(t, "new", says(pair.Release))

	pair.Remove()
	assert.NoDirExists(t, pair.Release.Dir)
	assert.FileExists(t, filepath.Join(pair.Today.Dir, "say/main.go"))
}

func TestAMissingCommitOrCheckoutIsNamed(t *testing.T) {
	_, err := Unpack(t.Context(), checkout(t), "1234567")
	require.ErrorContains(t, err, "has no commit 1234567")

	_, err = Unpack(t.Context(), t.TempDir(), "HEAD")
	assert.ErrorContains(t, err, "needs a git checkout")
}
