package load

import (
	"testing"

	"github.com/stretchr/testify/require"

	"l2d/l2dlib"
)

// If the posterior is right, the mean of max p is the accuracy of its own top class.
func TestPosteriorIsCalibratedOnTheSample(t *testing.T) {
	for _, components := range []int{1, 3} {
		world := NewGaussians(5, components, 4, 1, 1)
		cases := world.Sample("test", 40_000)
		posterior, claimed, right := world.Posterior(cases.Inputs), 0.0, 0.0
		for row, label := range cases.Labels {
			h := l2dlib.ArgMax(posterior.Row(row))
			claimed, right = claimed+float64(posterior.Row(row)[h]), right+l2dlib.Indicator(h == int(label))
		}
		require.InEpsilon(t, right, claimed, 0.015)
		require.Greater(t, right, 0.4*40_000)
		require.Equal(t, cases.Labels[:10], world.Sample("test", 10).Labels)
		require.NotEqual(t, cases.Features[:4], world.Sample("train", 1).Features)
	}
}
