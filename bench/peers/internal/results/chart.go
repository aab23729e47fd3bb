package results

import (
	"bytes"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Chart draws some of a table's columns as bars, a group for each row.
type Chart struct {
	Keys []string `json:"keys"`
	Axis string   `json:"axis"`
}

const barWidth vg.Length = 13

var (
	// Shades of one hue, which tell series apart in any colour vision.
	ours   = []color.Color{color.RGBA{8, 81, 156, 255}, color.RGBA{66, 146, 198, 255}, color.RGBA{158, 202, 225, 255}}
	theirs = []color.Color{color.Gray{95}, color.Gray{150}, color.Gray{200}}
)

// SVG draws the table's chart, with Gamewire's bars in blue.
func (t *Table) SVG() ([]byte, error) {
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.X.Label.Text = t.Title, 10, t.Chart.Axis
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = sans(10)
	}
	p.Title.TextStyle.Font = sans(12)
	p.Legend.Top, p.Legend.Padding = true, 3

	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return !slices.Contains(t.Chart.Keys, c.Key) })
	names := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		y := len(t.Rows) - 1 - i
		names[y] = row.Name
		if notes := t.notes(row); len(notes) > 0 {
			names[y] += " *"
			p.X.Label.Text = t.Chart.Axis + "\n* see the table's notes"
		}
		for series, c := range columns {
			offset := barWidth * (vg.Length(len(columns)-1)/2 - vg.Length(series))
			if err := addBar(p, row, c, float64(y), offset, series%len(ours)); err != nil {
				return nil, err
			}
		}
	}
	for series, c := range columns {
		if len(columns) > 1 {
			p.Legend.Add(c.Heading, &plotter.BarChart{Color: theirs[series%len(theirs)]})
		}
	}
	p.NominalY(names...)
	p.X.Min, p.X.Max = 0, 1.1*max(p.X.Max, 0)
	if len(columns) > 1 {
		p.X.Max *= 1.25 // room for the legend
	}

	height := 80 + vg.Length(len(t.Rows))*(barWidth*vg.Length(len(columns))+9)
	canvas := vgsvg.New(560, height)
	page := draw.New(canvas)
	page.SetColor(color.White) // for pages with a dark theme
	page.Fill(page.Path())
	p.Draw(draw.Crop(page, 8, -8, 8, -8))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return bytes.ReplaceAll(svg.Bytes(), []byte("Liberation Sans"), []byte("Arial,sans-serif")), err
}

func addBar(p *plot.Plot, row Row, c Column, y float64, offset vg.Length, shade int) error {
	value, ok := row.Values[c.Key]
	if !ok {
		return nil
	}
	bar, err := plotter.NewBarChart(plotter.Values{value}, barWidth)
	if err != nil {
		return err
	}
	bar.Horizontal, bar.XMin, bar.Offset, bar.LineStyle.Width, bar.Color = true, y, offset, 0, theirs[shade]
	if strings.HasPrefix(row.Name, "gamewire") {
		bar.Color = ours[shade]
	}
	label, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: value, Y: y}}, Labels: []string{c.format(row)}})
	if err != nil {
		return err
	}
	label.TextStyle[0].Font, label.Offset = sans(9), vg.Point{X: 3, Y: offset - 3}
	p.Add(bar, label)
	return nil
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
