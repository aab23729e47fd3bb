package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/gamewire/gamewire/internal/infile"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/shipped"
)

// maxGenerated has room for the code of the largest schema.
const maxGenerated = 256 << 20

func readBuild(path string) (*shipped.Build, error) {
	text, err := infile.ReadText(path, maxGenerated)
	if errors.Is(err, infile.ErrTooLarge) {
		return nil, fmt.Errorf("%s exceeds the size limit of %d MiB", path, maxGenerated>>20)
	} else if err != nil {
		return nil, err
	}
	build, err := shipped.Parse(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give --against the one that shipped", path, err)
	}
	return build, nil
}

// checkAgainst fails unless s serves the clients of the build whose generated code is at path.
func checkAgainst(out io.Writer, s *schema.Schema, path string) error {
	build, err := readBuild(path)
	if err != nil {
		return err
	}
	verdict, served := build.Compare(s)
	if !served {
		return fmt.Errorf("against %s, %s", path, verdict)
	}
	_, err = fmt.Fprintf(out, "against %s, %s\n", path, verdict)
	return err
}

// explainStale adds to an error about stale output what sort of change that lacks.
func explainStale(stale error, s *schema.Schema) error {
	if stale == nil {
		return nil
	}
	build, err := readBuild(schema.GoFile)
	if err != nil {
		return stale
	}
	verdict, _ := build.Compare(s)
	return fmt.Errorf("%w\nagainst %s, %s", stale, schema.GoFile, verdict)
}
