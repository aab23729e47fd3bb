package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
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
		data, err = io.ReadAll(io.LimitReader(r, int64(limit)+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the gzip data is cut short; copy or compress the file again")
	case err != nil:
		return nil, fmt.Errorf("cannot read it: %w", err)
	case len(data) > limit:
		return nil, fmt.Errorf("it exceeds the size limit of %d MiB, uncompressed; split it, or record fewer ticks", limit>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("it is a zip archive or a workbook; save it as CSV, plain or gzip")
	}
	if enc := detectEncoding(data); enc != nil {
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("cannot decode its text: %w; save it as UTF-8", err)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	data = bytes.TrimSuffix(data, []byte("\x1a")) // the end-of-file mark of DOS
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data, checkLines(data)
}

// detectEncoding returns nil for UTF-8. UTF-16 without a byte-order mark shows
// in the zero half of its first two characters.
func detectEncoding(data []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	zeroHalf := func(i int) bool {
		return len(data) >= 4 && data[i] == 0 && data[i+2] == 0 && data[1-i] != 0
	}
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), zeroHalf(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), zeroHalf(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case starts("\ufeff"), utf8.Valid(data):
		return nil
	}
	return charmap.Windows1252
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
		return errorAt(1+bytes.Count(data[:i], []byte("\n")), "the line holds binary data; is this a CSV file?")
	}
	return nil
}
