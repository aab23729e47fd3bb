package report

import (
	"bytes"
	"errors"
	"html/template"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gamewire/gamewire/internal/replay"
)

// A chart is a plot over time. None of its text comes from the user.
type chart struct {
	Title string

	// A drawing's text shrinks with it, so a phone gets one of its own.
	Wide, Narrow template.HTML

	unit  string
	lines []line
}

type line struct {
	name  string
	color color.Color
	value func(replay.Sample) float64
}

func charts(samples []replay.Sample) ([]chart, error) {
	// Okabe and Ito's colours, which colour-blind readers can tell apart.
	blue, vermilion := color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	all := []chart{
		{Title: "Round-trip time (RTT)", unit: "ms", lines: []line{
			{"", blue, func(s replay.Sample) float64 { return s.RTTMillis }},
		}},
		{Title: "Packet loss, as the server estimates it", unit: "percent", lines: []line{
			{"", blue, func(s replay.Sample) float64 { return 100 * s.Loss }},
		}},
		{Title: "Bandwidth sent to each client", unit: "kbit/s", lines: []line{
			{"wire", vermilion, func(s replay.Sample) float64 { return s.WireKbps }},
			{"state", blue, func(s replay.Sample) float64 { return s.StateKbps }},
		}},
	}
	for i := range all {
		if err := all[i].draw(samples); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (c *chart) draw(samples []replay.Sample) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "seconds", c.unit
	for _, f := range []*font.Font{
		&p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font,
	} {
		f.Variant, f.Size = "Sans", 10
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{0xe0}, color.Gray{0xe0}
	p.Add(grid)

	for _, l := range c.lines {
		curve, err := plotter.NewLine(l.points(samples))
		if err != nil {
			return err
		}
		curve.Color, curve.Width = l.color, 1.2
		p.Add(curve)
		if l.name != "" {
			p.Legend.Add(l.name, curve)
		}
	}
	p.Legend.Top = true
	p.Y.Min, p.Y.Max = 0, max(1.3*p.Y.Max, 1) // with room for the legend

	var wideErr, narrowErr error
	c.Wide, wideErr = render(p, 660)
	c.Narrow, narrowErr = render(p, 270)
	return errors.Join(wideErr, narrowErr)
}

func render(p *plot.Plot, width vg.Length) (template.HTML, error) {
	canvas := vgsvg.New(width, 170)
	p.Draw(draw.New(canvas))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	_, element, _ := bytes.Cut(svg.Bytes(), []byte("<svg")) // without the XML prologue
	return template.HTML("<svg" + string(element)), err
}

// points starts at time 0, so that a single sample still makes a line.
func (l line) points(samples []replay.Sample) plotter.XYs {
	points := plotter.XYs{{Y: l.value(samples[0])}}
	for _, s := range samples {
		points = append(points, plotter.XY{X: s.End.Seconds(), Y: l.value(s)})
	}
	return points
}
