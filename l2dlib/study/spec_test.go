package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"l2d/internal/testbed"
	"l2d/l2dlib"
)

func TestBuiltInStudiesAreValidWithEveryRecipeThatSuitsThem(t *testing.T) {
	require.Subset(t, BuiltIn(), []string{"synthetic", "cifar100-94", "cifar100-75", "cifar10-w", "cifar10-o"})
	for _, name := range BuiltIn() {
		spec, err := Load(name)
		require.NoError(t, err)
		for _, recipe := range map[bool][]string{true: {"", "linear"}, false: {"", "thorough", "long"}}[spec.Data.Synthetic()] {
			changed, err := spec.With(Changes{Recipe: recipe})
			require.NoError(t, err)
			_, err = changed.check(nil)
			require.NoError(t, err, name)
			require.Equal(t, name != "cifar10-o" && !spec.Data.Synthetic(), changed.recipe().Flip, name)
		}
	}
}

func refusal(text string) error {
	spec, err := Parse("edited", text)
	if err == nil {
		_, err = spec.check(nil)
	}
	return err
}

func TestBadStudiesAreRefusedByName(t *testing.T) {
	const second = "[[experts]]\nkind = \"by-region\"\naccuracy = 1\ncost_factor = 2\n[recipe]"
	for _, bad := range [][3]string{
		{"epochs", "epoch", `line 15: unknown key "recipe.epoch"`},
		{"0, 0.2]", "0, 1.2]", "cost 1.2 is outside [0, 1]"},
		{"0, 0.2]", "nan]", "cost NaN is outside"},
		{"0, 0.2]", "]", "at least one cost"},
		{"[1, 2]", "[2, 2]", "seed 2 is listed twice"},
		{"[1, 2]", "1", "line 4"},
		{`"ce-rf"`, `"cerf"`, `unknown method "cerf": use ce, ce-rf,`},
		{"0.94", "94", "accuracy must be a fraction"},
		{"accuracy = 0.94", "", `needs the key "accuracy"`},
		{"accuracy = 0.94", "accuracy = 1\nabove = 2", `kind by-class has no key "above"`},
		{"accuracy = 0.94", "accuracy = 1\nknown = 7", "known must be from 0 to the 6 classes"},
		{"accuracy = 0.94", "accuracy = 1\ncost_factor = 6", "expert 1: cost 1.2"},
		{"by-class\"\naccuracy = 0.94", "confusion\"\nmatrix = [[1, 0], [0, 1]]", "a row for each of the 6 classes"},
		{"by-class\"\naccuracy = 0.94", "cifar-10h\"", "no answers for gaussians"},
		{"[recipe]", second, "method ce takes one expert: with these experts use posthoc-threshold,"},
		{"1200", "9_000_000_000", "train_rows must be from 100 to 10000000"},
		{"gaussians\"\nclasses = 6\ndimensions = 8", "cifar10\"", "method bayes needs the true probabilities"},
		{"gaussians", "mnist", `unknown source "mnist"`},
		{"epochs = 4", `name = "quick"`, "these cases are rows of features"},
		{"epochs = 4", "epochs = 0", "epochs must be from 1"},
		{"batch = 64", "[rate_factors]\nbayes = 2", `unknown key "bayes" in rate_factors`},
		{"methods", "title = \"=cmd()\"\nmethods", "not start with ="},
		{"methods", "name = \"../up\"\nmethods", "hold a slash"},
	} {
		require.ErrorContains(t, refusal(strings.Replace(smallStudy, bad[0], bad[1], 1)), bad[2])
	}
}

func TestAnyValueInAStudyIsTakenOrRefusedInOneLine(t *testing.T) {
	lines := strings.Split(smallStudy+"rate = 1\ndecay = 0\nwarm_up = 0\ngroups = 1\nshift = 0\nlayers = []", "\n")
	values := []string{"0", "-1", "nan", "inf", "1e300", "9223372036854775807", `""`, "[]", "[[]]", "true", `["dense 2"]`, "[nan]", "{}"}
	testbed.Property(t, func(t *rapid.T) {
		edited := append([]string(nil), lines...)
		line := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		key, _, _ := strings.Cut(lines[line], "=")
		edited[line] = key + "= " + rapid.SampledFrom(values).Draw(t, "value")
		if err := refusal(strings.Join(edited, "\n")); err != nil {
			require.NotContains(t, err.Error(), "\n")
			require.NotContains(t, err.Error(), "%!")
		}
	})
}

func TestAStudySavedOnWindowsReadsTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "small.TOML")
	require.NoError(t, os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(smallStudy, "\n", "\r\n")), 0o644))
	spec, err := Load(path)
	require.NoError(t, err)
	require.Equal(t, small(t), spec)
}

// officialSets are stand-ins for CIFAR's two sets, each image holding its own number.
func officialSets() (all images) {
	numbered := func(from, to int) l2dlib.Cases {
		cases := l2dlib.Cases{Inputs: l2dlib.Inputs{Shape: []int{1, 1, 1}}, Classes: 10}
		for number := from; number < to; number++ {
			cases.Pixels, cases.Labels = append(cases.Pixels, uint8(number)), append(cases.Labels, int32(number%10))
		}
		return cases
	}
	return images{train: numbered(0, 200), test: numbered(200, 256)}
}

func TestRealPeopleAreTestedOnHeldOutImagesWithRealAnswers(t *testing.T) {
	crowdSets, voteSets := officialSets(), officialSets()
	crowdSets.crowd = map[string][]int32{"random_label1": crowdSets.train.Labels}
	for _, label := range voteSets.test.Labels {
		voteSets.votes = append(voteSets.votes, make([]float64, 10))
		voteSets.votes[len(voteSets.votes)-1][label] = 50
	}
	for name, want := range map[string]struct {
		all                   images
		train, test, answered int
	}{"cifar10n": {crowdSets, 144, 56, 144}, "cifar10h": {voteSets, 228, 28, 28}} {
		spec, err := Load(name)
		require.NoError(t, err)
		train, test := pool{spec: spec}.answered(want.all, 1)
		_, otherSeed := pool{spec: spec}.answered(want.all, 2)
		require.Equal(t, test.Pixels, otherSeed.Pixels)
		require.Equal(t, test.Labels, test.Answers[0])

		answered := 0
		for row, image := range train.Pixels {
			require.NotContains(t, test.Pixels, image)
			answered += int(train.Right(0, row))
		}
		require.Equal(t, []int{want.train, want.test, want.answered}, []int{train.Len(), test.Len(), answered})
	}
}
