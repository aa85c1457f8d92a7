package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"l2d/internal/rows"
)

const bayes = "bayes"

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
func (p Panel) Basis() string {
	fewest, most := p.Seeds()
	var lone, rest []string
	for _, method := range p.Methods {
		if _, seeds := p.Only(method).Seeds(); seeds == 1 {
			lone = append(lone, method)
		} else {
			rest = append(rest, method)
		}
	}
	const mostNamed = 8
	if lone == nil || rest == nil || len(lone) > mostNamed {
		return Basis(fewest, most)
	}
	return fmt.Sprintf("%s; for %s: %s", Basis(p.Only(rest...).Seeds()), strings.Join(lone, ", "), Basis(1, 1))
}

// SharedBasis says what the means of several panels rest on.
func SharedBasis(panels ...Panel) string {
	var bases []string
	fewest, most := math.MaxInt, 0
	for _, panel := range panels {
		bases = append(bases, panel.Basis())
		ownFewest, ownMost := panel.Seeds()
		fewest, most = min(fewest, ownFewest), max(most, ownMost)
	}
	if len(slices.Compact(bases)) == 1 {
		return bases[0]
	}
	return Basis(fewest, most)
}

// Basis describes means of so many seeds.
func Basis(fewest, most int) string {
	switch {
	case most == 1:
		return "one seed, so no interval"
	case fewest == most:
		return fmt.Sprintf("mean of %d seeds with 95%% interval", most)
	case fewest > 1:
		return fmt.Sprintf("mean of %d to %d seeds with 95%% interval", fewest, most)
	default:
		return fmt.Sprintf("mean of %d to %d seeds, with 95%% interval if more than one", fewest, most)
	}
}

// Table lists every measure by cost and method. The Bayes risk and the area under the
// risk-coverage curve follow, if any run has them.
func (p Panel) Table() Table {
	table := Table{Caption: p.Title + ": " + p.Basis(), Header: []string{"cost", "method"}, Label: p.Study}
	measures := []Measure{ClassifierAccuracy, SystemAccuracy, Coverage, Risk}
	for _, measure := range measures {
		table.Header = append(table.Header, measure.Name)
	}
	var bayesRisks, areas []string
	for _, cost := range p.Costs {
		var rivals []int
		for _, method := range p.Methods {
			if p.runs[cell{method, cost}] == nil {
				continue
			}
			if method != bayes {
				rivals = append(rivals, len(table.Rows))
			}
			row := []string{fmt.Sprint(cost), method}
			for _, measure := range measures {
				row = append(row, p.Estimate(measure, method, cost).Format())
			}
			table.Rows = append(table.Rows, row)
			bayesRisks = append(bayesRisks, p.Estimate(Risk, bayes, cost).Format())
			areas = append(areas, p.AURC(method, cost).Format())
		}
		for i, measure := range measures {
			table.MarkBest(measure, 2+i, rivals...)
		}
	}
	if slices.Contains(p.Methods, bayes) {
		table.addColumn("Bayes risk", bayesRisks)
	}
	if strings.Join(areas, "") != "" {
		table.addColumn("AURC", areas)
	}
	return table
}

// ByCost gives one measure, with a row for each method and a column for each cost.
func (p Panel) ByCost(measure Measure) Table {
	table := p.byCost(measure.Name, p.Methods, func(method string, cost float64) Estimate {
		return p.Estimate(measure, method, cost)
	})
	table.Label = p.Study + "-" + measure.Name
	for column := range p.Costs {
		table.MarkBest(measure, 1+column, contenders(p.Methods)...)
	}
	return table
}

// contenders returns the places of the methods that can be best: all but bayes, which knows the truth.
func contenders(methods []string) []int {
	return slices.DeleteFunc(rows.UpTo(len(methods)), func(i int) bool { return methods[i] == bayes })
}

func (p Panel) byCost(what string, methods []string, estimate func(method string, cost float64) Estimate) Table {
	table := Table{Caption: fmt.Sprintf("%s: %s; %s", p.Title, what, p.Basis()), Header: []string{"method"}}
	for _, cost := range p.Costs {
		table.Header = append(table.Header, fmt.Sprintf("c = %v", cost))
	}
	for _, method := range methods {
		row := []string{method}
		for _, cost := range p.Costs {
			row = append(row, estimate(method, cost).Format())
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
