// Package outfile writes a command's output files so that nothing is lost: an
// output never replaces an input or another output, and an existing file stays
// as it was until the whole run has succeeded.
package outfile

import (
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// otherArchives are the endings that promise a format which a Set does not write.
var otherArchives = []string{".zip", ".zst", ".xz", ".bz2", ".lz4", ".7z", ".tgz", ".xlsx"}

// A Set is the outputs of one run. It is for one goroutine at a time.
type Set struct {
	inputs  []string
	outputs []*output
}

type output struct {
	path      string // with links resolved
	file      *os.File
	gzip      *gzip.Writer // in front of file, or nil
	temporary bool         // file is renamed to path on success
}

// NewSet returns a Set that protects the given inputs. Empty paths are ignored,
// and "-" is standard input.
func NewSet(inputs ...string) *Set {
	return &Set{inputs: slices.DeleteFunc(slices.Clone(inputs), func(path string) bool { return path == "" })}
}

// Create returns a writer for path, or nil if path is empty. What it is given
// appears there on Commit. A device or a pipe is written to at once. A name
// that ends in .gz is compressed.
func (s *Set) Create(path string) (io.Writer, error) {
	if path == "" {
		return nil, nil
	}
	out, err := s.open(path)
	if err != nil {
		if detail, ok := errors.AsType[*fs.PathError](err); ok {
			err = detail.Err // its path may be the temporary one
		}
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	s.outputs = append(s.outputs, out)
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		out.gzip = gzip.NewWriter(out.file)
		return out.gzip, nil
	}
	return out.file, nil
}

func (s *Set) open(path string) (*output, error) {
	existing, err := os.Stat(path)
	switch {
	case path == "-":
		return nil, errors.New("standard output carries the result; name a file, or write ./- for one of that name")
	case slices.Contains(otherArchives, strings.ToLower(filepath.Ext(path))):
		return nil, errors.New("only gzip can be written; end the name in .gz, or leave the ending off")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case existing.IsDir():
		return nil, errors.New("it is a directory; name a file")
	case slices.ContainsFunc(s.inputs, func(input string) bool { return sameFile(input, path) }):
		return nil, errors.New("it is an input of this run; choose another name")
	case existing.Mode().IsRegular() && slices.Contains(s.inputs, "-") && isOpenAs(existing, os.Stdin):
		return nil, errors.New("it is the standard input of this run; choose another name")
	case existing.Mode().IsRegular() && isOpenAs(existing, os.Stdout):
		return nil, errors.New("standard output goes there too; give each its own name")
	default:
		// Opening also checks that the file may be written, which a rename would not.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil || !existing.Mode().IsRegular() {
			return &output{path: path, file: file}, err
		}
		file.Close()
	}

	if path, err = resolve(path); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.outputs, func(o *output) bool { return o.path == path || sameFile(o.path, path) }) {
		return nil, errors.New("another output goes there too; give each its own name")
	}
	name := filepath.Join(filepath.Dir(path), ".gamewire-"+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && existing != nil {
		_ = file.Chmod(existing.Mode().Perm()) // some file systems have no modes to keep
	}
	return &output{path: path, file: file, temporary: true}, err
}

// resolve returns an absolute path without links. The file need not exist.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		dir, name := filepath.Split(path)
		dir, err = filepath.EvalSymlinks(dir + ".")
		resolved = filepath.Join(dir, name)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(resolved)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func isOpenAs(file fs.FileInfo, open *os.File) bool {
	info, err := open.Stat()
	return err == nil && os.SameFile(file, info)
}

// Commit puts every output in its place, once all of them are safely written.
func (s *Set) Commit() error {
	for _, out := range s.outputs {
		var err error
		if out.gzip != nil {
			err = out.gzip.Close()
		}
		if err == nil && out.temporary {
			err = out.file.Sync()
		}
		if err = errors.Join(err, out.file.Close()); err != nil {
			return fmt.Errorf("cannot write %s: %w", out.path, err)
		}
	}
	for _, out := range s.outputs {
		if out.temporary {
			if err := os.Rename(out.file.Name(), out.path); err != nil {
				return err
			}
		}
	}
	s.outputs = nil
	return nil
}

// Discard removes whatever has not been committed.
func (s *Set) Discard() {
	for _, out := range s.outputs {
		out.file.Close()
		if out.temporary {
			os.Remove(out.file.Name())
		}
	}
	s.outputs = nil
}
