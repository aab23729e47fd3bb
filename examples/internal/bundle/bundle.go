// Package bundle builds the examples' pages. It only reads the source, so it also works
// from Go's module cache. A game of your own would run its bundler and embed the result.
package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"testing/fstest"
)

// ErrNoNode is why [Page] fails on a machine without Node.
var ErrNoNode = errors.New("building the page needs Node 20.19 or later, with npm, from https://nodejs.org")

// Page returns the files to serve for a folder of this module, such as "examples/hello/page".
// Its main.ts, which may import "gamewire", becomes the ES module main.js, and all files but
// TypeScript ones stay as they are. Each call builds anew, so the result is never stale.
// The first one on a machine also has npm fetch a few packages, into the user's cache folder.
func Page(folder string) (fs.FS, error) {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(file, "..", "..", "..", "..")
	return build(filepath.Join(root, "clients", "typescript"), filepath.Join(root, folder))
}

func build(client, page string) (fs.FS, error) {
	files, err := readAssets(os.DirFS(page))
	if err != nil {
		return nil, fmt.Errorf("the page's source is not in %s; start the example with go run, without -trimpath: %w", page, err)
	}
	modules, err := install(client)
	if err != nil {
		return nil, err
	}
	esbuild := exec.Command("node", filepath.Join(modules, "esbuild", "bin", "esbuild"), "main.ts",
		"--bundle", "--format=esm", "--log-level=error", "--alias:gamewire="+filepath.Join(client, "src", "index.ts"))
	esbuild.Dir = page
	esbuild.Env = append(os.Environ(), "NODE_PATH="+modules)
	script, err := run(esbuild)
	if err != nil {
		return nil, err
	}
	files["main.js"] = &fstest.MapFile{Data: script}
	return files, nil
}

// readAssets returns the files of a page that need no building.
func readAssets(page fs.FS) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	return files, fs.WalkDir(page, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) == ".ts" {
			return err
		}
		data, err := fs.ReadFile(page, name)
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
}

// run returns the output of one of Node's programs.
func run(cmd *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNoNode
	case err != nil:
		return nil, fmt.Errorf("building the page: %s: %w\n%s", cmd.Args[0], err, &complaints)
	}
	return out, nil
}
