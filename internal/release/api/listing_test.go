package api

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestUpdateRewritesTheListing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "go.txt")
	require.ErrorContains(t, check(path, []string{"c", "a"}, false), "+ a\n+ c\n")
	require.NoFileExists(t, path)
	require.NoError(t, check(path, []string{"c", "a", "c"}, true))
	require.NoError(t, check(path, []string{"c", "a"}, false))

	require.ErrorContains(t, check(path, []string{"a", "b"}, false), "- c\n+ b\n")
	require.Equal(t, "a\nc\n", string(must(os.ReadFile(path))))
	require.NoError(t, check(path, []string{"b", "a"}, true))
	require.Equal(t, "a\nb\n", string(must(os.ReadFile(path))))
}
