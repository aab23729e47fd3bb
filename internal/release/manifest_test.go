package release

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The manifest is in sha256sum's form, with paths from the top of the
// repository. It also guards the samples that other packages' tests read.
func TestFrozenFilesAreAsReleased(t *testing.T) {
	listed := map[string]bool{}
	for line := range strings.Lines(readText(t, "testdata/v1.sha256")) {
		want, path, ok := strings.Cut(strings.TrimSpace(line), "  ")
		require.True(t, ok, line)
		listed[path] = true
		data := must(os.ReadFile(filepath.Join("..", "..", path)))
		if filepath.Ext(path) != ".gwdemo" { // all else is text
			data = []byte(readText(t, filepath.Join("..", "..", path)))
		}
		got := fmt.Sprintf("%x", sha256.Sum256(data))
		assert.True(t, got == want, "%s has changed since its release; restore it, and put new samples in a new file", path)
	}
	require.NoError(t, fs.WalkDir(os.DirFS("."), "testdata/v1", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			assert.True(t, listed["internal/release/"+path], "%s is not in testdata/v1.sha256", path)
		}
		return err
	}))
}
