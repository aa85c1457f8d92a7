package chart

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"l2d/l2dlib/results"
)

// CostAxis labels an axis of costs.
const CostAxis = "cost of a deferral, c"

// AgainstCost draws a panel's measures against the cost, one pane each; all four if none is given.
func AgainstCost(panel results.Panel, measures ...results.Measure) Figure {
	if len(measures) == 0 {
		measures = results.Measures()
	}
	figure := Figure{Title: panel.Title, Note: panel.Basis()}
	for _, measure := range measures {
		pane := Lines{X: CostAxis, Y: measure.Name}
		for _, method := range panel.Methods {
			for _, cost := range panel.Costs {
				if estimate := panel.Estimate(measure, method, cost); estimate.Seeds > 0 {
					pane.Add(method, Point{cost, estimate.Mean, estimate.Margin})
				}
			}
		}
		figure.Panes = append(figure.Panes, pane)
	}
	return figure
}

// SideBySide draws one measure against the cost, with a pane for each panel. It shows the given
// methods, or all if there are none.
func SideBySide(measure results.Measure, panels []results.Panel, methods ...string) Figure {
	figure := Figure{Title: strings.ToUpper(measure.Name[:1]) + measure.Name[1:] + " against the cost of deferring"}
	figure.Columns = ColumnsFor(len(panels))
	var shown []results.Panel
	for _, panel := range panels {
		if methods != nil {
			panel = panel.Only(methods...)
		}
		pane := AgainstCost(panel, measure).Panes[0].(Lines)
		pane.Title = panel.Title
		figure.Panes = append(figure.Panes, pane)
		shown = append(shown, panel)
	}
	figure.Note = results.SharedBasis(shown...)
	return figure
}

// ColumnsFor returns a Figure's Columns for so many panes: three where that fills every row.
func ColumnsFor(panes int) int {
	if panes%3 == 0 {
		return 3
	}
	return 0
}

// SaveResults writes each panel's figures to a folder, in every format: STUDY with all four
// measures, and STUDY-MEASURE for each. A study with several recipes gets a set for each.
func SaveResults(rows []results.Row, dir string) error {
	const mostPanels, mostMethods = 100, 100
	panels, recipes := results.Panels(rows), map[string]int{}
	for _, panel := range panels {
		recipes[panel.Study]++
		if len(panels) > mostPanels || len(panel.Methods) > mostMethods {
			return fmt.Errorf("figures take at most %d studies and recipes, of %d methods each",
				mostPanels, mostMethods)
		}
	}
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	taken := map[string]bool{}
	save := func(figure Figure, name string) {
		name = strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-")
		for name == "" || taken[strings.ToLower(name)] {
			name += "_"
		}
		taken[strings.ToLower(name)] = true
		tasks.Go(func() error { return figure.Save(filepath.Join(dir, name)) })
	}
	for _, panel := range panels {
		name := panel.Study
		if recipes[name] > 1 {
			name += "-" + panel.Recipe
		}
		save(AgainstCost(panel), name)
		for _, measure := range results.Measures() {
			save(AgainstCost(panel, measure), name+"-"+measure.Name)
		}
	}
	return tasks.Wait()
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)
