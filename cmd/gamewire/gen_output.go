package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/infile"
	"github.com/gamewire/gamewire/internal/outfile"
	"github.com/gamewire/gamewire/internal/schema"
)

// bannerRoom is far more than the first line of a generated file takes.
const bannerRoom = 4096

// A genOutput is the files that a schema should have, and the changes that
// would bring the disk into line.
type genOutput struct {
	banners []string // the first lines of the files that are this package's
	targets []genTarget

	write  []schema.File // named by their paths
	remove []string
}

// A genTarget is one language's files.
type genTarget struct {
	dir, ext string
	files    []schema.File
}

func newGenOutput(s *schema.Schema) *genOutput {
	o := &genOutput{banners: []string{s.Banner()}}
	// The package may have had another name when gen last ran.
	if last, _ := readStart(schema.GoFile, bannerRoom); bytes.HasPrefix(last, []byte(schema.BannerPrefix)) {
		o.banners = append(o.banners, firstLine(last))
	}
	return o
}

func (o *genOutput) add(dir, ext string, files []schema.File) {
	o.targets = append(o.targets, genTarget{dir, ext, files})
}

// readStart returns the text in a file's first n bytes. It overlooks what Git
// and editors do to text on Windows.
func readStart(path string, n int) ([]byte, error) {
	data, err := infile.ReadText(path, n)
	if errors.Is(err, infile.ErrTooLarge) {
		err = nil
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), err
}

func firstLine(text []byte) string {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return string(line)
}

func (o *genOutput) owns(text []byte) bool { return slices.Contains(o.banners, firstLine(text)) }

// compare works out the changes, and fails if one would cost somebody a file.
func (o *genOutput) compare() (err error) {
	for _, t := range o.targets {
		for _, file := range t.files {
			err = errors.Join(err, o.compareFile(filepath.Join(t.dir, file.Name), file.Data))
		}
		if err == nil {
			err = o.findUnwanted(t)
		}
	}
	return err
}

func (o *genOutput) compareFile(path string, want []byte) error {
	// Line ends can double the size. Any longer file differs within that much.
	switch have, err := readStart(path, 2*len(want)+bannerRoom); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case bytes.Equal(have, want):
		return nil // and an editor or a build has nothing to reload
	case len(have) == 0 || o.owns(have):
	case bytes.HasPrefix(have, []byte(schema.BannerPrefix)):
		return fmt.Errorf("%s was generated for another package; give each its own directory, or delete the file", path)
	default:
		return fmt.Errorf("%s was not written by gamewire gen, which will not replace it; move it or delete it", path)
	}
	o.write = append(o.write, schema.File{Name: path, Data: want})
	return nil
}

func (o *genOutput) findUnwanted(t genTarget) error {
	entries, err := os.ReadDir(t.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		wanted := slices.ContainsFunc(t.files, func(f schema.File) bool { return f.Name == entry.Name() })
		if wanted || !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != t.ext {
			continue
		}
		path := filepath.Join(t.dir, entry.Name())
		if text, _ := readStart(path, bannerRoom); o.owns(text) {
			o.remove = append(o.remove, path)
		}
	}
	return nil
}

func (o *genOutput) stale() error {
	paths := slices.Clone(o.remove)
	for _, file := range o.write {
		paths = append(paths, file.Name)
	}
	if len(paths) == 0 {
		return nil
	}
	return fmt.Errorf("stale output: %s; run go generate, or this command without --check", strings.Join(paths, ", "))
}

func (o *genOutput) commit() error {
	set := outfile.NewSet()
	defer set.Discard()
	for _, file := range o.write {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			return err
		}
		w, err := set.Create(file.Name)
		if err != nil {
			return err
		}
		if _, err := w.Write(file.Data); err != nil {
			return err
		}
	}
	// Removal comes first: where case is ignored, Shot.java may also be SHOT.java.
	for _, path := range o.remove {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return set.Commit()
}
