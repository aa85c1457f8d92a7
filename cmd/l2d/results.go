package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"l2d/l2dlib/chart"
	"l2d/l2dlib/results"
)

type plotCommand struct {
	Results string `arg:"" help:"A results.csv."`
	Out     string `placeholder:"DIR" help:"Folder for the figures. Default: that of the results."`
}

func (p plotCommand) Run(c console) error {
	rows, err := results.Read(p.Results)
	if err != nil {
		return err
	}
	dir := cmp.Or(p.Out, filepath.Dir(p.Results))
	if err := chart.SaveResults(rows, dir); err != nil {
		return err
	}
	fmt.Fprintf(c.log, "Wrote the figures to %s.\n", dir)
	return nil
}

type tableFlags struct {
	Against string `placeholder:"METHOD" help:"Rank the methods by their risk above this one's, paired by seed."`
	Format  string `enum:"text,markdown,latex" default:"text" help:"One of ${enum}."`
}

func (f tableFlags) print(c console, rows []results.Row) (err error) {
	for _, panel := range results.Panels(rows) {
		table := panel.Table()
		if f.Against != "" {
			if table, err = panel.Against(f.Against); err != nil {
				return err
			}
		}
		format := map[string]func() string{"text": table.String, "markdown": table.Markdown, "latex": table.LaTeX}[f.Format]
		if _, err := fmt.Fprintln(c.out, format()); err != nil {
			return err
		}
	}
	return nil
}

type tableCommand struct {
	Results string `arg:"" help:"A results.csv."`
	tableFlags
}

func (t tableCommand) Run(c console) error {
	rows, err := results.Read(t.Results)
	if err != nil {
		return err
	}
	return t.print(c, rows)
}
