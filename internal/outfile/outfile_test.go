package outfile_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/outfile"
)

// inFolder moves to a new folder that holds one file, "old".
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("old", []byte("before"), 0o600))
}

func write(t *testing.T, set *outfile.Set, paths ...string) {
	for _, path := range paths {
		w, err := set.Create(path)
		require.NoError(t, err)
		_, err = io.WriteString(w, "after")
		require.NoError(t, err)
	}
}

func folder(t *testing.T) map[string]string {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(entry.Name())
		require.NoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestOutputsAppearOnlyOnCommit(t *testing.T) {
	inFolder(t)
	set := outfile.NewSet()
	write(t, set, "old", "new")
	set.Discard()
	assert.Equal(t, map[string]string{"old": "before"}, folder(t))

	write(t, set, "old", "new", os.DevNull)
	require.NoError(t, set.Commit())
	set.Discard()
	assert.Equal(t, map[string]string{"old": "after", "new": "after"}, folder(t))
}

func TestAnOutputKeepsItsLinkAndItsMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege on Windows")
	}
	inFolder(t)
	require.NoError(t, os.Symlink("old", "link"))
	_, err := outfile.NewSet("old").Create("link")
	require.ErrorContains(t, err, "it is an input")

	set := outfile.NewSet()
	write(t, set, "link")
	require.NoError(t, set.Commit())
	assert.Equal(t, map[string]string{"old": "after", "link": "after"}, folder(t))
	info, err := os.Stat("old")
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestUnsafePathsAreRefused(t *testing.T) {
	inFolder(t)
	require.NoError(t, os.Link("old", "twin"))
	set := outfile.NewSet("", "old")
	defer set.Discard()
	write(t, set, "new")
	for path, want := range map[string]string{
		"./old":                         "it is an input",
		"twin":                          "it is an input",
		"./new":                         "another output",
		".":                             "it is a directory",
		filepath.Join("absent", "file"): "cannot write absent",
	} {
		_, err := set.Create(path)
		assert.ErrorContains(t, err, want, path)
	}
}
