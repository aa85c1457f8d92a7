package main

import (
	"fmt"

	"l2d/l2dlib/analysis"
)

type theoryCommand struct {
	Out     string `default:"out/theory" placeholder:"DIR" help:"Folder for the figures. Default: ${default}."`
	Classes int    `default:"4" help:"Classes in the consistency check."`
	Cases   int    `default:"2000" help:"Random cases in the consistency check."`
}

func (t theoryCommand) Run(c console) error {
	table, err := analysis.SaveTheory(t.Out, t.Classes, t.Cases)
	if err == nil {
		fmt.Fprintf(c.log, "Wrote the figures to %s.\n", t.Out)
		_, err = fmt.Fprint(c.out, table)
	}
	return err
}

type analyseCommand struct {
	studyFlags
	At float64 `default:"0.2" help:"The cost at which single runs are analysed."`
}

func (a analyseCommand) Run(c console) error {
	spec, options, err := a.load(c)
	if err != nil {
		return err
	}
	dir, err := analysis.SaveStudy(c.ctx, spec, options, a.At)
	if err == nil {
		fmt.Fprintf(c.log, "Wrote the figures to %s.\n", dir)
	}
	return err
}
