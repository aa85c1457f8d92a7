package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"l2d/internal/files"
	"l2d/l2dlib/analysis"
	"l2d/l2dlib/study"
)

// analyse measures again what data/ records of a study beside its results. The networks are those
// that its runs have just stored.
func (s settings) analyse(ctx context.Context, name string, whole study.Spec, options study.Options) error {
	options.Fresh = false
	margins := func(analysis.MeasuredMargins) (analysis.MeasuredMargins, error) {
		return analysis.MeasureMargins(ctx, whole, options)
	}
	deferrals := func(recorded []analysis.Deferrals) ([]analysis.Deferrals, error) {
		return analysis.MeasureDeferrals(ctx, gridOf(whole, recorded), options)
	}
	return cmp.Or(
		remake(s, filepath.Join("margins", name+".json"), margins),
		remake(s, filepath.Join("deferrals", name+".json"), deferrals))
}

// remake writes a new version of a file, if data/ has it.
func remake[T any](s settings, file string, measure func(recorded T) (T, error)) error {
	recorded, err := files.ReadJSON[T](filepath.Join(s.root, "data", file))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	measured, err := measure(recorded)
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(measured, "", " ")
	if err != nil {
		return err
	}
	return files.Write(filepath.Join(s.Out, file), append(encoded, '\n'))
}

func gridOf(spec study.Spec, recorded []analysis.Deferrals) study.Spec {
	spec.Methods, spec.Costs, spec.Seeds = nil, nil, nil
	for _, run := range recorded {
		spec.Methods = with(spec.Methods, run.Method)
		spec.Costs = with(spec.Costs, run.Cost)
		spec.Seeds = with(spec.Seeds, run.Seed)
	}
	return spec
}

func with[T comparable](values []T, value T) []T {
	if slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}
