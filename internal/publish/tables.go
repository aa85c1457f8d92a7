package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
		if err = cmp.Or(err, unreadable); !marked.Match(text) {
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
		if _, ok := p[name]; !ok {
			return results.Table{}, fmt.Errorf("a page asks for data/results/%s.csv, which is missing", name)
		}
	}
	for _, measure := range results.Measures() {
		if kind == measure.Name {
			return p[names[0]].ByCost(measure), nil
		}
	}
	build, ok := map[string]func([]string) results.Table{"excess": p.excess, "mean risk": p.meanRisk, "target": p.target, "claims": p.claims}[kind]
	if !ok {
		return results.Table{}, fmt.Errorf("a page asks for an unknown kind of table, %q", kind)
	}
	return build(names), nil
}

// acrossStudies has a column for each study, and a row for each method that all of them have.
func (p published) acrossStudies(what, reference string, names []string) results.Table {
	table := results.Table{Caption: what + ", averaged over the costs; " + p[names[0]].Basis(), Header: append([]string{"method"}, names...)}
	for _, method := range p[names[0]].Ranked(reference) {
		row := []string{method}
		for _, name := range names {
			row = append(row, p[name].Excess(method, reference).Format())
		}
		if !slices.Contains(row, "") {
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

func (p published) excess(names []string) results.Table {
	return p.acrossStudies("Risk above the Bayes risk", "bayes", names)
}

func (p published) meanRisk(names []string) results.Table { return p.acrossStudies("Risk", "", names) }

// target sets auto against the paper's best surrogate and the best of all rivals in each study.
func (p published) target(names []string) results.Table {
	table := results.Table{
		Caption: "Risk above the Bayes risk, averaged over the costs; " + p[names[0]].Basis(),
		Header:  []string{"study", "auto", "best surrogate", "auto over that", "best rival", "auto less that, paired"},
	}
	for _, name := range names {
		panel := p[name]
		best := func(among func(string) bool) (string, string) {
			ranked := panel.Ranked("bayes")
			method := ranked[slices.IndexFunc(ranked, among)]
			return method, fmt.Sprintf("%.4f (%s)", panel.Excess(method, "bayes").Mean, method)
		}
		surrogate, surrogateCell := best(func(method string) bool { return slices.Contains(surrogates, method) })
		rival, rivalCell := best(func(method string) bool { return method != "auto" })
		ours := panel.Excess("auto", "bayes").Mean
		table.Rows = append(table.Rows, []string{
			name, fmt.Sprintf("%.4f", ours), surrogateCell, fmt.Sprintf("%.2f", ours/panel.Excess(surrogate, "bayes").Mean),
			rivalCell, panel.Excess("auto", rival).Format(),
		})
	}
	return table
}

// claims gives, for each base, what the redundancy-free form gains over the standard one.
func (p published) claims(names []string) results.Table {
	const cost = 0.3
	table := results.Table{
		Caption: fmt.Sprintf("Redundancy-free less standard at c = %v, paired by seed; %s", cost, p[names[0]].Basis()),
		Header:  []string{"study", "measure", "ce", "ova", "asm"},
	}
	for _, name := range names {
		for _, measure := range []results.Measure{results.ClassifierAccuracy, results.Risk} {
			row := []string{name, measure.Name}
			for _, base := range table.Header[2:] {
				row = append(row, p[name].Difference(measure, base+"-rf", base, cost).Format())
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}
