package report

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/gamewire/gamewire/internal/replay"
)

//go:embed page.html
var pageTemplate string

// Page writes a result as HTML that loads nothing and runs no script. It repeats
// the warnings about the input, since its reader may not have seen the terminal.
func Page(w io.Writer, r *replay.Result, link Link, inputWarnings []string) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	data := struct {
		Source   string
		Warnings []string
		Input    []string
		Figures  []figure
		Charts   []chart
		Costs    []cost
		Largest  float64 // of the costs' bits, which gets the longest bar
	}{Source: plain(r.Source), Warnings: warnings(r), Figures: figures(r, link), Costs: costs(r, len(r.Columns))}
	for _, warning := range inputWarnings {
		data.Input = append(data.Input, plain(warning))
	}
	for _, c := range data.Costs {
		data.Largest = max(data.Largest, c.BitsPerTick)
	}
	if data.Charts, err = charts(r.Samples); err != nil {
		return err
	}
	return page.Execute(w, data)
}
