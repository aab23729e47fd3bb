package toolchain

import (
	"os"
	"path/filepath"
	"testing"
)

// TypeScript returns the folder of the TypeScript client. It skips or fails the
// test, as [Find] does, unless Node and the folder's packages are installed.
func TypeScript(t testing.TB) string {
	t.Helper()
	Find(t, "node")
	dir := filepath.Join(Root(), "clients", "typescript")
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "esbuild")); err != nil {
		missing(t, "the TypeScript client's packages are not installed: run npm ci in clients/typescript")
	}
	return dir
}

// BundleTypeScript makes one ES module of a TypeScript file and all that it imports, and
// returns its path. The platform is "node" or "browser". The file may import the client as "gamewire".
func BundleTypeScript(t testing.TB, entry, platform string) string {
	t.Helper()
	dir := TypeScript(t)
	bundle := filepath.Join(t.TempDir(), "bundle.mjs")
	Run(t, "node", filepath.Join(dir, "test", "bundle.mjs"), entry, platform, bundle)
	return bundle
}
