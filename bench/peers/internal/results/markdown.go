package results

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Markdown gives the targets and then every table.
func (r *Results) Markdown() string {
	text := fmt.Sprintf("# Gamewire beside its peers\n\n%s\n\n%s", r.Machine, Targets(r.Tables...))
	for _, t := range r.Tables {
		text += t.Markdown()
	}
	return text
}

// Targets gives the tables' checks as one Markdown table.
func Targets(tables ...Table) string {
	cells := [][]string{{"Case", "Measure", "Figure", "Target", "Verdict", "Notes"}}
	for _, t := range tables {
		for _, c := range t.Checks {
			target, verdict := fmt.Sprintf("%s %g", c.Bound, c.Target), "met"
			switch {
			case c.Bound == Reported:
				target, verdict = "", ""
			case !c.Met():
				verdict = "MISSED"
			case slices.ContainsFunc(c.Notes, func(note string) bool { return strings.HasSuffix(note, "saturated") }):
				verdict = "met, but not at the stated load"
			}
			cells = append(cells, []string{t.ID, c.Measure, fmt.Sprintf("%.3f", c.Figure), target, verdict, strings.Join(c.Notes, "; ")})
		}
	}
	if len(cells) == 1 {
		return ""
	}
	return "## Targets\n\n" + grid(cells)
}

// Markdown gives the table under its title.
func (t *Table) Markdown() string {
	cells := [][]string{{""}}
	for _, c := range t.Columns {
		cells[0] = append(cells[0], c.Heading)
	}
	cells[0] = append(cells[0], "Notes")
	for _, row := range t.Rows {
		line := []string{row.Name}
		for _, c := range t.Columns {
			line = append(line, c.format(row))
		}
		cells = append(cells, append(line, strings.Join(t.notes(row), "; ")))
	}
	return fmt.Sprintf("## %s\n\n%s", t.Title, grid(cells))
}

// notes also warns of a merged row, whose figures do not compare with the others.
func (t *Table) notes(row Row) []string {
	if slices.ContainsFunc(t.Rows, func(other Row) bool { return other.Measured.After(row.Measured) }) {
		return append(slices.Clip(row.Notes), "from an earlier run")
	}
	return row.Notes
}

func (c Column) format(row Row) string {
	if v, ok := row.Values[c.Key]; ok {
		return strconv.FormatFloat(v, 'f', c.Decimals, 64)
	}
	return ""
}

// grid aligns the cells, and leaves out a column that has only its heading.
func grid(cells [][]string) string {
	lines := make([]string, len(cells))
	rule := ""
	for column := range cells[0] {
		if !slices.ContainsFunc(cells[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		width := 0
		for _, row := range cells {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		for i, row := range cells {
			lines[i] += fmt.Sprintf("| %-*s ", width, row[column])
		}
		rule += "|" + strings.Repeat("-", width+2)
	}
	return strings.Join(slices.Insert(lines, 1, rule), "|\n") + "|\n\n"
}
