package fit

import (
	"github.com/gomlx/gomlx/core/tensors"

	"l2d/l2dlib"
)

// Set is a training set on a trainer's device. Any number of jobs may share it.
type Set struct {
	cases   l2dlib.Cases
	inputs  *tensors.Tensor
	targets *tensors.Tensor // For each case: y, then z by expert, then 1[answered]/ρ by expert.
}

// Upload checks the cases and copies them to the device. Close the set when done.
func (t *Trainer) Upload(cases l2dlib.Cases) (*Set, error) {
	if err := cases.Check(); err != nil {
		return nil, err
	}
	experts := len(cases.Answers)
	targets := l2dlib.NewMatrix(cases.Len(), 1+2*experts)
	for expert := range experts {
		for row, weight := range cases.AnswerWeights(expert) {
			target := targets.Row(row)
			target[0], target[1+expert], target[1+experts+expert] = float32(cases.Labels[row]), float32(cases.Right(expert, row)), float32(weight)
		}
	}
	set := &Set{cases, inputTensor(cases.Inputs), tensors.FromFlatDataAndDimensions(targets.Values, cases.Len(), targets.Columns)}
	return set, t.place(set.inputs, set.targets)
}

// Close frees the set's memory on the device.
func (s *Set) Close() { free([]*tensors.Tensor{s.inputs, s.targets}) }

func inputTensor(inputs l2dlib.Inputs) *tensors.Tensor {
	shape := append([]int{inputs.Len()}, inputs.Shape...)
	if inputs.Pixels != nil {
		return tensors.FromFlatDataAndDimensions(inputs.Pixels, shape...)
	}
	return tensors.FromFlatDataAndDimensions(inputs.Features, shape...)
}
