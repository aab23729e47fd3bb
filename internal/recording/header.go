package recording

import (
	"errors"
	"slices"
	"strings"
)

// headerSearch is how many lines of title and notes may precede the header.
const headerSearch = 200

// findTable takes for the header a line that some separator splits into names
// that include both keys. A title may do so too, so it takes the last such
// line above the first row.
func findTable(text string, wanted keys) (*table, error) {
	var (
		best               *table // the line that looks most like a header
		line, seen, offset int
	)
	for content := range strings.Lines(text) {
		line++
		rest := text[offset:]
		offset += len(content)
		if strings.TrimSpace(content) == "" {
			continue
		}
		if seen++; seen > headerSearch || best != nil && best.keyCount == 2 && best.mayBeRow(content) {
			break
		}
		for _, separator := range []byte(",;\t|") {
			t := &table{keys: wanted, separator: separator, line: line, text: rest}
			if t.readNames(); best == nil || t.beats(best) {
				best = t
			}
		}
	}
	if best == nil {
		return nil, errors.New("it is empty; a recording needs a header with tick and id, and rows")
	}
	if err := best.settle(); err != nil {
		return nil, err
	}
	if len(best.names) > maxColumns {
		return nil, errorAt(best.line, "%d columns exceed the limit of %d; export fewer", len(best.names), maxColumns)
	}
	return best, nil
}

func (t *table) readNames() {
	// The cap keeps an open quote in a title from reading the whole file.
	s := splitter{text: t.text[:min(len(t.text), maxLine+1)], separator: t.separator}
	if s.next() != nil {
		return
	}
	t.commented = strings.HasPrefix(s.row.cells[0], "#")
	s.row.cells[0] = t.uncomment(s.row.cells[0])
	for _, name := range s.row.cells {
		t.names = append(t.names, strings.Clone(name)) // names outlive the text
	}
	t.keyCount = t.keys.count(t.names)
}

// uncomment removes the # with which NumPy and gnuplot start a header.
func (t *table) uncomment(name string) string {
	if bare := trim(strings.TrimPrefix(name, "#")); t.keys.count([]string{bare}) > 0 {
		return bare
	}
	return name
}

// beats reports whether t is a likelier header than one that was tried earlier.
func (t *table) beats(earlier *table) bool {
	switch {
	case t.keyCount != earlier.keyCount:
		return t.keyCount > earlier.keyCount
	case t.keyCount < 2:
		return len(t.names) > len(earlier.names)
	case t.line == earlier.line, slices.EqualFunc(t.names, earlier.names, strings.EqualFold):
		return false
	case t.commented && !earlier.commented:
		return earlier.isProse() && !t.isProse() // or else it is a note below the header
	}
	return true
}

func (t *table) isProse() bool {
	return slices.ContainsFunc(t.names, func(name string) bool { return strings.ContainsAny(name, " :") })
}

// mayBeRow is true of broken rows too, so that none passes for part of a title.
func (t *table) mayBeRow(line string) bool {
	cells, numbers := splitLine(line, t.separator), 0
	for _, cell := range cells {
		if isNumber(cell) {
			numbers++
		}
	}
	return numbers > 1 || numbers == 1 && len(cells) >= len(trimEmpty(t.names))
}
