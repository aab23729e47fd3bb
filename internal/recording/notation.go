package recording

// custom returns the decimal mark that usually goes with the separator.
func (t *table) custom() notation {
	if t.separator == ';' {
		return ','
	}
	return '.'
}

// findNotation decides between decimal points and commas, from the surveys of
// the columns that are played. An unquoted 1.234 between commas settles it.
// Otherwise the first cell does that only one can read, such as 0,5 or 1,234.5.
//
// A cell like 1.234 reads both ways. If the file has only such cells, the mark
// is decimal where that is the custom. Against the custom, the file is ambiguous.
func findNotation(custom notation, columns []*builder) (notation, error) {
	var voter, doubter *builder
	for _, b := range columns {
		if b.barePoint {
			return '.', nil
		}
		if b.mark != 0 && (voter == nil || b.markLine < voter.markLine) {
			voter = b
		}
		if b.doubt != "" && (doubter == nil || b.doubtLine < doubter.doubtLine) {
			doubter = b
		}
	}
	switch {
	case voter != nil:
		return voter.mark, nil
	case doubter != nil:
		return 0, errorAt(doubter.doubtLine, "%s in column %s is ambiguous: %q may mark decimals or thousands, and no other cell tells. "+
			"Save the file without thousands marks, and with %q as its decimal mark",
			quote(doubter.doubt), quote(doubter.Name), custom.other(), custom)
	}
	return custom, nil
}
