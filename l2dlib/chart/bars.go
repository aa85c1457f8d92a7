package chart

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

// Group is one named value for each category.
type Group struct {
	Name   string
	Values []float64
}

// Bars is a pane with the groups side by side in each category.
type Bars struct {
	Title, X, Y string
	Categories  []string
	Groups      []Group
}

func (b Bars) plot(styles *palette) (*plot.Plot, error) {
	const span, mostLabels = 0.8, 12
	p := newPlot(b.Title, b.X, b.Y)
	for i, group := range b.Groups {
		if len(group.Values) != len(b.Categories) {
			return nil, fmt.Errorf("group %q has %d values for %d categories", group.Name, len(group.Values), len(b.Categories))
		}
		bars := &plotter.Histogram{FillColor: styles.fill(group.Name)}
		width := span / float64(len(b.Groups))
		for category, value := range group.Values {
			left := float64(category) - span/2 + float64(i)*width
			bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: left, Max: left + width, Weight: value})
		}
		p.Add(bars)
	}
	var ticks plot.ConstantTicks
	for i := 0; i < len(b.Categories); i += (len(b.Categories) + mostLabels - 1) / mostLabels {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: b.Categories[i]})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker, p.Y.Max = ticks, plot.TickerFunc(roundTicks), max(p.Y.Max, 1e-3)*1.02
	return p, nil
}
