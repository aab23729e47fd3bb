package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A Choice says which columns to read. Names match in any case.
type Choice struct {
	// Tick and ID name the keys. Empty means the column of that name or,
	// failing that, the only one with a usual name, which a warning reports.
	Tick, ID string
	// Only names the other columns. Empty means all that hold numbers.
	Only []string
}

// ReadFile reads the recording in a file, as Read does.
func ReadFile(path string, choice Choice) (*Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, choice)
}

// Read reads a recording, plain or gzip. Messages call it name.
func Read(r io.Reader, name string, choice Choice) (*Recording, error) {
	if choice.Tick != "" && strings.EqualFold(choice.Tick, choice.ID) {
		return nil, fmt.Errorf("--tick and --id both name %s; give each its own column", quote(choice.Tick))
	}
	rec := &Recording{Name: name}
	err := rec.read(r, choice)
	if _, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rec, nil
}

func (r *Recording) read(from io.Reader, choice Choice) error {
	text, err := readText(from, maxBytes)
	if err != nil {
		return err
	}
	t, err := findTable(string(text), newKeys(choice))
	if err != nil {
		return err
	}
	r.reportKeys(t)
	columns, err := chooseColumns(t, choice.Only)
	if err != nil {
		return err
	}
	if err := r.survey(t, columns); err != nil {
		return err
	}
	columns = slices.DeleteFunc(columns, func(b *builder) bool { return r.skips(b, len(choice.Only) > 0) })
	if err := r.fill(t, columns); err != nil {
		return err
	}
	return r.arrange()
}

func chooseColumns(t *table, only []string) ([]*builder, error) {
	for _, name := range only {
		if name == "" || t.index(name) < 0 {
			return nil, errorAt(t.line, "--columns names %s, but the header has %s%s", quote(name), quoteAll(t.names), encodingHint(t.names...))
		}
	}
	var columns []*builder
	for i, name := range t.names {
		key := slices.Contains(t.keyAt[:], t.index(name))
		if len(only) > 0 && !key && indexFold(only, name) < 0 {
			continue
		}
		if first := t.index(name); first < i && name != "" {
			return nil, errorAt(t.line, "columns %d and %d are both named %s; rename one%s", first+1, i+1, quote(name), encodingHint(name))
		}
		columns = append(columns, &builder{Column: Column{Name: name}, index: i, key: key})
	}
	return columns, nil
}

// survey finds the rows, and what each column holds.
func (r *Recording) survey(t *table, columns []*builder) error {
	err := t.eachRow(func(row *row) error {
		if r.lines = append(r.lines, int32(row.line)); len(r.lines)*len(columns) > maxValues {
			return errorAt(row.line, "the recording exceeds the limit of %d values; split it, or choose fewer with --columns", maxValues)
		}
		for _, b := range columns {
			b.see(t, row, b.index)
		}
		return nil
	})
	if err == nil && len(r.lines) == 0 {
		return errorAt(t.line, "the header has no rows below it")
	}
	return err
}

// skips reports whether a column is left out, and warns of it. One that was
// asked for by name never is.
func (r *Recording) skips(b *builder, named bool) bool {
	switch {
	case b.key, named:
		return false
	case b.Name == "":
		if b.numbers+b.words > 0 {
			r.warnf("%s: column %d has no name, and is skipped", r.Name, b.index+1)
		}
	case b.numbers+b.words == 0:
		r.warnf("%s: column %s is empty, and is skipped", r.Name, quote(b.Name))
	case b.words > b.numbers:
		r.warnf("%s: column %s holds text, such as %s, and is skipped", r.Name, quote(b.Name), quote(b.word))
	default:
		return false
	}
	return true
}

// fill reads the numbers of the columns that are played.
func (r *Recording) fill(t *table, columns []*builder) error {
	mark, err := findNotation(t.custom(), columns)
	if err != nil {
		return err
	}
	err = t.eachRow(func(row *row) error {
		for _, b := range columns {
			if err := b.take(row.line, row.cells[b.index], mark); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, b := range columns {
		c := new(b.Column) // a copy, since the builder holds on to the file's text
		r.Columns = append(r.Columns, c)
		if b.index == t.keyAt[0] {
			r.Tick = c
		} else if b.key {
			r.ID = c
		}
		if hint := encodingHint(c.Name); hint != "" {
			r.warnf("%s: column %s has a name that cannot be shown%s", r.Name, quote(c.Name), hint)
		}
		if b.grouped != nil {
			r.warnf("%s:%v", r.Name, b.grouped)
		}
	}
	return nil
}
