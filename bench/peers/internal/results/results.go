// Package results holds what the cases measured, and writes it as JSON,
// Markdown and SVG.
package results

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Results are the tables of one run, or of several merged.
type Results struct {
	Machine string  `json:"machine"`
	Tables  []Table `json:"tables"`
}

// A Table is one case at one size.
type Table struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Columns []Column `json:"columns"`
	Rows    []Row    `json:"rows"`
	Checks  []Check  `json:"checks,omitempty"`
	Chart   *Chart   `json:"chart,omitempty"`
}

// A Column is one kind of figure.
type Column struct {
	Key      string `json:"key"`
	Heading  string `json:"heading"`
	Decimals int    `json:"decimals"`
}

// A Row is a contender's figures, by column key. It may lack some.
type Row struct {
	Name     string             `json:"name"`
	Values   map[string]float64 `json:"values"`
	Notes    []string           `json:"notes,omitempty"`
	Measured time.Time          `json:"measured"` // when its run began
}

// A Bound says how a figure must stand to its target.
type Bound string

// The bounds. A figure that is only Reported has no target.
const (
	AtMost   Bound = "at most"
	AtLeast  Bound = "at least"
	Reported Bound = "reported"
)

// A Check sets a figure beside its target.
type Check struct {
	Measure string   `json:"measure"`
	Figure  float64  `json:"figure"`
	Bound   Bound    `json:"bound"`
	Target  float64  `json:"target"`
	Notes   []string `json:"notes,omitempty"`
}

// Met reports whether the figure is within its bound.
func (c Check) Met() bool {
	return c.Bound == Reported || c.Bound == AtMost && c.Figure <= c.Target || c.Bound == AtLeast && c.Figure >= c.Target
}

// Row returns the named row, or a zero one.
func (t *Table) Row(name string) Row {
	if i := slices.IndexFunc(t.Rows, func(r Row) bool { return r.Name == name }); i >= 0 {
		return t.Rows[i]
	}
	return Row{}
}

// Check gives a cell a target, unless the cell was not measured.
func (t *Table) Check(row, key, measure string, bound Bound, target float64) {
	if figure, ok := t.Row(row).Values[key]; ok {
		t.Checks = append(t.Checks, Check{measure, figure, bound, target, t.Row(row).Notes})
	}
}

// Merge adds a table. If r has one of that ID, the rows and checks that were
// not measured again stay.
func (r *Results) Merge(t Table) {
	if i := slices.IndexFunc(r.Tables, func(old Table) bool { return old.ID == t.ID }); i >= 0 {
		t.Rows = overlay(r.Tables[i].Rows, t.Rows, func(r Row) string { return r.Name })
		t.Checks = overlay(r.Tables[i].Checks, t.Checks, func(c Check) string { return c.Measure })
		r.Tables[i] = t
		return
	}
	r.Tables = append(r.Tables, t)
}

func overlay[T any](old, fresh []T, name func(T) string) []T {
	for _, item := range fresh {
		if i := slices.IndexFunc(old, func(o T) bool { return name(o) == name(item) }); i >= 0 {
			old[i] = item
		} else {
			old = append(old, item)
		}
	}
	return old
}

// Load reads what Save wrote.
func Load(dir string) (r Results, err error) {
	path := filepath.Join(dir, "results.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Save writes results.json, results.md and each table's chart.
func (r *Results) Save(dir string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	files := map[string][]byte{"results.json": append(text, '\n'), "results.md": []byte(r.Markdown())}
	for _, t := range r.Tables {
		if t.Chart != nil {
			if files[t.ID+".svg"], err = t.SVG(); err != nil {
				return fmt.Errorf("chart %s: %w", t.ID, err)
			}
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
