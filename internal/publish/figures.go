package main

import (
	"maps"
	"math"
	"slices"
	"strings"

	"l2d/l2dlib/analysis"
	"l2d/l2dlib/chart"
	"l2d/l2dlib/results"
)

var surrogates = []string{"ce", "ce-rf", "ova", "ova-rf", "asm", "asm-rf"}

// drawn are the methods that figures show. The tables have the rest.
var drawn = append(slices.Clone(surrogates), "posthoc-threshold", "auto", "bayes")

func (p published) figures() (map[string]chart.Figure, error) {
	figures, err := analysis.Theory()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"synthetic", "synthetic-mixture", "cifar100-94"} {
		if panel, ok := p.thinned(name); ok {
			figures[name] = chart.AgainstCost(panel)
		}
	}
	maps.Copy(figures, p.sideBySide("panels", 2, results.Measures(), "cifar100-94", "cifar100-75", "cifar10-w", "cifar10-o"))
	maps.Copy(figures, p.sideBySide("people", 3, []results.Measure{results.ClassifierAccuracy, results.Risk}, "cifar100n", "cifar10n", "cifar10h"))
	return figures, nil
}

func (p published) thinned(name string) (results.Panel, bool) {
	panel, ok := p[name]
	panel.Methods = slices.DeleteFunc(slices.Clone(drawn), func(method string) bool { return !slices.Contains(panel.Methods, method) })
	return panel, ok
}

// sideBySide returns a figure for each measure, with a pane for each study that has results.
func (p published) sideBySide(prefix string, columns int, measures []results.Measure, studies ...string) map[string]chart.Figure {
	figures := map[string]chart.Figure{}
	for _, measure := range measures {
		figure := chart.Figure{Title: strings.ToUpper(measure.Name[:1]) + measure.Name[1:] + " against the cost of deferring", Columns: columns}
		fewest, most := math.MaxInt, 0
		for _, name := range studies {
			if panel, ok := p.thinned(name); ok {
				pane := chart.AgainstCost(panel, measure).Panes[0].(chart.Lines)
				pane.Title = panel.Title
				low, high := panel.Seeds()
				figure.Panes, fewest, most = append(figure.Panes, pane), min(fewest, low), max(most, high)
			}
		}
		if figure.Note = results.Basis(fewest, most); len(figure.Panes) > 1 {
			figures[prefix+"-"+strings.ReplaceAll(measure.Name, " ", "-")] = figure
		}
	}
	return figures
}
