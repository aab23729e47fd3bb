package xmlfront

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/gamewire/gamewire/internal/infile"
)

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)["']`)

// toUTF8 converts a file by its byte order mark or, failing that, the encoding
// that its opening declares (XML 1.0, appendix F). It ends each line with \n alone.
func toUTF8(data []byte) ([]byte, error) {
	encoding := unicode.UTF8
	switch match := declaredEncoding.FindSubmatch(data); {
	case bytes.HasPrefix(data, []byte("<\x00")):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00<")):
		encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	// .NET declares UTF-16 for any XML that it writes to a string, however that is then saved.
	case match != nil && !strings.HasPrefix(strings.ToLower(string(match[1])), "utf-16"):
		var err error
		if encoding, err = htmlindex.Get(string(match[1])); err != nil {
			return nil, fmt.Errorf("unknown encoding %q; save the file as UTF-8", match[1])
		}
	}
	text, err := io.ReadAll(encoding.NewDecoder().Reader(infile.Text(bytes.NewReader(data))))
	if err != nil {
		return nil, fmt.Errorf("%w; save the file as UTF-8", err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}
