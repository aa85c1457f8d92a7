package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"l2d/l2dlib"
	"l2d/l2dlib/chart"
	"l2d/l2dlib/margin"
	"l2d/l2dlib/results"
	"l2d/l2dlib/study"
	"l2d/l2dlib/surrogate"
)

// bySeed gathers one value for each seed at each point of each series.
type bySeed struct {
	points []seriesPoint
	values map[seriesPoint][]float64
}

type seriesPoint struct {
	series string
	x      float64
}

func (b *bySeed) add(series string, x, value float64) {
	at := seriesPoint{series, x}
	if b.values == nil {
		b.values = map[seriesPoint][]float64{}
	}
	if b.values[at] == nil {
		b.points = append(b.points, at)
	}
	b.values[at] = append(b.values[at], value)
}

// lines fills a pane with the means and their intervals.
func (b *bySeed) lines(pane chart.Lines) chart.Lines {
	for _, at := range slices.SortedStableFunc(slices.Values(b.points), func(a, b seriesPoint) int { return cmp.Compare(a.x, b.x) }) {
		estimate := results.Mean(b.values[at])
		pane.Add(at.series, chart.Point{X: at.x, Y: estimate.Mean, Margin: estimate.Margin})
	}
	return pane
}

func basis(spec study.Spec) string { return results.Basis(len(spec.Seeds), len(spec.Seeds)) }

// TrainedMargins draws the mean margin of the ce and ce-rf networks on the test cases, beside the
// one in theory, at each of the study's costs. A network's margin is the gap in softmax(g) between
// the two truly likeliest classes. Where the truth is unknown, the c = 0 network's estimate stands in.
func TrainedMargins(ctx context.Context, spec study.Spec, options study.Options) (chart.Figure, error) {
	spec.Methods, options.Custom = []string{"ce", "ce-rf"}, nil
	spec.Costs = slices.Compact(slices.Sorted(slices.Values(append([]float64{0}, spec.Costs...))))
	var trained, theory bySeed
	var cases []margin.Case
	err := study.Inspect(ctx, spec, options, func(run study.Inspection) (err error) {
		network := run.Networks[0]
		if run.Cost == 0 {
			if cases, err = referenceCases(run); err != nil {
				return err
			}
		}
		gaps, q := make([]float64, len(cases)), make([]float64, network.Test.Columns)
		for row := range cases {
			cases[row].Cost = network.Cost
			l2dlib.Softmax(q, network.Test.Row(row), 1)
			first, second := cases[row].Leaders()
			gaps[row] = q[first] - q[second]
		}
		form := map[string]surrogate.Form{"ce": surrogate.Standard, "ce-rf": surrogate.RedundancyFree}[run.Method]
		margins, err := margin.Margins(form, cases...)
		trained.add(run.Method, run.Cost, stat.Mean(gaps, nil))
		theory.add(run.Method, run.Cost, stat.Mean(margins, nil))
		return err
	})
	source := map[bool]string{true: "in theory, from the true p and a", false: "in theory, from the c = 0 network's p and a"}[spec.Data.Synthetic()]
	pane := func(title string) chart.Lines {
		return chart.Lines{Title: title, X: chart.CostAxis, Y: "mean margin", FromZero: true}
	}
	return chart.Figure{Title: spec.Heading(), Note: basis(spec), Panes: []chart.Pane{theory.lines(pane(source)), trained.lines(pane("trained networks, on test cases"))}}, err
}

func referenceCases(run study.Inspection) (cases []margin.Case, err error) {
	var beliefs l2dlib.Beliefs
	if run.Truth != nil {
		beliefs = run.Truth(run.Test.Inputs)
	} else if beliefs, err = run.Networks[0].Beliefs(run.Networks[0].Test, 1); err != nil {
		return nil, err
	}
	for row := range beliefs.Class.Len() {
		c := margin.Case{A: min(float64(beliefs.Expert.Row(row)[0]), 1)}
		for _, p := range beliefs.Class.Row(row) {
			c.P = append(c.P, float64(p))
		}
		floats.Scale(1/floats.Sum(c.P), c.P)
		cases = append(cases, c)
	}
	return cases, nil
}

// SampleEfficiency draws each method's risk above the Bayes risk, averaged over the study's costs,
// against the number of training rows and against the number of classes. Either list may be empty.
func SampleEfficiency(ctx context.Context, spec study.Spec, options study.Options, rows, classes []int) (chart.Figure, error) {
	figure := chart.Figure{Title: "Sample efficiency: " + spec.Name, Note: fmt.Sprintf("c in %v; %s", spec.Costs, basis(spec))}
	if !spec.Data.Synthetic() {
		return figure, errors.New("sample efficiency needs the Bayes risk, which only synthetic data has")
	}
	// A folder of its own keeps these variants from replacing the study's results.csv.
	options.Out = filepath.Join(options.Dir(spec), "sample-efficiency")
	if !slices.Contains(spec.Methods, "bayes") {
		spec.Methods = append(slices.Clip(spec.Methods), "bayes")
	}
	for _, axis := range []struct {
		title, label string
		values       []int
		set          func(*study.Data, int)
	}{
		{fmt.Sprint("K = ", spec.Data.Classes), "training rows", rows, func(d *study.Data, n int) { d.TrainRows = n }},
		{fmt.Sprint(spec.Data.TrainRows, " training rows"), "number of classes, K", classes, func(d *study.Data, k int) { d.Classes = k }},
	} {
		pane := chart.Lines{Title: axis.title, X: axis.label, Y: "risk above Bayes", LogX: len(axis.values) > 1, FromZero: true}
		for _, value := range slices.Sorted(slices.Values(axis.values)) {
			variant := spec
			axis.set(&variant.Data, value)
			report, err := study.Run(ctx, variant, options)
			if err != nil {
				return figure, err
			}
			for _, panel := range results.Panels(report.Rows) {
				for _, method := range slices.DeleteFunc(panel.Methods, func(name string) bool { return name == "bayes" }) {
					excess := panel.Excess(method, "bayes")
					pane.Add(method, chart.Point{X: float64(value), Y: excess.Mean, Margin: excess.Margin})
				}
			}
		}
		if pane.Series != nil {
			figure.Panes = append(figure.Panes, pane)
		}
	}
	return figure, nil
}

// LearningCurves draws each method's classifier accuracy and risk on the validation cases after
// every epoch, at one cost. It trains the networks afresh.
func LearningCurves(ctx context.Context, spec study.Spec, options study.Options, cost float64) (chart.Figure, error) {
	spec.Costs = []float64{cost}
	var accuracy, risk bySeed
	err := study.Watch(ctx, spec, options, func(e study.Epoch) {
		accuracy.add(e.Method, float64(e.Epoch), e.ClassifierAccuracy)
		risk.add(e.Method, float64(e.Epoch), e.Risk)
	})
	return chart.Figure{Title: spec.Heading(), Note: fmt.Sprintf("validation cases, c = %v; %s", cost, basis(spec)), Panes: []chart.Pane{
		accuracy.lines(chart.Lines{X: "epoch", Y: results.ClassifierAccuracy.Name}), risk.lines(chart.Lines{X: "epoch", Y: results.Risk.Name}),
	}}, err
}
