package results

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

const clean = `study,method,cost,seed,risk,system_accuracy,classifier_accuracy,coverage
s,ce,0.1,1,0.5,0.55,0.4,0.5
s,ce,0.1,2,0.7,0.35,0.4,0.5
s,ce,0.1,3,0.9,0.15,0.4,0.5
s,bayes,0.1,1,0.25,0.8,0.7,0.5
s,bayes,0.1,2,0.45,0.6,0.7,0.5
`

func readText(t *testing.T, text string) ([]Row, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "results.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return Read(path)
}

func TestRowsSurviveWritingAndReading(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.csv")
	testbed.Property(t, func(t *rapid.T) {
		text := func() string { return rapid.StringMatching(`[a-zé]([a-z ,;"|<&]*[a-z])?`).Draw(t, "text") }
		share := func() float64 { return float64(rapid.IntRange(0, 10000).Draw(t, "share")) / 10000 }
		row := Row{Study: text(), Method: text(), Cost: share(), Title: text(), Seconds: share()}
		row.Seed = rapid.IntRange(0, 1<<31-1).Draw(t, "seed")
		row.Measures = l2dlib.Measures{
			Risk: share(), SystemAccuracy: share(), ClassifierAccuracy: share(), Coverage: share(),
		}
		if rapid.Bool().Draw(t, "has an area") {
			row.AURC = Optional{share(), true}
		}
		require.NoError(t, Write(path, []Row{row}))
		rows, err := Read(path)
		require.NoError(t, err)
		require.Equal(t, []Row{row}, rows)
	})
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(string(written), strings.Split(clean, "\n")[0]+",key,"))
}

func TestFilesAsSpreadsheetsSaveThemReadTheSame(t *testing.T) {
	want, err := readText(t, clean)
	require.NoError(t, err)
	header, _, _ := strings.Cut(clean, "\n")
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		strings.ReplaceAll(clean, ",", "\t"),
		strings.Replace(clean, "\n", "\r", 2),
		strings.ReplaceAll(clean, ",", " , "),
		"My \"results\",,\n\n" + clean + ",,,,,,,\n",
		strings.Replace(clean, "study,method,cost,seed,risk,system_", "Study,METHOD,cost,seed,risk,System ", 1),
		strings.Replace(clean, "s,bayes", header+"\ns,bayes", 1),
		strings.Replace(clean, "s,bayes", strings.ReplaceAll(header, "_", " ")+"\ns,bayes", 1),
		strings.Replace(clean, ",coverage", ",coverage,my notes", 1),
		strings.ReplaceAll(clean, ",1,", ",1.0,"),
	} {
		got, err := readText(t, text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestBadFilesAreRefusedByRow(t *testing.T) {
	for _, bad := range [][3]string{
		{"0.55", "NaN", `row 2: system_accuracy "NaN" is not a plain number`},
		{"0.55", "55", "row 2: a measure is out of range"},
		{"0.55", "0,55", "row 2: it has 9 columns, and the header 8"},
		{"0.7,0.35", ",0.35", "row 3: risk is empty"},
		{",3,", ",2,", "rows 3 and 4 are the same run"},
		{"ce,0.1,3", "CE,0.1,3", `row 4: method "CE" looks like "ce"`},
		{",3,", ",2.5,", "not a whole number"},
		{"0.6,0.7,0.5\n", "0.6", "row 6: it is cut off"},
		{",coverage", "", "its header lacks coverage"},
		{"s,ce", "s,c\xe9", "save the file as UTF-8"},
		{clean, "", "not a results file"},
	} {
		_, err := readText(t, strings.Replace(clean, bad[0], bad[1], 1))
		require.ErrorContains(t, err, bad[2])
	}
}

func TestMeansHaveStudentIntervalsAndDifferencesArePaired(t *testing.T) {
	rows, err := readText(t, clean)
	require.NoError(t, err)
	other := rows[0]
	other.Recipe = "long"
	panels := Panels(append(rows, other))
	require.Len(t, panels, 2, "recipes are never averaged together")

	require.Equal(t, "0.700 ± 0.497", panels[0].Estimate(Risk, "ce", 0.1).Format()) // t(2) = 4.303.
	require.Equal(t, "0.250 ± 0.000", panels[0].Difference(Risk, "ce", "bayes", 0.1).Format())
	require.Equal(t, "0.500", panels[1].Estimate(Risk, "ce", 0.1).Format())
	require.Equal(t, "one seed, so no interval", panels[1].Basis())

	mixed := Panels(rows[:4])[0]
	require.Equal(t, "mean of 3 seeds with 95% interval; for bayes: one seed, so no interval", mixed.Basis())
	require.Equal(t, "one seed, so no interval", mixed.Only("bayes", "absent").Basis())
	require.Equal(t, mixed.Basis(), SharedBasis(mixed, mixed))
	require.Equal(t, "mean of 2 to 3 seeds with 95% interval", Basis(2, 3))
	require.Equal(t, "mean of 1 to 3 seeds, with 95% interval if more than one", SharedBasis(mixed.Only("ce"), panels[1]))

	ranking, err := panels[0].Against("ce")
	require.NoError(t, err)
	require.Equal(t, [][]string{{"bayes", "-0.250 ± 0.000", "-0.250 ± 0.000", "<0.001"}}, ranking.Rows)
	require.Contains(t, panels[0].Table().String(), "0.700 ± 0.497   0.350 ± 1.271")
}

func TestTextStaysText(t *testing.T) {
	table := Table{Caption: "<b>", Header: []string{"a|b"}, Rows: [][]string{{"<script>*x*\x1b[2J"}}}
	require.NotContains(t, table.HTML(), "<script>")
	require.NotContains(t, table.HTML(), "<b>")
	require.Contains(t, table.Markdown(), `| a\|b |`)
	require.Contains(t, table.Markdown(), `&lt;script>\*x\*`)

	require.Contains(t, Table{Caption: `95% \input{x}`}.LaTeX(), `\caption{95\% \textbackslash{}input\{x\}}`)

	_, err := readText(t, strings.Replace(clean, "s,ce", "s,\x1b[2J", 1))
	require.ErrorContains(t, err, "control character")
	require.ErrorContains(t, Write(filepath.Join(t.TempDir(), "r.csv"), []Row{{Method: "=1+1"}}), "not start with =")
}
