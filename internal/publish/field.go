package main

import (
	"cmp"
	"fmt"
	"slices"

	"l2d/l2dlib/analysis"
	"l2d/l2dlib/results"
)

// The tables in this file set methods against never deferring, study by study.

func highestCost(panel results.Panel) float64 { return slices.Max(panel.Costs) }

func aboveNever(panel results.Panel, method string, cost float64) results.Estimate {
	return panel.Difference(results.Risk, method, "never", cost)
}

func dearestCaption(panels []results.Panel) string {
	return fmt.Sprintf("Risk at c = %v minus that of never (below 0 is better), paired by seed; %s",
		highestCost(panels[0]), results.SharedBasis(panels...))
}

// dearest sets the main methods against never at the highest cost.
func (p published) dearest(names []string) results.Table {
	methods := []string{"ce", "ce-rf", "ova-rf", "asm-rf", "confidence", "auto"}
	first := p.panels[names[0]]
	table := results.Table{Header: append([]string{"study"}, methods...)}
	table.Caption = dearestCaption(only(p.named(names), methods))
	for _, panel := range p.named(names) {
		row := []string{panel.Study}
		for _, method := range methods {
			row = append(row, aboveNever(panel, method, highestCost(first)).Format())
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// validated shows each surrogate at the highest cost, with its own threshold and with a validated one.
func (p published) validated(names []string) results.Table {
	first := p.panels[names[0]]
	table := results.Table{Caption: dearestCaption(p.named(names)), Header: append([]string{"method"}, names...)}
	for _, surrogate := range surrogates {
		for _, method := range []string{surrogate, surrogate + "-validated"} {
			row := []string{method}
			for _, panel := range p.named(names) {
				row = append(row, aboveNever(panel, method, highestCost(first)).Format())
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

// standing says where auto stands in each study.
func (p published) standing(names []string) results.Table {
	table := results.Table{
		Caption: "Differences in risk (below 0 favours auto), paired by seed, with 95% interval. " +
			"They are averaged over the costs, but for that at the cost where auto does worst",
		Header: []string{"study", "auto − never", "at worst cost", "closest rival", "auto − rival"},
		Label:  "auto",
	}
	for _, panel := range p.named(names) {
		worse := func(a, b float64) int {
			return cmp.Compare(aboveNever(panel, "auto", a).Mean, aboveNever(panel, "auto", b).Mean)
		}
		worstCost, rival := slices.MaxFunc(panel.Costs, worse), closestRival(panel)
		table.Rows = append(table.Rows, []string{
			panel.Study, panel.Excess("auto", "never").Format(),
			aboveNever(panel, "auto", worstCost).Format(), rival, panel.Excess("auto", rival).Format(),
		})
	}
	return table
}

// beliefs joins the studies' tables of deferred cases.
func (p published) beliefs(names []string) (joined results.Table) {
	for _, name := range names {
		table := analysis.DeferralsTable(p.deferrals[name])
		joined.Caption, joined.Header = table.Caption, append([]string{"study"}, table.Header...)
		for _, row := range table.Rows {
			joined.Rows = append(joined.Rows, append([]string{name}, row...))
		}
	}
	return joined
}
