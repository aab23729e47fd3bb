// Package infile reads the text files that users give us, none of which may be endless.
package infile

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge means that a file is longer than its limit.
var ErrTooLarge = errors.New("the file is too large")

// Text returns r without its byte order mark, and as UTF-8 if the mark says
// UTF-16. Without a mark the bytes pass unchanged, valid or not.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns a file's bytes, as [ReadAll] does.
func Read(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f, limit)
}

// ReadText returns a file's [Text], as [ReadAll] does.
func ReadText(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(Text(f), limit)
}

// ReadAll reads r to its end. If it has more than limit bytes, ReadAll returns
// that many and [ErrTooLarge]. It trusts no stated size, since a pipe has none.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err == nil && len(data) > limit {
		return data[:limit], ErrTooLarge
	}
	return data, err
}
