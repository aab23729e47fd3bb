package recording

import (
	"errors"
	"strings"
)

// A survey is a first look at a column: whether it holds numbers or text, and
// what it says of the decimal mark.
type survey struct {
	numbers, words int
	word           string // the first cell that is not a number

	barePoint bool     // an unquoted number between commas has a decimal point
	mark      notation // of the first cell that only one notation reads, or zero
	markLine  int
	doubt     string // the first cell that both read, and the custom as thousands
	doubtLine int
}

func (s *survey) see(t *table, r *row, index int) {
	cell := r.cells[index]
	switch {
	case cell == "":
		return
	case !isNumber(cell):
		if s.words++; s.words == 1 {
			s.word = cell
		}
		return
	}
	if s.numbers++; s.barePoint || !strings.ContainsAny(cell, ".,") {
		return
	}
	if t.separator == ',' && !r.quoted[index] {
		_, _, err := notation('.').parse(cell)
		s.barePoint = err == nil
	}
	if s.mark == 0 {
		s.vote(r.line, cell, t.custom())
	}
}

func (s *survey) vote(line int, cell string, custom notation) {
	_, grouped, errCustom := custom.parse(cell)
	_, _, errOther := custom.other().parse(cell)
	switch {
	case errCustom == nil && errOther == nil:
		if grouped && s.doubt == "" {
			s.doubt, s.doubtLine = cell, line
		}
	case errCustom == nil && strings.IndexByte(cell, byte(custom)) >= 0:
		s.mark, s.markLine = custom, line
	case errOther == nil && strings.IndexByte(cell, byte(custom.other())) >= 0:
		s.mark, s.markLine = custom.other(), line
	}
}

// isNumber reports whether a cell is a number, of any size, in either notation.
func isNumber(cell string) bool {
	if isPlainNumber(cell) {
		return true
	}
	_, _, err := notation('.').parse(cell)
	if errors.Is(err, errNotNumber) {
		_, _, err = notation(',').parse(cell)
	}
	return !errors.Is(err, errNotNumber)
}

// isPlainNumber is a quick test for the likes of 12 and -1.5.
func isPlainNumber(cell string) bool {
	s := strings.TrimPrefix(cell, "-")
	n := countDigits(s)
	return n > 0 && (n == len(s) || s[n] == '.' && countDigits(s[n+1:]) == len(s)-n-1)
}
