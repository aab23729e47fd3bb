// Package release builds programs from the checkout and from a released commit
// of it, so that the two can be measured in turns.
package release

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Commit is the release that the targets are set against.
const Commit = "0e915e9"

// A Tree is the source of the project at one commit, or as it is on disk.
type Tree struct {
	Dir string
	out string // where its programs are built
}

// A Pair is the checkout, and an earlier commit unpacked beside it.
type Pair struct {
	Today, Release Tree
	scratch        string
}

// Unpack copies a commit out of the git checkout that holds dir.
func Unpack(ctx context.Context, dir, commit string) (_ *Pair, err error) {
	root, err := Output(ctx, dir, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("comparing with the release needs a git checkout, so run this from one: %w", err)
	}
	root = strings.TrimSpace(root)
	scratch, err := os.MkdirTemp("", "gamewire-release")
	if err != nil {
		return nil, err
	}
	p := &Pair{
		Today:   Tree{root, filepath.Join(scratch, "today")},
		Release: Tree{filepath.Join(scratch, "source"), filepath.Join(scratch, "release")},
		scratch: scratch,
	}
	defer func() {
		if err != nil {
			p.Remove()
		}
	}()
	archive := filepath.Join(scratch, "source.tar")
	if _, err := Output(ctx, root, "git", "archive", "--prefix=source/", "--output", archive, "--end-of-options", commit); err != nil {
		return nil, fmt.Errorf("the checkout has no commit %s (a shallow clone needs git fetch --unshallow): %w", commit, err)
	}
	_, err = Output(ctx, scratch, "tar", "-xf", archive)
	return p, err
}

// Share puts the checkout's version of a file in the release, so that both run the same benchmark.
func (p *Pair) Share(file string) error {
	text, err := os.ReadFile(filepath.Join(p.Today.Dir, file))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.Release.Dir, file), text, 0o666)
}

// Remove deletes the copy, and all that was built.
func (p *Pair) Remove() { _ = os.RemoveAll(p.scratch) }

// Build returns the path of the program in a folder of the tree.
func (t Tree) Build(ctx context.Context, folder string) (string, error) {
	return t.compile(ctx, folder, "build")
}

// BuildTests returns the path of a folder's tests and benchmarks, as a program.
func (t Tree) BuildTests(ctx context.Context, folder string) (string, error) {
	return t.compile(ctx, folder, "test", "-c", "-vet=off")
}

func (t Tree) compile(ctx context.Context, folder string, command ...string) (string, error) {
	program := filepath.Join(t.out, command[0], filepath.Base(folder))
	// With -trimpath, the build cache serves the next copy of the same commit.
	_, err := Output(ctx, filepath.Join(t.Dir, folder), "go", append(command, "-trimpath", "-o", program)...)
	return program, err
}

// Output runs a program in dir, and returns what it printed. If it fails, that is in the error.
func Output(ctx context.Context, dir, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, printed, &complaints)
	}
	return string(printed), nil
}
