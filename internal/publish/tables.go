package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"l2d/internal/rows"
	"l2d/l2dlib/results"
)

// A page asks for a table with <!-- KIND: FILE FILE -->, and ends it with <!-- end -->.
var marked = regexp.MustCompile(`(?s)(<!-- ([a-z ]+): ([^>]+) -->\n).*?(<!-- end -->)`)

// pages returns the text of each page that has tables, with those up to date.
func (p published) pages(root string) (pages map[string]string, err error) {
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	pages = map[string]string{}
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		text, unreadable := os.ReadFile(path)
		err = cmp.Or(err, unreadable)
		if !marked.Match(text) {
			continue
		}
		pages[path] = marked.ReplaceAllStringFunc(string(text), func(block string) string {
			parts := marked.FindStringSubmatch(block)
			table, unknown := p.table(parts[2], strings.Fields(parts[3]))
			err = cmp.Or(err, unknown)
			return parts[1] + table.Markdown() + parts[4]
		})
	}
	if err != nil {
		return nil, err
	}
	return pages, nil
}

func (p published) table(kind string, names []string) (results.Table, error) {
	for _, name := range names {
		if _, ok := p.panels[name]; !ok {
			return results.Table{}, fmt.Errorf("a page asks for data/results/%s.csv, which is missing", name)
		}
	}
	for _, measure := range results.Measures() {
		if kind == "main "+measure.Name {
			methods := slices.Concat(surrogates, []string{"posthoc-threshold", "auto"}, baselines, []string{"always"})
			return p.panels[names[0]].Only(methods...).ByCost(measure), nil
		}
	}
	if kind == "leaderboard" {
		return results.Leaderboard(p.named(names), "never")
	}
	build, ok := map[string]func([]string) results.Table{
		"excess": p.excess, "paired": p.paired, "target": p.target,
		"claims": p.claims, "control": p.control, "outside": p.outside, "deferring": p.deferring,
		"dearest": p.dearest, "validated": p.validated, "standing": p.standing, "beliefs": p.beliefs,
		"training": p.training,
	}[kind]
	if !ok {
		return results.Table{}, fmt.Errorf("a page asks for an unknown kind of table, %q", kind)
	}
	return build(names), nil
}

// acrossStudies has a column for each study, and a row for each method that all of them have.
func acrossStudies(panels []results.Panel, what, reference string) results.Table {
	table := results.Table{Header: []string{"method"}}
	for _, panel := range panels {
		table.Header = append(table.Header, panel.Study)
	}
	var shown []string
	for _, method := range panels[0].Ranked(reference) {
		row := []string{method}
		for _, panel := range panels {
			row = append(row, panel.Excess(method, reference).Format())
		}
		if !slices.Contains(row, "") {
			table.Rows, shown = append(table.Rows, row), append(shown, method)
		}
	}
	table.Caption = what + ", averaged over the costs; " + results.SharedBasis(only(panels, shown)...)
	return table
}

func (p published) excess(names []string) results.Table {
	return acrossStudies(p.named(names), "Risk above the Bayes risk", "bayes")
}

// paired sets the methods against the paper's loss.
func (p published) paired(names []string) results.Table { return p.pairedWith("ce-rf", names) }

// deferring sets them against a classifier that keeps every case.
func (p published) deferring(names []string) results.Table { return p.pairedWith("never", names) }

func (p published) pairedWith(reference string, names []string) results.Table {
	what := "Risk minus that of " + reference + " (below 0 is better), paired by seed"
	return acrossStudies(p.named(names), what, reference)
}

// control shows whether the larger step that the standard weights amount to explains the underfitting.
func (p published) control(names []string) results.Table {
	return p.firstSeed[names[0]].Only("ce", "ce-normalised", "ce-rf", "never").ByCost(results.ClassifierAccuracy)
}

// outside sets studies whose experts are right on labels 0 to 2, 4, 6 and 8 beside the means of the
// five seeds in logs/logged_files/Softmax_Ks and OvA_Ks of rajevv/OvA-L2D.
func (p published) outside(names []string) results.Table {
	theirs := []struct {
		method  string
		measure results.Measure
		means   []string
	}{
		{"ce", results.SystemAccuracy, []string{"87.4", "89.5", "93.3", "97.3"}},
		{"ce", results.ClassifierAccuracy, []string{"86.6", "86.2", "85.3", "85.7"}},
		{"ova", results.SystemAccuracy, []string{"85.7", "89.0", "94.0", "98.2"}},
		{"ova", results.ClassifierAccuracy, []string{"84.7", "85.0", "84.7", "84.9"}},
	}
	table := results.Table{
		Caption: "CIFAR-10 at c = 0, in percent: ours from one seed, and in brackets the mean of the logs' five",
		Header:  []string{"loss", "measure", "k = 2", "k = 4", "k = 6", "k = 8"},
	}
	for _, logged := range theirs {
		row := []string{logged.method, logged.measure.Name}
		for i, name := range names {
			ours := p.firstSeed[name].Estimate(logged.measure, logged.method, 0)
			row = append(row, fmt.Sprintf("%.1f (%s)", 100*ours.Mean, logged.means[i]))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// tableFiles returns the text of the real studies' tables in each format, by path.
func (p published) tableFiles(dir string) (map[string]string, error) {
	paired := p.paired(posterStudies)
	paired.Label = "panels-against-ce-rf"
	for column := range posterStudies {
		paired.MarkBest(results.Risk, 1+column, rows.UpTo(len(paired.Rows))...)
	}
	leaderboard, err := results.Leaderboard(p.named(realStudies), "never")
	if err != nil {
		return nil, err
	}
	tables := []results.Table{
		leaderboard, p.standing(realStudies), p.claims(posterStudies), paired, p.training(trainingStudies),
	}
	for _, name := range realStudies {
		panel := p.panels[name]
		against, err := panel.Against("never")
		if err != nil {
			return nil, err
		}
		tables = append(tables, panel.ByCost(results.ClassifierAccuracy), panel.ByCost(results.Risk), against)
	}
	texts := map[string]string{}
	for _, table := range tables {
		texts[filepath.Join(dir, "tables.md")] += table.Markdown() + "\n"
		texts[filepath.Join(dir, "tables.tex")] += table.LaTeX() + "\n"
	}
	return texts, nil
}

// target sets auto against the paper's best surrogate and the best of all rivals in each study.
func (p published) target(names []string) results.Table {
	table := results.Table{
		Caption: "Risk above the Bayes risk, averaged over the costs; " + p.panels[names[0]].Basis(),
		Header: []string{
			"study", "auto", "best of the paper's surrogates", "auto ÷ best surrogate", "best of all rivals",
			"auto − best rival, paired by seed",
		},
	}
	for _, name := range names {
		panel := p.panels[name]
		best := func(among func(string) bool) (string, string) {
			ranked := panel.Ranked("bayes")
			method := ranked[slices.IndexFunc(ranked, among)]
			return method, fmt.Sprintf("%.4f (%s)", panel.Excess(method, "bayes").Mean, method)
		}
		surrogate, surrogateCell := best(func(method string) bool { return slices.Contains(surrogates, method) })
		rival, rivalCell := best(func(method string) bool { return method == closestRival(panel) })
		ours := panel.Excess("auto", "bayes").Mean
		table.Rows = append(table.Rows, []string{
			name, fmt.Sprintf("%.4f", ours), surrogateCell,
			fmt.Sprintf("%.2f", ours/panel.Excess(surrogate, "bayes").Mean), rivalCell,
			panel.Excess("auto", rival).Format(),
		})
	}
	return table
}

// claims gives, for each base, what the redundancy-free form gains over the standard one.
func (p published) claims(names []string) results.Table {
	const cost = 0.3
	table := results.Table{
		Caption: fmt.Sprintf("Redundancy-free form minus standard form at c = %v, paired by seed; %s",
			cost, results.SharedBasis(only(p.named(names), surrogates)...)),
		Header: []string{"study", "measure"},
		Label:  "forms",
	}
	bases := []string{"ce", "ova", "asm"}
	for _, base := range bases {
		table.Header = append(table.Header, base+"-rf − "+base)
	}
	for _, name := range names {
		for _, measure := range []results.Measure{results.ClassifierAccuracy, results.Risk} {
			row := []string{name, measure.Name}
			for _, base := range bases {
				row = append(row, p.panels[name].Difference(measure, base+"-rf", base, cost).Format())
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}
