package recording

import (
	"errors"
	"strings"
)

// findNotation decides between decimal points and commas by the first cell
// that only one of them can read, such as 0,5 or 1,234.5.
//
// A cell like 1.234 reads both ways. If the file has only such cells, the mark
// is decimal where that is the custom: a comma between semicolons, and a point
// otherwise. Against the custom, the file is ambiguous.
func findNotation(t *table, columns []*builder) (notation, error) {
	custom := notation('.')
	if t.separator == ';' {
		custom = ','
	}
	var (
		found notation
		doubt error
		stop  = errors.New("found")
	)
	err := t.eachRow(func(line int, cells []string) error {
		for _, b := range columns {
			cell := cells[b.index]
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			_, grouped, errCustom := custom.parse(cell)
			_, _, errOther := custom.other().parse(cell)
			switch {
			case errCustom == nil && errOther == nil:
				if grouped && doubt == nil {
					doubt = errorAt(line, "%s in column %s is ambiguous: %q may mark decimals or thousands, and no other cell tells. "+
						"Save the file without thousands marks, and with %q as its decimal mark",
						quote(cell), quote(b.Name), custom.other(), custom)
				}
			case errCustom == nil && strings.IndexByte(cell, byte(custom)) >= 0:
				found = custom
				return stop
			case errOther == nil && strings.IndexByte(cell, byte(custom.other())) >= 0:
				found = custom.other()
				return stop
			}
		}
		return nil
	})
	switch {
	case found != 0:
		return found, nil
	case err != nil:
		return 0, err
	}
	return custom, doubt
}
