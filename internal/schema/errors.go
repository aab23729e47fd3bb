package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a line of the user's source.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A Mistake is one thing wrong with a schema.
type Mistake struct {
	Pos   Pos
	Cause string
}

// Mistakes collects all that is wrong with a schema, to be reported at once.
type Mistakes []Mistake

// maxMistakes is more than anyone mends in one go. A wrong file can have a million.
const maxMistakes = 1000

// Add records a mistake, unless it is there already or the list is full.
func (m *Mistakes) Add(pos Pos, format string, args ...any) {
	if len(*m) >= maxMistakes {
		return
	}
	if one := (Mistake{pos, fmt.Sprintf(format, args...)}); !slices.Contains(*m, one) {
		*m = append(*m, one)
	}
}

// Err returns the mistakes in the order of the source, or nil if there are none.
func (m Mistakes) Err() error {
	if len(m) == 0 {
		return nil
	}
	slices.SortStableFunc(m, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return m
}

// Error gives a line to each mistake, as file:line: cause.
func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, one := range m {
		lines[i] = one.Pos.String() + ": " + one.Cause
	}
	if len(m) >= maxMistakes {
		lines = append(lines, fmt.Sprintf("the report stops at the limit of %d mistakes", maxMistakes))
	}
	return strings.Join(lines, "\n")
}
