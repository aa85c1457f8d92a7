package l2dlib

import "fmt"

// Measures describe a policy on a set of cases, as fractions.
type Measures struct {
	Risk               float64 `json:"risk"`                // System errors plus the cost of deferrals, by case.
	SystemAccuracy     float64 `json:"system_accuracy"`     // The expert's answer where deferred, h elsewhere.
	ClassifierAccuracy float64 `json:"classifier_accuracy"` // h over all cases: underfitting shows here.
	Coverage           float64 `json:"coverage"`            // Cases not deferred.
}

// CheckCost returns an error unless the cost of a deferral is in [0, 1].
func CheckCost(cost float64) error {
	if cost >= 0 && cost <= 1 {
		return nil
	}
	return fmt.Errorf("cost %v is outside [0, 1]: it is the price of a deferral over the price of an error", cost)
}

// Measure scores one decision for each case, with one cost for each expert. Where answers are
// missing, the gain from deferring is estimated from the cases that have one.
func Measure(decisions []Decision, cases Cases, costs []float64) Measures {
	tally := newTally(decisions, cases, costs)
	for row, decision := range decisions {
		if decision.Deferred() {
			tally.deferCase(row)
		}
	}
	return tally.measures()
}

// tally starts with every case kept, and follows the measures as cases are deferred.
type tally struct {
	decisions []Decision
	cases     Cases
	costs     []float64
	weights   [][]float64
	deferred  []float64 // By expert.
	correct   float64
	gained    float64
}

func newTally(decisions []Decision, cases Cases, costs []float64) *tally {
	t := &tally{decisions: decisions, cases: cases, costs: costs, deferred: make([]float64, len(costs))}
	for expert := range costs {
		t.weights = append(t.weights, cases.AnswerWeights(expert))
	}
	for row := range decisions {
		t.correct += t.classifierRight(row)
	}
	return t
}

func (t *tally) classifierRight(row int) float64 {
	return Indicator(t.decisions[row].Class == int(t.cases.Labels[row]))
}

func (t *tally) deferCase(row int) {
	expert := t.decisions[row].Expert
	t.deferred[expert]++
	t.gained += t.weights[expert][row] * (t.cases.Right(expert, row) - t.classifierRight(row))
}

func (t *tally) measures() Measures {
	n, deferred, spent := float64(len(t.decisions)), 0.0, 0.0
	for expert, count := range t.deferred {
		deferred += count
		spent += count * t.costs[expert]
	}
	return Measures{
		Risk:               (n - t.correct - t.gained + spent) / n,
		SystemAccuracy:     (t.correct + t.gained) / n,
		ClassifierAccuracy: t.correct / n,
		Coverage:           (n - deferred) / n,
	}
}
