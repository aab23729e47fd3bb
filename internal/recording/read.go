package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// ReadFile reads the recording in a file, as Read does.
func ReadFile(path string, only []string) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, only)
}

// Read reads a recording, plain or gzip. Messages call it name. If only is not
// empty, then tick, id and the columns that it names are read, and no others.
func Read(r io.Reader, name string, only []string) (*Recording, error) {
	rec := &Recording{Name: name}
	err := rec.read(r, only)
	if _, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rec, nil
}

func (r *Recording) read(from io.Reader, only []string) error {
	text, err := readText(from, maxBytes)
	if err != nil {
		return err
	}
	t, err := findTable(text)
	if err != nil {
		return err
	}
	columns, err := chooseColumns(t, only)
	if err != nil {
		return err
	}
	mark, err := findNotation(t, columns)
	if err != nil {
		return err
	}
	err = t.eachRow(func(line int, cells []string) error {
		if r.lines = append(r.lines, int32(line)); len(r.lines)*len(columns) > maxValues {
			return errorAt(line, "the recording exceeds the limit of %d values; split it, or choose fewer with --columns", maxValues)
		}
		for _, b := range columns {
			if b.take(line, cells[b.index], mark); b.key && b.fault != nil {
				return b.fault
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(r.lines) == 0 {
		return errorAt(t.line, "the header has no rows below it")
	}
	if err := r.adopt(columns, len(only) > 0); err != nil {
		return err
	}
	return r.arrange()
}

func chooseColumns(t *table, only []string) ([]*builder, error) {
	for _, name := range only {
		if name == "" || t.index(name) < 0 {
			return nil, errorAt(t.line, "--columns names %s, but the header has %s", quote(name), quoteAll(t.names))
		}
	}
	var columns []*builder
	for i, name := range t.names {
		key := isKeyName(name)
		if len(only) > 0 && !key && indexFold(only, name) < 0 {
			continue
		}
		if first := t.index(name); first < i && name != "" {
			return nil, errorAt(t.line, "columns %d and %d are both named %s; rename one", first+1, i+1, quote(name))
		}
		columns = append(columns, &builder{Column: Column{Name: name}, index: i, key: key})
	}
	return columns, nil
}

// adopt keeps the columns of numbers. Others are skipped, unless they were
// asked for by name.
func (r *Recording) adopt(columns []*builder, named bool) error {
	var first *lineError
	for _, b := range columns {
		switch {
		case b.Name == "":
			if b.numbers+b.words > 0 {
				r.warnf("%s: column %d has no name, and is skipped", r.Name, b.index+1)
			}
		case !named && b.numbers+b.words == 0:
			r.warnf("%s: column %s is empty, and is skipped", r.Name, quote(b.Name))
		case !named && b.words > b.numbers:
			r.warnf("%s: column %s holds text, such as %s, and is skipped", r.Name, quote(b.Name), quote(b.word))
		case b.fault != nil:
			if first == nil || b.fault.line < first.line {
				first = b.fault
			}
		default:
			r.Columns = append(r.Columns, &b.Column)
			if b.grouped != nil {
				r.warnf("%s:%v", r.Name, b.grouped)
			}
		}
	}
	if first != nil {
		return first
	}
	find := func(name string) *Column {
		return r.Columns[slices.IndexFunc(r.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) })]
	}
	r.Tick, r.ID = find("tick"), find("id")
	return nil
}
