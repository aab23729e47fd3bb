package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/infile"
)

// decompress returns the contents of r, unpacked if they are gzip.
func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return buffered, nil // a read error shows again on the next read
	}
	return gzip.NewReader(buffered)
}

// readText returns all of r as UTF-8 with "\n" line ends. Size is judged before
// anything is parsed, so that a refusal is quick.
func readText(r io.Reader, limit int) ([]byte, error) {
	var data []byte
	r, err := decompress(r)
	if err == nil {
		data, err = infile.ReadAll(infile.Text(r), limit)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the gzip data is cut short; copy or compress the file again")
	case errors.Is(err, infile.ErrTooLarge):
		return nil, fmt.Errorf("it exceeds the size limit of %d MiB, uncompressed; split it, or record fewer ticks", limit>>20)
	case err != nil:
		return nil, fmt.Errorf("cannot read it: %w", err)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("it is a zip archive or a workbook; save it as CSV, plain or gzip")
	}
	data = bytes.TrimSuffix(data, []byte("\x1a")) // the end-of-file mark of DOS
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, checkLines(data)
}

// encodingHint is for a message that quotes texts from the file.
func encodingHint(texts ...string) string {
	if slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return " (the file is not UTF-8; save it as UTF-8)"
	}
	return ""
}

func checkLines(data []byte) error {
	if bytes.Count(data, []byte("\n")) > maxLines {
		return fmt.Errorf("it exceeds the size limit of %d lines; split it, or record fewer ticks", maxLines)
	}
	n := 0
	for line := range bytes.Lines(data) {
		n++
		if len(bytes.TrimSuffix(line, []byte("\n"))) > maxLine {
			return errorAt(n, "the line exceeds the length limit of %d KiB; is this a CSV file?", maxLine>>10)
		}
	}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return errorAt(1+bytes.Count(data[:i], []byte("\n")), "the line holds binary data; if this is a CSV file, save it as UTF-8")
	}
	return nil
}
