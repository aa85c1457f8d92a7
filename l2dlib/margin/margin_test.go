package margin_test

import (
	"fmt"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"l2d/internal/testbed"
	"l2d/l2dlib"
	"l2d/l2dlib/margin"
	"l2d/l2dlib/surrogate"
)

var (
	bases   = []surrogate.Base{surrogate.CE, surrogate.OvA, surrogate.ASM}
	example = margin.Case{P: []float64{0.45, 0.35, 0.2}, A: 0.5, Cost: 0.3}
)

func ExampleTargets() {
	standard, _ := margin.Targets(surrogate.Standard, example)
	free, _ := margin.Targets(surrogate.RedundancyFree, example)
	fmt.Printf("%.3f\n%.3f\n", standard[0], free[0])
	// Output:
	// [0.333 0.278 0.194 0.194]
	// [0.400 0.233 0.133 0.233]
}

// This is the paper's Result 1.
func TestRedundancyFreeMarginIsLarger(t *testing.T) {
	testbed.Property(t, func(t *rapid.T) {
		p := rapid.SliceOfN(rapid.Float64Range(1e-3, 1), 2, 100).Draw(t, "p")
		floats.Scale(1/floats.Sum(p), p)
		a, c := rapid.Float64Range(0, 1).Draw(t, "a"), rapid.Float64Range(0, 1).Draw(t, "c")
		one := margin.Case{P: p, A: a, Cost: c}
		standard, err := margin.Margins(surrogate.Standard, one)
		require.NoError(t, err)
		free, err := margin.Margins(surrogate.RedundancyFree, one)
		require.NoError(t, err)

		first, second := one.Leaders()
		gap, s := p[first]-p[second], c*(1-a)
		require.InDelta(t, gap/(1+(1-c)*a+float64(len(p))*s), standard[0], 1e-12)
		require.InDelta(t, (gap+s)/(1+(1-c)*a+s), free[0], 1e-12)
		if s > 1e-9 {
			require.Greater(t, free[0], standard[0])
		}
	})
}

// This is the paper's Theorem 1, and its limit: only global minima are promised.
func TestGlobalMinimaDecideAsBayesDoes(t *testing.T) {
	for _, base := range bases {
		standard, err := margin.CheckConsistency(surrogate.Standard.Loss(base), 3, 100, 1)
		require.NoError(t, err)
		require.Equal(t, margin.Consistency{Cases: 100, Starts: 11, Bayes: 1}, standard, base.Name)

		free, err := margin.CheckConsistency(surrogate.RedundancyFree.Loss(base), 3, 100, 1)
		require.NoError(t, err)
		require.InDelta(t, 1, free.Bayes, 0, base.Name)
		require.Greater(t, free.Trapping, free.Trapped)
		require.Greater(t, free.Trapped, 0.03)
	}
}

func TestALossThatIgnoresTheCostIsFoundInconsistent(t *testing.T) {
	found, err := margin.CheckConsistency(func(b surrogate.Batch) *graph.Node {
		b.Cost = graph.ZerosLike(b.Cost)
		return surrogate.Standard.Loss(surrogate.CE)(b)
	}, 3, 100, 1)
	require.NoError(t, err)
	require.Less(t, found.Bayes, 0.9)
}

func TestALocalMinimumNeedsARunnerUpWithinReach(t *testing.T) {
	// p_k + c(1 − a) is 0.5 for class 1, above max p, and 0.35 for class 2, below it.
	ends, err := margin.Descend(surrogate.RedundancyFree.Loss(surrogate.CE), []margin.Case{example, example, example},
		[][]float64{{4, 0, 0, 0}, {0, 4, 0, 0}, {0.1, 0, 4, 0}})
	require.NoError(t, err)
	require.Equal(t, []int{0, 1, 0}, []int{ends[0].Decision.Class, ends[1].Decision.Class, ends[2].Decision.Class})
	require.Greater(t, ends[1].Risk, ends[0].Risk+0.01)
}

func TestLinksRecoverTheProbabilitiesAtTheMinimum(t *testing.T) {
	for _, base := range bases {
		for _, form := range []surrogate.Form{surrogate.Standard, surrogate.RedundancyFree} {
			ends, err := margin.Descend(form.Loss(base), []margin.Case{example}, [][]float64{{1, 0, 0, 0}})
			require.NoError(t, err)
			scores := l2dlib.Scores{Matrix: l2dlib.Matrix{Columns: 4}, Classes: 3}
			for _, score := range ends[0].Scores {
				scores.Values = append(scores.Values, float32(score))
			}
			beliefs := base.Link.Invert(scores, form, example.Cost, 1)
			require.InDeltaSlice(t, example.P, beliefs.Class.Values, 1e-3, base.Name+form.Suffix())
			require.InDelta(t, example.A, beliefs.Expert.Values[0], 1e-3, base.Name+form.Suffix())

			scores.Values = []float32{1e4, -1e4, -1e4, -1e4, -1e4, 1e4, -1e4, 1e5}
			beliefs = base.Link.Invert(scores, form, example.Cost, 1)
			require.InDeltaSlice(t, []float32{1, 0, 0, 0, 1, 0}, beliefs.Class.Values, 1e-6)
			require.InDelta(t, 1, beliefs.Expert.Values[1], 0)
		}
	}
}

func TestBadCasesAreRefused(t *testing.T) {
	for message, c := range map[string]margin.Case{
		"add up to 1":    {P: []float64{0.5, 0.6}},
		"at least 2":     {P: []float64{1}},
		"accuracy 94":    {P: example.P, A: 94},
		"outside [0, 1]": {P: example.P, Cost: -1},
	} {
		_, err := margin.Margins(surrogate.Standard, c)
		require.ErrorContains(t, err, message)
	}
}
