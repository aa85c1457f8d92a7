package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"l2d/l2dlib"
	"l2d/l2dlib/fit"
	"l2d/l2dlib/nets"
	"l2d/l2dlib/surrogate"
)

// auto is this project's own method. One network, trained on the decoupled loss without a cost,
// serves every cost through the Bayes rule, on probabilities calibrated on the validation cases:
//
//	p = softmax(g / T)
//	a = Σ_k p_k σ(α + γ b_k + β g⊥)
//
// where b_k is the log-odds that the expert is right on training cases of class k.
func auto() Method {
	training := Training{Name: "auto", Loss: surrogate.Decoupled, Link: surrogate.DecoupledLink, Adapt: nets.Recipe.Regularised}
	return Method{Name: "auto", Experts: AnyCosts, Trainings: fixed(training), Fit: validated(fitAuto)}
}

// posthocCalibrated gives auto's calibration to the network that the ce methods train at c = 0, to
// show how much of auto's gain needs no training of its own.
func posthocCalibrated() Method {
	// In that network it is g⊥ less the logsumexp of the class scores that tells of the expert.
	relative := func(e Evidence) Evidence {
		outputs, p := e.Outputs[0], make([]float64, e.Outputs[0].Classes)
		outputs.Values = slices.Clone(outputs.Values)
		for row := range outputs.Len() {
			logSum := float32(l2dlib.Softmax(p, outputs.Class(row), 1))
			for expert := range outputs.Defer(row) {
				outputs.Defer(row)[expert] -= logSum
			}
		}
		e.Outputs = []fit.Outputs{outputs}
		return e
	}
	return Method{Name: "posthoc-calibrated", Experts: AnyCosts, Trainings: fixed(free(surrogate.CE)), Fit: validated(func(p Problem, validation Evidence) (Policy, error) {
		policy, err := fitAuto(p, relative(validation))
		return func(e Evidence) []l2dlib.Decision { return policy(relative(e)) }, err
	})}
}

func fitAuto(p Problem, validation Evidence) (Policy, error) {
	scores := validation.Outputs[0].Scores
	scale, err := inverseTemperature(scores, p.Validation.Labels)
	if err != nil {
		return nil, err
	}
	experts := make([]expertModel, len(p.Costs))
	for j := range experts {
		if experts[j], err = fitExpertModel(p, scores, j); err != nil {
			return nil, err
		}
	}
	return func(e Evidence) []l2dlib.Decision {
		scores := e.Outputs[0].Scores
		decisions, class, a := make([]l2dlib.Decision, scores.Len()), make([]float64, scores.Classes), make([]float64, len(experts))
		for row := range decisions {
			l2dlib.Softmax(class, scores.Class(row), scale)
			for j, expert := range experts {
				a[j] = expert.accuracy(class, float64(scores.Defer(row)[j]))
			}
			decisions[row] = l2dlib.BayesRule(class, a, p.Costs)
		}
		return decisions
	}, nil
}

// inverseTemperature returns the 1/T that gives the labels the highest likelihood.
func inverseTemperature(scores l2dlib.Scores, labels []int32) (float64, error) {
	p := make([]float64, scores.Classes)
	// Searching log(1/T), under a unit prior, keeps T positive, and finite when every case is right.
	best, err := minimise([]float64{0}, float64(len(labels)), func(x, gradient []float64) float64 {
		scale, loss := math.Exp(x[0]), x[0]*x[0]/2
		gradient[0] = x[0]
		for row, label := range labels {
			class := scores.Class(row)
			loss += l2dlib.Softmax(p, class, scale) - scale*float64(class[label])
			for k, score := range class {
				gradient[0] += scale * p[k] * float64(score-class[label])
			}
		}
		return loss
	})
	if err != nil {
		return 0, err
	}
	return math.Exp(best[0]), nil
}

// expertModel is the chance that an expert is right, given the true class and the deferral score.
type expertModel struct {
	odds  []float64 // By class: exp(α + γ b_k).
	slope float64   // β.
}

func fitExpertModel(p Problem, validation l2dlib.Scores, expert int) (expertModel, error) {
	byClass := classLogOdds(p.Train, expert)
	var examples []example
	for row, answer := range p.Validation.Answers[expert] {
		if z := p.Validation.Right(expert, row); answer != l2dlib.NoAnswer {
			examples = append(examples, example{[]float64{byClass[p.Validation.Labels[row]], float64(validation.Defer(row)[expert])}, z, 1 - z})
		}
	}
	fitted, err := fitLogistic(examples, 2)
	if err != nil {
		return expertModel{}, err
	}
	model := expertModel{slope: fitted[1]}
	for _, b := range byClass {
		model.odds = append(model.odds, boundedExp(fitted.at([]float64{b, 0})))
	}
	return model, nil
}

// classLogOdds counts one more case in each class, at the expert's overall accuracy, so that a
// class with few answers or none stays finite.
func classLogOdds(cases l2dlib.Cases, expert int) []float64 {
	right, answered := make([]float64, cases.Classes), make([]float64, cases.Classes)
	for row, label := range cases.Labels {
		right[label] += cases.Right(expert, row)
		answered[label] += l2dlib.Indicator(cases.Answers[expert][row] != l2dlib.NoAnswer)
	}
	overall, logOdds := (floats.Sum(right)+1)/(floats.Sum(answered)+2), make([]float64, cases.Classes)
	for k := range logOdds {
		logOdds[k] = math.Log((right[k] + overall) / (answered[k] - right[k] + 1 - overall))
	}
	return logOdds
}

func (m expertModel) accuracy(p []float64, deferral float64) (a float64) {
	factor := boundedExp(m.slope * deferral)
	for k, odds := range m.odds {
		a += p[k] * (1 - 1/(1+odds*factor))
	}
	return a
}

// boundedExp never gives 0 or +Inf, whose product would be NaN.
func boundedExp(x float64) float64 { return math.Exp(min(max(x, -300), 300)) }
