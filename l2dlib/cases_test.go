package l2dlib_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"l2d/l2dlib"
)

// numbered returns cases whose one feature is their row number.
func numbered(count int) l2dlib.Cases {
	cases := l2dlib.Cases{Inputs: l2dlib.Inputs{Shape: []int{1}}, Classes: count}
	for row := range count {
		cases.Features, cases.Labels = append(cases.Features, float32(row)), append(cases.Labels, int32(row))
	}
	cases.Answers = [][]int32{slices.Clone(cases.Labels)}
	return cases
}

func TestHoldOutPartitionsBySeed(t *testing.T) {
	all := numbered(200)
	train, validation := all.HoldOut(1)
	require.Equal(t, []int{180, 20}, []int{train.Len(), validation.Len()})
	joined := train.Join(validation)
	require.ElementsMatch(t, all.Labels, joined.Labels)
	for row, label := range joined.Labels {
		require.Equal(t, []int32{label, label}, []int32{int32(joined.Features[row]), joined.Answers[0][row]})
	}
	_, again := all.HoldOut(1)
	_, other := all.HoldOut(2)
	require.Equal(t, validation, again)
	require.NotEqual(t, validation, other)
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	require.NoError(t, numbered(3).Check())
	for message, damage := range map[string]func(*l2dlib.Cases){
		"case 1: feature 0 is NaN": func(c *l2dlib.Cases) { c.Features[1] = float32(math.NaN()) },
		"case 2: label 3":          func(c *l2dlib.Cases) { c.Labels[2] = 3 },
		"case 0: answer -2":        func(c *l2dlib.Cases) { c.Answers[0][0] = -2 },
		"do not make 3 cases":      func(c *l2dlib.Cases) { c.Features = c.Features[1:] },
		"has 2 answers":            func(c *l2dlib.Cases) { c.Answers[0] = c.Answers[0][1:] },
		"answered none":            func(c *l2dlib.Cases) { c.Answers[0] = []int32{-1, -1, -1} },
		"at least one expert":      func(c *l2dlib.Cases) { c.Answers = nil },
	} {
		cases := numbered(3)
		damage(&cases)
		require.ErrorContains(t, cases.Check(), message)
	}
}
