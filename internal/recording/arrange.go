package recording

import (
	"cmp"
	"fmt"
	"slices"
)

// arrange sorts the rows and divides them into frames.
func (r *Recording) arrange() error {
	order := make([]int, r.Tick.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(r.compareKeys(i, j), i-j) })
	order, err := r.dropRepeats(order)
	if err != nil {
		return err
	}
	if len(order) < r.Tick.Len() || !slices.IsSorted(order) {
		for _, c := range r.Columns {
			c.cells = pick(c.cells, order)
		}
		if r.lines != nil {
			r.lines = pick(r.lines, order)
		}
	}
	r.divide()
	return nil
}

func (r *Recording) compareKeys(i, j int) int {
	return cmp.Or(r.Tick.compare(i, j), r.ID.compare(i, j))
}

// dropRepeats removes rows that are the same in every column played. Two
// different rows for one entity in one tick are an error.
func (r *Recording) dropRepeats(order []int) ([]int, error) {
	kept, repeats, first := order[:0], 0, 0
	for _, row := range order {
		if len(kept) == 0 || r.compareKeys(kept[len(kept)-1], row) != 0 {
			kept = append(kept, row)
			continue
		}
		twin := kept[len(kept)-1]
		if slices.ContainsFunc(r.Columns, func(c *Column) bool { return c.cells[row] != c.cells[twin] }) {
			cause := fmt.Sprintf("duplicate row: id %s appears twice in tick %s, with different values", r.ID.text(row), r.Tick.text(row))
			if r.lines == nil {
				return nil, fmt.Errorf("%s: %s", r.Name, cause)
			}
			return nil, errorAt(int(r.lines[row]), "%s, here and on line %d; remove one", cause, r.lines[twin])
		}
		if repeats++; repeats == 1 {
			first = row
		}
	}
	if repeats > 0 {
		r.warnf("%s: the row is the same as an earlier one in the columns played, and is skipped (%d in all)", r.Place(first), repeats)
	}
	return kept, nil
}

func pick[T any](from []T, order []int) []T {
	to := make([]T, len(order))
	for i, row := range order {
		to[i] = from[row]
	}
	return to
}

// maxEmptyTicks is how far the ticks without rows may outnumber those with.
const maxEmptyTicks = 10_000

// divide makes a frame of each tick. A tick without rows is one in which
// nothing exists. But numbers that mostly rise by more than one are time stamps
// or samples, and an empty world between each two would make nonsense of the
// deltas; nor is a huge jump worth playing.
func (r *Recording) divide() {
	ticks := r.Tick.cells
	var steps, jumps, missing uint64
	for i := 1; i < len(ticks); i++ {
		if step := ticks[i] - ticks[i-1]; step > 0 {
			steps++
			jumps += min(step-1, 1)
			missing += step - 1
		}
	}
	listed := steps + 1
	fill := 2*jumps <= steps && missing <= listed+maxEmptyTicks
	if !fill {
		r.warnf("%s: tick numbers have gaps; the %d ticks that have rows are played one after another", r.Name, listed)
	} else if missing > 0 {
		r.warnf("%s: ticks without rows are played as an empty world (%d in all)", r.Name, missing)
	}
	for start, end := 0, 0; start < len(ticks); start = end {
		for end < len(ticks) && ticks[end] == ticks[start] {
			end++
		}
		if fill && start > 0 {
			for range ticks[start] - ticks[start-1] - 1 {
				r.Frames = append(r.Frames, Frame{start, start})
			}
		}
		r.Frames = append(r.Frames, Frame{start, end})
	}
}
