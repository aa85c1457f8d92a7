package method

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"l2d/l2dlib"
)

func never() Method {
	return Method{Name: "never", Experts: AnyCosts, Trainings: fixed(classifier()), Fit: func(Problem) (Policy, error) {
		return leaning(func(Evidence, int) float64 { return -1 }), nil
	}}
}

// always sends every case to the expert who is best on the training rows, cost included. It has
// no network: its classifier names the commonest class.
func always() Method {
	return Method{Name: "always", Experts: AnyCosts, Fit: func(p Problem) (Policy, error) {
		counts := make([]float64, p.Train.Classes)
		for _, label := range p.Train.Labels {
			counts[label]++
		}
		worth, right := make([]float64, len(p.Costs)), make([]float64, p.Train.Len())
		for expert, cost := range p.Costs {
			for row := range right {
				right[row] = p.Train.Right(expert, row)
			}
			worth[expert] = stat.Mean(right, p.Train.AnswerWeights(expert)) - cost
		}
		decision := []l2dlib.Decision{{Class: l2dlib.ArgMax(counts), Expert: l2dlib.ArgMax(worth), Lean: 1}}
		return func(e Evidence) []l2dlib.Decision { return slices.Repeat(decision, e.Len()) }, nil
	}}
}

func bayes() Method {
	return Method{Name: "bayes", Experts: AnyCosts, NeedsTruth: true, Fit: func(p Problem) (Policy, error) {
		return func(e Evidence) []l2dlib.Decision { return e.Truth.Decide(p.Costs) }, nil
	}}
}
