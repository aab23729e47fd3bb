package recording

import (
	"errors"
	"fmt"
)

// A builder fills one column. Whether a word in it is a fault or ordinary text
// is known only at the end, so it counts both and remembers the first fault.
type builder struct {
	Column
	index int  // among the file's columns
	key   bool // tick or id

	numbers, words int
	word           string     // the first cell that is not a number
	fault          *lineError // the first cell that could not be kept
	grouped        error      // a note on the first mark that was read as thousands
}

func (b *builder) take(line int, cell string, mark notation) {
	if cell == "" {
		b.fail(line, "is empty; fill the cell in")
		return
	}
	v, grouped, err := mark.parse(cell)
	if errors.Is(err, errNotNumber) {
		b.takeWord(line, cell, mark)
		return
	}
	b.numbers++
	switch {
	case b.fault != nil:
	case err != nil:
		b.fail(line, fmt.Sprintf("has %s, which %v; correct it", quote(cell), err))
	case b.key && v.kind == Float:
		b.fail(line, fmt.Sprintf("has %s, but needs whole numbers, written in full", quote(cell)))
	case !b.add(v), b.key && b.Kind == Float:
		b.fail(line, fmt.Sprintf("has %s, and no 64-bit type holds both that and the numbers above it exactly; split the column", quote(cell)))
	case grouped && b.grouped == nil:
		b.grouped = errorAt(line, "%s in column %s is read as %s, since the file's decimal mark is %q",
			quote(cell), quote(b.Name), b.text(b.Len()-1), mark)
	}
}

func (b *builder) takeWord(line int, cell string, mark notation) {
	if _, _, err := mark.other().parse(cell); err == nil {
		b.numbers++
		b.fail(line, fmt.Sprintf("has %s, but the file's decimal mark is %q; use one mark throughout", quote(cell), mark))
		return
	}
	if b.words++; b.words == 1 {
		b.word = cell
		b.fail(line, fmt.Sprintf("has %s, which %v; correct it", quote(cell), errNotNumber))
	}
}

func (b *builder) fail(line int, cause string) {
	if b.fault != nil {
		return
	}
	if !b.key {
		cause += ", or leave the column out with --columns"
	}
	b.fault = &lineError{line, fmt.Sprintf("column %s %s", quote(b.Name), cause)}
}
