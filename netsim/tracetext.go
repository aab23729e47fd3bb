package netsim

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/gamewire/gamewire/internal/infile"
)

// traceText strips a trace file down to bounded text: no gzip, no byte order
// mark, no UTF-16.
func traceText(r io.Reader) (io.Reader, error) {
	text := bufio.NewReader(&boundedReader{r: r})
	if startsWith(text, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, fmt.Errorf("the gzip header is cut short or damaged (%w); fetch the file again", err)
		}
		text = bufio.NewReader(&boundedReader{r: unzipped})
	}
	return infile.Text(text), nil
}

func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix)) // the boundedReader below repeats the error to the next read
	return string(head) == prefix
}

// A boundedReader fails once it has passed maxTraceBytes. Its errors are sticky.
type boundedReader struct {
	r    io.Reader
	read int
	err  error
}

func (b *boundedReader) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.r.Read(p)
	if b.read += n; b.read > maxTraceBytes {
		b.err = errors.New("more than 64 MiB of text; cut the trace short, since it loops")
	}
	return n, b.err
}

// scanAnyLines is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, !atEOF && string(data[end:]) == "\r": // an LF may follow
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}
