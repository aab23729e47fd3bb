// Package recording reads recorded game state from CSV, in the forms that
// programs, people and spreadsheets save it.
//
// A recording has a row for each entity in each tick. Two columns, the tick
// and the id, say which, and the others hold numbers. Whatever cannot be read with
// certainty is an error that names the file, the line and the cause.
package recording

import (
	"fmt"
	"slices"
	"strings"
)

// Limits on what Read accepts.
const (
	maxBytes   = 256 << 20 // of text, after decompression
	maxLines   = 16 << 20
	maxLine    = 64 << 10 // bytes in a line
	maxColumns = 1024
	maxValues  = 64 << 20 // each takes eight bytes of memory, however short its text
)

// A Recording is a table of numbers, sorted by tick and then by id. Any number
// of goroutines may read it while none changes it.
type Recording struct {
	Name     string    // of the file, for messages
	Columns  []*Column // in the file's order, Tick and ID among them
	Tick, ID *Column   // never of kind Float
	Frames   []Frame   // the ticks to play, in order
	Warnings []string  // what was skipped or assumed

	lines []int32 // the line that each row came from; nil if generated
}

// A Frame is one tick: the rows from Start up to, but not including, End.
type Frame struct{ Start, End int }

// New makes a recording of generated columns, which must be equally long and
// have one row for each tick and id.
func New(name string, tick, id *Column, state ...*Column) (*Recording, error) {
	r := &Recording{Name: name, Tick: tick, ID: id, Columns: append([]*Column{tick, id}, state...)}
	if err := r.arrange(); err != nil {
		return nil, err
	}
	return r, nil
}

// State returns the columns other than Tick and ID.
func (r *Recording) State() []*Column {
	return slices.DeleteFunc(slices.Clone(r.Columns), r.isKey)
}

func (r *Recording) isKey(c *Column) bool { return c == r.Tick || c == r.ID }

// Find returns the state column of that name, in any case.
func (r *Recording) Find(name string) (*Column, error) {
	var names []string
	for _, c := range r.State() {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("%s is not among the columns played from %s: %s", quote(name), r.Name, quoteAll(names))
}

// Keep drops every state column that is not named.
func (r *Recording) Keep(names []string) error {
	for _, name := range names {
		if _, err := r.Find(name); err != nil && indexFold([]string{r.Tick.Name, r.ID.Name}, name) < 0 {
			return err
		}
	}
	r.Columns = slices.DeleteFunc(r.Columns, func(c *Column) bool {
		return !r.isKey(c) && indexFold(names, c.Name) < 0
	})
	return nil
}

// Truncate drops all but the first n frames, where n is at least 1.
func (r *Recording) Truncate(n int) {
	if n >= len(r.Frames) {
		return
	}
	r.Frames = r.Frames[:n]
	for _, c := range r.Columns {
		c.cells = c.cells[:r.Frames[n-1].End]
	}
}

// Place says where a row came from, as FILE:LINE.
func (r *Recording) Place(row int) string {
	if r.lines == nil {
		return r.Name
	}
	return fmt.Sprintf("%s:%d", r.Name, r.lines[row])
}

func (r *Recording) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
