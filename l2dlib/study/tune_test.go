package study

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"l2d/l2dlib/method"
	"l2d/l2dlib/surrogate"
)

func TestTuneReadsNoTestCaseAndKeepsItsWinners(t *testing.T) {
	spec, options := small(t), inTemp(t)
	spec.Costs = []float64{0.2}
	search, err := Tune(t.Context(), spec, []float64{1e-4, 1}, options)
	require.NoError(t, err)

	tuned, err := Parse("small", smallStudy+search.TOML())
	require.NoError(t, err)
	require.GreaterOrEqual(t, tuned.RateFactors["ce"], 1.0)
	require.GreaterOrEqual(t, tuned.RateFactors["ce-rf@0.2"], 1.0)
	tuned.Methods, tuned.Costs = spec.Methods, spec.Costs
	require.Zero(t, mustRun(t, tuned, options).Trained)

	spec.Data.TestRows = 1
	blind, err := Tune(t.Context(), spec, []float64{1e-4, 1}, inTemp(t))
	require.NoError(t, err)
	require.Equal(t, search, blind)
}

func TestTuneSearchesAtEachCostUntilTheWinnerIsInside(t *testing.T) {
	spec := small(t)
	spec.Methods, spec.Seeds = []string{"ce", "ova", "never"}, []int{1}
	spec.RateFactors = map[string]float64{"ce@0.1": 1.0 / 16, "ova": 1}
	search, err := Tune(t.Context(), spec, nil, inTemp(t))
	require.NoError(t, err)

	var keys []string
	for _, best := range search.Best() {
		keys = append(keys, best.Loss)
		at := slices.Index(search, best)
		require.Equal(t, best.Loss, search[at-1].Loss, "a smaller factor lost")
		require.Equal(t, best.Loss, search[at+1].Loss, "a larger factor lost")
	}
	require.Equal(t, []string{"ce@0", "ce@0.2", "ova", "classifier"}, keys)
	require.Greater(t, search.Best()[0].Factor, 1.0/8, "the first grid ends there")
}

func TestASearchThatIsCutShortSaysSo(t *testing.T) {
	inside := Search{{Factor: 1, Risk: 0.3}, {Factor: 2, Risk: 0.2}, {Factor: 4, Risk: 0.2}}
	require.NotContains(t, inside.TOML(), "still falling")
	require.Contains(t, inside[:2].TOML(), "still falling")
	diverged := Search{{Factor: 1, Risk: math.Inf(1)}, {Factor: 2, Risk: math.Inf(1)}}
	require.Equal(t, []float64{0.5}, diverged.beyond())
}

func TestAStepSizeDoesNotJumpAtZeroCost(t *testing.T) {
	factors := rateFactors{"ce": 4, "ce-rf": 0.5, "ova@0": 2, "ova@0.2": 8}
	for _, each := range []struct {
		method       string
		cost, factor float64
	}{
		{"ce", 0, 4}, {"ce", 1e-4, 4}, {"ce-rf", 0, 0.5}, {"posthoc-threshold", 0.3, 0.5},
		{"ova", 0, 2}, {"ova", 1e-4, 2}, {"ova", 0.15, 8}, {"ova", 0.9, 8}, {"ova-rf", 0.2, 1},
	} {
		m, err := method.Named(each.method)
		require.NoError(t, err)
		require.InDelta(t, each.factor, factors.of(m.Networks(each.cost)[0]), 0, each)
	}
}

func TestALossWithAnAtSignInItsNameTakesItsFactors(t *testing.T) {
	mine := method.FromLoss("focal@2", surrogate.Classifier)
	custom, training := []method.Method{mine}, mine.Networks(0.2)[0]
	for _, factors := range []rateFactors{{"focal@2": 3}, {"focal@2@0": 1, "focal@2@0.2": 3}} {
		require.NoError(t, factors.check(custom))
		require.InDelta(t, 3, factors.of(training), 0)
	}

	custom = append(custom, method.FromLoss("focal", surrogate.Classifier))
	require.ErrorContains(t, rateFactors{"focal@2": 3}.check(custom), "names both a loss, and focal at a cost")
}
