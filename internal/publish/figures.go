package main

import (
	"maps"
	"slices"
	"strings"

	"l2d/l2dlib/analysis"
	"l2d/l2dlib/chart"
	"l2d/l2dlib/results"
)

var (
	surrogates = []string{"ce", "ce-rf", "ova", "ova-rf", "asm", "asm-rf"}
	baselines  = []string{"confidence", "never"}

	posterStudies    = []string{"cifar100-94", "cifar100-75", "cifar10-w", "cifar10-o"}
	peopleStudies    = []string{"cifar100n", "cifar10n", "cifar10h"}
	benchmarkStudies = []string{
		"cifar100-94-dino", "cifar100-75-dino", "cifar100n-dino", "hatespeech", "compas", "mmlu-cascade",
	}
	realStudies = slices.Concat(posterStudies, peopleStudies, benchmarkStudies)
)

func (p published) figures() (map[string]chart.Figure, error) {
	figures, err := analysis.Theory()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"synthetic", "synthetic-mixture", "cifar100-94"} {
		figures[name] = everyMeasure(p.panels[name])
	}
	for name, margins := range p.margins {
		figures["margins-"+name] = margins.Figure()
	}
	maps.Copy(figures, p.sideBySide("panels", results.Measures(), posterStudies))
	accuracyAndRisk := []results.Measure{results.ClassifierAccuracy, results.Risk}
	maps.Copy(figures, p.sideBySide("people", accuracyAndRisk, peopleStudies))
	figures["panels-auto"] = p.savings(posterStudies)
	figures["people-auto"] = p.savings(peopleStudies)
	figures["benchmarks-auto"] = p.savings(benchmarkStudies)
	figures["training"] = p.trainingFigure()
	return figures, nil
}

const setApart = "; points at one cost are set apart"

// drawn returns the methods that a measure's panes show. Classifier accuracy has only the surrogates,
// since the baselines would lie on the -rf lines.
func drawn(measure results.Measure) []string {
	if measure.Name == results.ClassifierAccuracy.Name {
		return slices.Concat(surrogates, []string{"bayes"})
	}
	return slices.Concat(surrogates, baselines, []string{"bayes"})
}

// closestRival returns the method with the least risk above auto's, paired by seed.
func closestRival(panel results.Panel) string {
	ranked := panel.Ranked("auto")
	return ranked[slices.IndexFunc(ranked, func(method string) bool { return method != "bayes" })]
}

// everyMeasure returns a study's figure, with a pane for each measure.
func everyMeasure(panel results.Panel) chart.Figure {
	figure := chart.Figure{Title: panel.Title, Note: panel.Only(drawn(results.Risk)...).Basis() + setApart}
	for _, measure := range results.Measures() {
		figure.Panes = append(figure.Panes, chart.AgainstCost(panel.Only(drawn(measure)...), measure).Panes...)
	}
	return figure
}

// sideBySide returns a figure for each measure, with a pane for each study.
func (p published) sideBySide(prefix string, measures []results.Measure, studies []string) map[string]chart.Figure {
	figures := map[string]chart.Figure{}
	for _, measure := range measures {
		figure := chart.SideBySide(measure, p.named(studies), drawn(measure)...)
		figure.Note += setApart
		figures[prefix+"-"+strings.ReplaceAll(measure.Name, " ", "-")] = figure
	}
	return figures
}

// savings draws auto, its closest rival and confidence against never. On the axis of the risk itself,
// they would lie on one another.
func (p published) savings(studies []string) chart.Figure {
	figure := chart.Figure{
		Title:   "What deferring saves: auto and its closest rival in each study",
		Note:    "paired by seed, with 95% interval" + setApart,
		Columns: chart.ColumnsFor(len(studies)),
	}
	for _, panel := range p.named(studies) {
		rival := closestRival(panel)
		title := panel.Title + "\nclosest rival: " + rival
		pane := chart.Lines{Title: title, X: chart.CostAxis, Y: "risk minus that of never"}
		for _, line := range []struct{ name, method string }{
			{"never", "never"}, {"confidence", "confidence"}, {"closest rival", rival}, {"auto", "auto"},
		} {
			for _, cost := range panel.Costs {
				saving := aboveNever(panel, line.method, cost)
				pane.Add(line.name, chart.Point{X: cost, Y: saving.Mean, Margin: saving.Margin})
			}
		}
		figure.Panes = append(figure.Panes, pane)
	}
	return figure
}
