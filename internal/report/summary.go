// Package report presents the result of a replay: as a few lines for a
// terminal, and as one self-contained web page.
//
// Names come from the user's file. In both forms they are only ever text.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gamewire/gamewire/internal/replay"
)

// summaryColumns is how many of the costliest columns the summary lists.
const summaryColumns = 8

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// A cost is one line of the table of columns.
type cost struct {
	replay.ColumnCost
	Percent float64 // of the state
}

// costs lists columns from the costliest down, those beyond most as one, and then framing.
func costs(r *replay.Result, most int) []cost {
	columns := slices.SortedStableFunc(slices.Values(r.Columns), func(a, b replay.ColumnCost) int {
		return cmp.Compare(b.BitsPerTick, a.BitsPerTick)
	})
	if len(columns) > most+1 {
		others := replay.ColumnCost{Name: fmt.Sprintf("(%d others)", len(columns)-most)}
		for _, c := range columns[most:] {
			others.BitsPerTick += c.BitsPerTick
		}
		columns = append(columns[:most], others)
	}
	columns = append(columns, replay.ColumnCost{Name: "(framing)", Encoding: "headers, ids, what changed, the model", BitsPerTick: r.FramingBitsPerTick()})

	var list []cost
	for _, c := range columns {
		c.Name = plain(c.Name)
		list = append(list, cost{c, 100 * c.BitsPerTick / (8 * r.StateBytesPerTick)})
	}
	return list
}

// plain spells out the characters that would steer a terminal or reorder text.
func plain(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Summary writes a result for a terminal.
func Summary(w io.Writer, r *replay.Result, link Link) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Replay of %s\n\n", plain(r.Source))
	for _, f := range figures(r, link) {
		fmt.Fprintf(table, "  %s\t%s\n", f.Label, f.Value)
	}
	fmt.Fprint(table, "\n  Column\tBits a tick\tShare\tSent as\n")
	for _, c := range costs(r, summaryColumns) {
		fmt.Fprintf(table, "  %s\t%11.1f\t%4.0f%%\t%s\n", c.Name, c.BitsPerTick, c.Percent, c.Encoding)
	}
	writeWarnings(table, warnings(r))
	return table.Flush()
}

// writeWarnings sets each apart. They come last, where the eye is when a command ends.
func writeWarnings(w io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintf(w, "\nWARNING: %s\n", warning)
	}
}
