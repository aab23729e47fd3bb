package infile_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/infile"
)

func TestAByteOrderMarkAloneChoosesTheEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for saved, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"\ufeffaé":              "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"a\xe9":                 "a\xe9",
		"a\x00b\x00":            "a\x00b\x00",
	} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		got, err := infile.ReadText(path, 4)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestEndlessInputStopsAtTheLimit(t *testing.T) {
	got, err := infile.ReadAll(rand.Reader, 1000)
	require.ErrorIs(t, err, infile.ErrTooLarge)
	assert.Len(t, got, 1000)
}
