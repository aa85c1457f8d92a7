package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"l2d/l2dlib/method"
)

// rateFactors multiply a recipe's rate. A key is a loss's name, for every cost, or NAME@COST.
type rateFactors map[string]float64

func atCost(loss string, cost float64) string { return fmt.Sprint(loss, "@", cost) }

// byCost returns those of a loss's factors that name a cost.
func (f rateFactors) byCost(loss string) map[float64]float64 {
	factors := map[float64]float64{}
	for key, factor := range f {
		name, text, _ := strings.CutLast(key, "@")
		if cost, err := strconv.ParseFloat(text, 64); err == nil && name == loss {
			factors[cost] = factor
		}
	}
	return factors
}

// of returns a training's factor. A cost that was not searched takes that of the nearest one that was.
func (f rateFactors) of(training method.Training) float64 {
	byCost := f.byCost(training.Name)
	if len(byCost) == 0 {
		return cmp.Or(f[training.Name], 1)
	}
	nearer := func(a, b float64) int { return cmp.Compare(math.Abs(a-training.Cost), math.Abs(b-training.Cost)) }
	return byCost[slices.MinFunc(slices.Sorted(maps.Keys(byCost)), nearer)]
}

const mostFactor = 1e6

func (f rateFactors) check(custom []method.Method) error {
	losses := map[string]bool{}
	for _, m := range append(method.All(), custom...) {
		for _, training := range m.Networks(0.5) {
			losses[training.Name] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		loss, cost, hasCost := strings.CutLast(key, "@") // A user's loss may have an @ in its name.
		if _, err := strconv.ParseFloat(cost, 64); err == nil && losses[key] && losses[loss] {
			return fmt.Errorf("key %q in rate_factors names both a loss, and %s at a cost: rename the loss", key, loss)
		}
		if losses[key] {
			loss, hasCost = key, false
		}
		if !losses[loss] {
			known := strings.Join(slices.Sorted(maps.Keys(losses)), ", ")
			return fmt.Errorf("unknown key %q in rate_factors: use %s", key, known)
		}
		if factor := f[key]; !(factor > 0 && factor <= mostFactor) {
			return fmt.Errorf("the rate factor of %s must be above 0 and at most 1e6, not %v", key, factor)
		}
		if !hasCost {
			continue
		}
		if err := f.checkCost(loss, cost); err != nil {
			return fmt.Errorf("key %q in rate_factors: %w", key, err)
		}
	}
	return nil
}

func (f rateFactors) checkCost(loss, text string) error {
	cost, err := strconv.ParseFloat(text, 64)
	if err != nil || !(cost >= 0 && cost <= 1) {
		return fmt.Errorf("a cost from 0 to 1 must follow the @, as in %q", atCost(loss, 0.1))
	}
	if plain := atCost(loss, math.Abs(cost)); plain != loss+"@"+text { // Or two keys could mean one cost.
		return fmt.Errorf("write it as %q", plain)
	}
	if _, found := f[loss]; found {
		return fmt.Errorf("%s also has one factor for every cost: give one kind or the other", loss)
	}
	return nil
}
