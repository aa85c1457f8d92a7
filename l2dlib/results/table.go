package results

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"text/tabwriter"
)

// Table is text in rows and columns, ready to print.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
}

// Format writes the estimate to three decimals, with its margin if it has one.
func (e Estimate) Format() string {
	switch e.Seeds {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%.3f", e.Mean)
	default:
		return fmt.Sprintf("%.3f ± %.3f", e.Mean, e.Margin)
	}
}

// Basis says what the panel's means rest on.
func (p Panel) Basis() string { return Basis(p.Seeds()) }

// Basis describes means of so many seeds.
func Basis(fewest, most int) string {
	switch {
	case most == 1:
		return "one seed, so no interval"
	case fewest == most:
		return fmt.Sprintf("mean of %d seeds with 95%% interval", most)
	default:
		return fmt.Sprintf("mean of %d to %d seeds, with 95%% interval if more than one", fewest, most)
	}
}

// Table lists every measure by cost and method, with the Bayes risk beside the risk where known.
func (p Panel) Table() Table {
	const bayes = "bayes"
	table := Table{Caption: p.Title + ": " + p.Basis(), Header: []string{"cost", "method"}}
	hasBayes := slices.Contains(p.Methods, bayes)
	measures := []Measure{ClassifierAccuracy, SystemAccuracy, Coverage, Risk}
	for _, measure := range measures {
		table.Header = append(table.Header, measure.Name)
	}
	if hasBayes {
		table.Header = append(table.Header, "Bayes risk")
	}
	for _, cost := range p.Costs {
		for _, method := range p.Methods {
			if p.runs[cell{method, cost}] == nil {
				continue
			}
			row := []string{fmt.Sprint(cost), method}
			for _, measure := range measures {
				row = append(row, p.Estimate(measure, method, cost).Format())
			}
			if hasBayes {
				row = append(row, p.Estimate(Risk, bayes, cost).Format())
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

// Against ranks the methods by their risk above a reference method's, paired by seed, with a
// column for each cost and one for the mean over costs.
func (p Panel) Against(reference string) (Table, error) {
	if !slices.Contains(p.Methods, reference) {
		return Table{}, fmt.Errorf("%s has no run of %q to compare with: it has %s", p.Study, reference, strings.Join(p.Methods, ", "))
	}
	table := Table{Caption: fmt.Sprintf("%s: risk above %s, paired by seed; %s", p.Title, reference, p.Basis()), Header: []string{"method"}}
	for _, cost := range p.Costs {
		table.Header = append(table.Header, fmt.Sprintf("c = %v", cost))
	}
	table.Header = append(table.Header, "mean")
	overall := func(method string) Estimate { return p.Difference(Risk, method, reference, p.Costs...) }
	for _, method := range slices.SortedStableFunc(slices.Values(p.Methods), func(a, b string) int {
		return cmp.Compare(-overall(b).Mean, -overall(a).Mean) // Negated so that NaN, a method that lacks a cost, comes last.
	}) {
		row := []string{method}
		for _, cost := range p.Costs {
			row = append(row, p.Difference(Risk, method, reference, cost).Format())
		}
		if method != reference {
			table.Rows = append(table.Rows, append(row, overall(method).Format()))
		}
	}
	return table, nil
}

// String returns the table with aligned columns, for a terminal.
func (t Table) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, t.Caption)
	aligned := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	_ = aligned.Flush() // A strings.Builder never fails.
	return text.String()
}

// Markdown returns the table with its text escaped.
func (t Table) Markdown() string {
	marks := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "$", `\$`, "<", "&lt;", "&", "&amp;")
	line := func(cells []string) string { return "| " + joinEscaped(cells, marks.Replace, " | ") + " |\n" }
	text := marks.Replace(t.Caption) + "\n\n" + line(t.Header) + strings.Repeat("|---", len(t.Header)) + "|\n"
	for _, row := range t.Rows {
		text += line(row)
	}
	return text
}

// HTML returns the table with its text escaped.
func (t Table) HTML() string {
	text := "<table><caption>" + html.EscapeString(t.Caption) + "</caption>\n<tr><th>" + joinEscaped(t.Header, html.EscapeString, "</th><th>") + "</th></tr>\n"
	for _, row := range t.Rows {
		text += "<tr><td>" + joinEscaped(row, html.EscapeString, "</td><td>") + "</td></tr>\n"
	}
	return text + "</table>"
}

func joinEscaped(cells []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(cell)
	}
	return strings.Join(escaped, separator)
}
