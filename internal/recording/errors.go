package recording

import (
	"fmt"
	"strconv"
	"strings"
)

// A lineError is a fault on a known line. Read adds the file's name.
type lineError struct {
	line  int
	cause string
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

// quote makes text from a file short, and safe to print on a terminal.
func quote(s string) string {
	const most = 60
	if runes := []rune(s); len(runes) > most {
		s = string(runes[:most]) + "..."
	}
	return strconv.Quote(s)
}

func quoteAll(names []string) string {
	const most = 64
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, quote(name))
	}
	if len(names) > most {
		list = append(list, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(list, ", ")
}
