package recording

import (
	"slices"
	"strings"
)

// A table is CSV text whose header has been found.
type table struct {
	names     []string // trimmed; some may be empty
	separator byte
	line      int    // of the header
	commented bool   // the header starts with #
	text      string // from the header on

	keys     keys
	keyCount int    // how many of them the names may have
	keyAt    [2]int // their columns, once settled
}

func (t *table) index(name string) int { return indexFold(t.names, name) }

// A shape is what a header asks of a row.
type shape struct {
	*table
	named    int // cells up to the last that has a name
	tick, id int
}

// eachRow calls visit with each row, which has as many cells as there are
// names, until it fails. The row is reused. Blank rows, comments and repeats of
// the header, as in files that were joined, are not rows.
func (t *table) eachRow(visit func(*row) error) error {
	want := shape{t, len(trimEmpty(t.names)), t.keyAt[0], t.keyAt[1]}
	for s := (splitter{text: t.text, separator: t.separator, line: t.line}); s.text != ""; {
		if err := s.next(); err != nil {
			return err
		}
		r := &s.row
		ignored := want.ignores(r)
		if err := want.checkSpan(r, ignored); err != nil {
			return err
		}
		switch filled := len(trimEmpty(r.cells)); {
		case ignored:
			continue
		case len(r.cells) < want.named:
			return errorAt(r.line, "the row has %d cells, but the header has %d; complete or remove it", len(r.cells), want.named)
		case filled > len(t.names):
			return errorAt(r.line, "the row has %d cells, but the header has %d; put quotes around cells that contain %q",
				filled, len(t.names), t.separator)
		}
		for len(r.cells) < len(t.names) {
			r.cells, r.quoted = append(r.cells, ""), append(r.quoted, false)
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

func (s shape) ignores(r *row) bool {
	cells := trimEmpty(r.cells)
	switch {
	case len(cells) == 0, r.line == s.line:
		return true
	case strings.HasPrefix(cells[0], "#") && (len(cells) == 1 || s.tick == 0 && strings.HasPrefix(cells[0], "# ")):
		return true
	}
	return len(cells) == s.named && slices.EqualFunc(cells[1:], s.names[1:s.named], strings.EqualFold) &&
		strings.EqualFold(s.uncomment(cells[0]), s.names[0])
}

// checkSpan refuses a row whose lines would be more rows if its quotes were only
// characters. Two stray quotes make valid CSV of everything between them.
func (s shape) checkSpan(r *row, ignored bool) error {
	if !strings.Contains(r.text, "\n") {
		return nil
	}
	found := false
	for i, line := range strings.Split(r.text, "\n") {
		if !s.fits(splitLine(line, s.separator)) && !s.fits(strings.Split(line, string(s.separator))) {
			continue
		}
		if found || ignored {
			return errorAt(r.line, "a quoted cell runs on to line %d, and takes in line %d, which looks like a row; "+
				"remove the stray quotes, or the line breaks in the cell", r.line+strings.Count(r.text, "\n"), r.line+i)
		}
		found = true
	}
	return nil
}

func (s shape) fits(cells []string) bool {
	isKey := func(i int) bool { return isNumber(trim(strings.ReplaceAll(cells[i], `"`, ""))) }
	return len(cells) >= s.named && isKey(s.tick) && isKey(s.id)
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
