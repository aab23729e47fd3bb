package recording

import (
	"strings"
	"unicode"
)

// A row is one record of a table, which quotes may spread over several lines.
type row struct {
	line   int      // on which it starts
	text   string   // as the file has it, without the last line end
	cells  []string // trimmed
	quoted []bool   // for each cell, whether it was in quotes
}

// A splitter cuts text into rows. It reads RFC 4180 and, unlike encoding/csv,
// two things that people type: blanks around a quoted cell, and quotes that are
// only characters, as in 5" gun or "Ace" Bob.
type splitter struct {
	text      string // that is still to read
	separator byte
	line      int  // on which text starts
	lenient   bool // an unclosed quote is only a character too
	row       row
}

// next reads a row into s.row, whose slices it reuses.
func (s *splitter) next() error {
	rest := s.text
	s.row = row{line: s.line, cells: s.row.cells[:0], quoted: s.row.quoted[:0]}
	for {
		cell, quoted, after, ok := s.cutCell(rest)
		if !ok {
			return errorAt(s.line+strings.Count(s.text[:len(s.text)-len(rest)], "\n"),
				`a quoted cell is not closed; remove the quote, or put the cell in quotes and write each quote inside it as ""`)
		}
		s.row.cells, s.row.quoted = append(s.row.cells, trim(cell)), append(s.row.quoted, quoted)
		if after == "" || after[0] == '\n' {
			s.row.text, s.text = s.text[:len(s.text)-len(after)], strings.TrimPrefix(after, "\n")
			s.line += 1 + strings.Count(s.row.text, "\n")
			return nil
		}
		rest = after[1:]
	}
}

// cutCell returns the first cell of text, and the rest from the separator or
// line end on. It fails on an unclosed quote.
func (s *splitter) cutCell(text string) (cell string, quoted bool, rest string, ok bool) {
	rest = s.skipBlanks(text)
	if strings.HasPrefix(rest, `"`) {
		inside, after, closed := cutQuoted(rest[1:])
		after = s.skipBlanks(after)
		switch {
		case closed && s.cellLength(after) == 0:
			return strings.ReplaceAll(inside, `""`, `"`), true, after, true
		case closed && !strings.Contains(inside, "\n"):
			rest = after // text follows, so the quotes are part of the cell
		case !s.lenient:
			return "", false, "", false
		}
	}
	rest = rest[s.cellLength(rest):]
	return text[:len(text)-len(rest)], false, rest, true
}

// cutQuoted cuts text around its first quote that is not doubled.
func cutQuoted(text string) (inside, after string, closed bool) {
	for end := 0; ; end += 2 {
		i := strings.IndexByte(text[end:], '"')
		if i < 0 {
			return "", "", false
		}
		if end += i; !strings.HasPrefix(text[end+1:], `"`) {
			return text[:end], text[end+1:], true
		}
	}
}

func (s *splitter) cellLength(text string) int {
	n := 0
	for n < len(text) && text[n] != s.separator && text[n] != '\n' {
		n++
	}
	return n
}

func (s *splitter) skipBlanks(text string) string {
	if text == "" || isDigit(text[0]) {
		return text
	}
	return strings.TrimLeftFunc(text, func(r rune) bool { return isBlank(r) && r != '\n' && r != rune(s.separator) })
}

// splitLine returns the cells of a line that is read by itself.
func splitLine(line string, separator byte) []string {
	s := splitter{text: line, separator: separator, lenient: true}
	_ = s.next() // a lenient splitter cannot fail
	return s.row.cells
}

// isBlank is true of spaces, and of the invisible marks that pasting or joining files leaves.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

func trim(s string) string {
	if s == "" || isDigit(s[0]) && isDigit(s[len(s)-1]) {
		return s // as nearly every cell is
	}
	return strings.TrimFunc(s, isBlank)
}
