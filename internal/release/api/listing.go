// Package api compares the product with the snapshots in the repository's api
// folder, so that a change to anything public shows in its commit. Only tests
// import it.
package api

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/toolchain"
)

var update = flag.Bool("update", false, "rewrite the listings in api")

// Check fails the test unless the named file in api lists exactly these
// features. With -update it rewrites the file instead.
func Check(t *testing.T, file string, features []string) {
	t.Helper()
	if err := check(filepath.Join(toolchain.Root(), "api", file), features, *update); err != nil {
		t.Error(err)
	}
}

func check(path string, features []string, rewrite bool) error {
	if rewrite {
		return os.WriteFile(path, []byte(marked("", without(features, nil))), 0o666)
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	gone, fresh := without(listed, features), without(features, listed)
	if len(gone)+len(fresh) == 0 {
		return nil
	}
	return fmt.Errorf("%s is out of date; run this test with -update, and give each break an upgrade step in CHANGELOG.md:\n%s%s",
		path, marked("- ", gone), marked("+ ", fresh))
}

// without returns the lines of a that are not in b, sorted and once each.
func without(a, b []string) []string {
	b = slices.Sorted(slices.Values(b))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(a))), func(line string) bool {
		_, found := slices.BinarySearch(b, line)
		return found
	})
}

func marked(mark string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(mark + line + "\n")
	}
	return text.String()
}
