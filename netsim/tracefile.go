package netsim

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"time"
)

// The limits that ReadTrace states.
const (
	maxTraceBytes  = 64 << 20
	maxTraceSlots  = 8_000_000
	maxTraceLine   = 1024
	maxTraceMillis = uint64(maxLinkTime / time.Millisecond)
)

// ReadTrace reads a link's capacity in mahimahi's format, plain or gzipped.
// Each line is a time in whole milliseconds at which 1,500 bytes may leave the
// queue. Times may repeat but not decrease, and the trace starts over at its
// last time.
//
// Blank lines, stray spaces and comments after "# " are skipped. Any line
// ending will do, and UTF-8 or, with a byte order mark, UTF-16. A trace may have
// up to 8,000,000 times, none beyond 24 hours, in 64 MiB of text with lines
// under 1,024 bytes.
//
// An error gives the line, and the file if r has a Name method as an *os.File
// does.
func ReadTrace(r io.Reader) (*Trace, error) {
	t, err := scanTrace(r)
	if err == nil {
		return t, nil
	}
	if file, ok := r.(interface{ Name() string }); ok {
		return nil, fmt.Errorf("netsim: trace %s: %w", file.Name(), err)
	}
	return nil, fmt.Errorf("netsim: trace: %w", err)
}

func scanTrace(r io.Reader) (*Trace, error) {
	text, err := traceText(r)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxTraceLine)
	lines.Split(scanAnyLines)

	t, line := new(Trace), 1
	// After a failed read the scanner still yields the cut-off line.
	for ; lines.Scan() && lines.Err() == nil; line++ {
		if err := t.addLine(lines.Bytes()); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: 1,024 bytes or longer; a trace has one time in milliseconds a line", line)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, gzip.ErrChecksum):
		return nil, fmt.Errorf("line %d: the file is cut short or damaged (%w); fetch it again", line, err)
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", line, err)
	case len(t.times) == 0:
		return nil, errors.New("no times in it; a trace has one time in milliseconds a line")
	case t.periodMillis() == 0:
		return nil, errors.New("every time is 0, so it has no length; end it with a later time")
	}
	return t, nil
}

func (t *Trace) addLine(line []byte) error {
	// The space tells a comment from a spreadsheet's #N/A, which stands for a lost time.
	line, _, _ = bytes.Cut(line, []byte("# "))
	line = bytes.TrimSpace(line)
	if len(line) == 0 || string(line) == "#" {
		return nil
	}
	var ms uint64
	for _, c := range line {
		if c < '0' || c > '9' {
			return fmt.Errorf("%.40q is not a time; write whole milliseconds in plain digits, or start a comment with # and a space", line)
		}
		if ms = ms*10 + uint64(c-'0'); ms > maxTraceMillis {
			return fmt.Errorf("%.40s ms is beyond 24 hours; count milliseconds from the start of the trace", line)
		}
	}
	switch n := len(t.times); {
	case n == maxTraceSlots:
		return errors.New("more than 8,000,000 times; cut the trace short, since it loops")
	case n > 0 && uint32(ms) < t.times[n-1]:
		return fmt.Errorf("%d comes after %d; sort the times in rising order", ms, t.times[n-1])
	}
	t.times = append(t.times, uint32(ms))
	return nil
}
