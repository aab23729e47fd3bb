package recording

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// headerSearch is how many lines of title and notes may precede the header.
const headerSearch = 200

// A table is CSV text whose header has been found.
type table struct {
	names     []string // trimmed; some may be empty
	separator rune
	line      int    // of the header
	above     int    // lines above text
	text      []byte // from the header on
}

// findTable takes for the header the first line that some separator splits
// into names that include tick and id.
func findTable(text []byte) (*table, error) {
	var (
		closest            *table // the line that looks most like a header
		line, seen, offset int
	)
	for content := range bytes.Lines(text) {
		line++
		rest := text[offset:]
		offset += len(content)
		if len(bytes.TrimSpace(content)) == 0 {
			continue
		}
		if seen++; seen > headerSearch {
			break
		}
		for _, separator := range ",;\t|" {
			t := &table{separator: separator, line: line, above: line - 1, text: rest}
			t.readNames()
			if t.keys() == 2 {
				return t, t.checkWidth()
			}
			if closest == nil || t.keys() > closest.keys() || t.keys() == closest.keys() && len(t.names) > len(closest.names) {
				closest = t
			}
		}
	}
	if closest == nil {
		return nil, errors.New("it is empty; a recording needs a header with tick and id, and rows")
	}
	missing := `columns "tick" and "id"`
	if closest.index("tick") >= 0 {
		missing = `column "id"`
	} else if closest.index("id") >= 0 {
		missing = `column "tick"`
	}
	return nil, errorAt(closest.line, "no header has the %s; this line has %s. Name the columns, with commas, semicolons or tabs between them",
		missing, quoteAll(closest.names))
}

func (t *table) readNames() {
	// The cap keeps an open quote in a title from reading the whole file.
	t.names, _, _ = t.newReader(t.text[:min(len(t.text), maxLine+1)]).next()
	if len(t.names) > 0 && strings.HasPrefix(t.names[0], "#") {
		// NumPy and gnuplot write the header as a comment.
		if name := trim(t.names[0][1:]); isKeyName(name) {
			t.names[0] = name
		}
	}
}

func (t *table) checkWidth() error {
	if len(t.names) > maxColumns {
		return errorAt(t.line, "%d columns exceed the limit of %d; export fewer", len(t.names), maxColumns)
	}
	return nil
}

func (t *table) index(name string) int { return indexFold(t.names, name) }

// keys counts how many of tick and id the header has.
func (t *table) keys() int { return min(t.index("tick")+1, 1) + min(t.index("id")+1, 1) }

// eachRow calls visit with the cells of each row, as many as there are names,
// until it fails. The slice is reused. Blank rows, comments and repeats of the
// header, as in files that were joined, are not rows.
func (t *table) eachRow(visit func(line int, cells []string) error) error {
	named := len(trimEmpty(t.names))
	tick, id := t.index("tick"), t.index("id")
	for r := t.newReader(t.text); ; {
		cells, line, err := r.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		filled := len(trimEmpty(cells))
		switch {
		case filled == 0, line == t.line:
			continue
		case strings.HasPrefix(cells[0], "#") && (filled == 1 || tick == 0 && strings.HasPrefix(cells[0], "# ")):
			continue
		case len(cells) < named:
			return errorAt(line, "the row has %d cells, but the header has %d; complete or remove it", len(cells), named)
		case filled > len(t.names):
			return errorAt(line, "the row has %d cells, but the header has %d; put quotes around cells that contain %q",
				filled, len(t.names), t.separator)
		case strings.EqualFold(cells[id], "id") && slices.EqualFunc(cells[:named], t.names[:named], strings.EqualFold):
			continue
		}
		for len(cells) < len(t.names) {
			cells = append(cells, "")
		}
		if err := visit(line, cells[:len(t.names)]); err != nil {
			return err
		}
	}
}

// A rowReader splits text into rows of trimmed cells.
type rowReader struct {
	table *table
	text  []byte
	csv   *csv.Reader
}

func (t *table) newReader(text []byte) rowReader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma = t.separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = t.separator != '\t' // it would trim away empty cells
	r.ReuseRecord = true
	return rowReader{t, text, r}
}

func (r rowReader) next() (cells []string, line int, err error) {
	start := r.csv.InputOffset()
	cells, err = r.csv.Read()
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		line = r.table.above + fault.StartLine
		if !errors.Is(err, csv.ErrBareQuote) {
			return nil, line, errorAt(line, `a quoted cell is not closed, or has text after its closing quote; write a quote inside it as ""`)
		}
		// A quote inside an unquoted cell, as in 5" gun, is only a character.
		// Lazy quotes apply to this row alone, since they let an open quote
		// swallow the rows below it.
		lazy := r.table.newReader(r.text[start:r.csv.InputOffset()]).csv
		lazy.LazyQuotes = true
		cells, err = lazy.Read()
	} else if err == nil {
		line, _ = r.csv.FieldPos(0)
		line += r.table.above
	}
	for i := range cells {
		cells[i] = trim(cells[i])
	}
	return cells, line, err
}

// trim removes spaces, and the invisible marks that pasting leaves.
func trim(s string) string {
	if s == "" || isDigit(s[0]) && isDigit(s[len(s)-1]) {
		return s // as nearly every cell is
	}
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
	})
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

func isKeyName(name string) bool {
	return strings.EqualFold(name, "tick") || strings.EqualFold(name, "id")
}
