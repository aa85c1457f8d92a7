package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"l2d/l2dlib/chart"
	"l2d/l2dlib/results"
)

// This file asks whether longer training closes the gap between the two forms of ce.

// trainingStudies differ only in their length. The longer ones have one seed, so each shows its first.
var trainingStudies = []string{"cifar100-94", "cifar100-94-12-epochs", "cifar100-94-30-epochs"}

const trainingCost = 0.3

var epochsInRecipe = regexp.MustCompile(`-(\d+)ep-`)

func epochsOf(panel results.Panel) float64 {
	epochs, _ := strconv.ParseFloat(epochsInRecipe.FindStringSubmatch(panel.Recipe)[1], 64)
	return epochs
}

// curve is one number for each length of training.
type curve struct {
	line, row string
	of        func(results.Panel) results.Estimate
}

func measured(measure results.Measure, method string) curve {
	return curve{method, measure.Name + ", " + method, func(panel results.Panel) results.Estimate {
		return panel.Estimate(measure, method, trainingCost)
	}}
}

var (
	accuracyWithoutCost = curve{"either form at c = 0", "classifier accuracy at c = 0",
		func(panel results.Panel) results.Estimate { return panel.Estimate(results.ClassifierAccuracy, "ce", 0) }}
	accuracyGap = curve{"ce-rf minus ce", "gap, ce-rf minus ce", func(panel results.Panel) results.Estimate {
		return panel.Difference(results.ClassifierAccuracy, "ce-rf", "ce", trainingCost)
	}}
	accuracyCurves = []curve{
		accuracyWithoutCost, measured(results.ClassifierAccuracy, "ce"), measured(results.ClassifierAccuracy, "ce-rf"),
	}
	riskCurves = []curve{
		measured(results.Risk, "ce"), measured(results.Risk, "ce-rf"), measured(results.Risk, "posthoc-calibrated"),
		measured(results.Risk, "confidence"), measured(results.Risk, "never"),
	}
)

func (p published) trainingFigure() chart.Figure {
	pane := func(y string, curves ...curve) chart.Lines {
		lines := chart.Lines{X: "epochs of training", Y: y, LogX: true}
		for _, each := range curves {
			for _, name := range trainingStudies {
				panel := p.firstSeed[name]
				lines.Add(each.line, chart.Point{X: epochsOf(panel), Y: each.of(panel).Mean})
			}
		}
		return lines
	}
	gap := pane("gap in classifier accuracy", accuracyGap)
	gap.FromZero = true
	first := p.firstSeed[trainingStudies[0]]
	return chart.Figure{
		Title:   fmt.Sprintf("The two forms at c = %v against the length of training", trainingCost),
		Note:    first.Title + "; " + first.Basis(),
		Panes:   []chart.Pane{pane("classifier accuracy", accuracyCurves...), gap, pane("risk", riskCurves...)},
		Columns: 3,
	}
}

// training has a column for each length.
func (p published) training(names []string) results.Table {
	first := p.firstSeed[names[0]]
	table := results.Table{
		Caption: fmt.Sprintf("%s, at c = %v unless it says otherwise; %s", first.Title, trainingCost, first.Basis()),
		Header:  []string{"measure"},
		Label:   "training",
	}
	for _, name := range names {
		table.Header = append(table.Header, fmt.Sprint(epochsOf(p.firstSeed[name]), " epochs"))
	}
	for _, each := range slices.Concat(accuracyCurves, []curve{accuracyGap}, riskCurves) {
		row := []string{each.row}
		for _, name := range names {
			row = append(row, each.of(p.firstSeed[name]).Format())
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
