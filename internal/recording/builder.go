package recording

import (
	"errors"
	"fmt"
)

// A builder fills one column.
type builder struct {
	Column
	survey
	index   int   // among the file's columns
	key     bool  // tick or id
	grouped error // a note on the first mark that was read as thousands
}

func (b *builder) take(line int, cell string, mark notation) error {
	v, grouped, err := mark.parse(cell)
	switch {
	case cell == "":
		return b.fault(line, "is empty; fill the cell in")
	case errors.Is(err, errNotNumber) && isNumber(cell):
		return b.fault(line, fmt.Sprintf("has %s, but the file's decimal mark is %q; use one mark throughout", quote(cell), mark))
	case err != nil:
		return b.fault(line, fmt.Sprintf("has %s, which %v%s; correct it", quote(cell), err, encodingHint(cell)))
	case b.key && v.kind == Float:
		return b.fault(line, fmt.Sprintf("has %s, but needs whole numbers, written in full", quote(cell)))
	case !b.add(v), b.key && b.Kind == Float:
		return b.fault(line, fmt.Sprintf("has %s, and no 64-bit type holds both that and the numbers above it exactly; split the column", quote(cell)))
	case grouped && b.grouped == nil:
		b.grouped = errorAt(line, "%s in column %s is read as %s, since the file's decimal mark is %q",
			quote(cell), quote(b.Name), b.text(b.Len()-1), mark)
	}
	return nil
}

func (b *builder) fault(line int, cause string) error {
	if !b.key {
		cause += ", or leave the column out with --columns"
	}
	return errorAt(line, "column %s %s", quote(b.Name), cause)
}
