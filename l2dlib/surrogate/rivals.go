package surrogate

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
)

// Classifier is the plain cross-entropy −log p_y, where p is the softmax of the class scores.
func Classifier(b Batch) *Node { return Neg(ReduceSum(Mul(b.Label, LogSoftmax(b.Class())), 1)) }

// ExpertModel is the binary cross-entropy of each deferral score against z: sp(g⊥) − z g⊥.
func ExpertModel(b Batch) *Node {
	t := b.Defer()
	return ReduceSum(Mul(b.Answered, Sub(softplus(t), Mul(b.Right, t))), 1)
}

// Decoupled trains a classifier and an expert model on one network (arXiv 2604.09414).
func Decoupled(b Batch) *Node { return Add(Classifier(b), ExpertModel(b)) }

// Realizable is −α log(q_y + z q⊥) − (1 − α) log p_y of Mozannar et al. (2023), where q is the
// softmax of all scores. It takes one-hot labels and z of 0 or 1.
func Realizable(alpha float64) Loss {
	return func(b Batch) *Node {
		joint := Neg(logSumExp(LogSoftmax(b.Scores), Concatenate([]*Node{b.Label, b.Right}, 1)))
		return Add(MulScalar(ReduceSum(Mul(b.Answered, joint), 1), alpha), MulScalar(Classifier(b), 1-alpha))
	}
}

// Mixture is (1 − σ(g⊥))(−log₂ p_y) + σ(g⊥)(1 − z + c) of Madras et al. (2018). Cases without an
// answer train the classifier but not the gate.
func Mixture(b Batch) *Node {
	gate := Sigmoid(b.Defer())
	classifier := InsertAxes(DivScalar(Classifier(b), math.Ln2), -1)
	expert := Add(OneMinus(b.Right), b.Cost)
	gating := Add(Mul(OneMinus(gate), StopGradient(classifier)), Mul(gate, expert))
	// This term is zero in value: it only carries the classifier's gradient.
	learning := Mul(StopGradient(OneMinus(gate)), Sub(classifier, StopGradient(classifier)))
	return ReduceSum(Add(Mul(b.Answered, gating), learning), 1)
}

// Triage is the classifier's loss of Okati et al. (2021) for a cost below 1. After a warm-up, a
// share of training, it drops the cases where 1[h ≠ y] > 1 − z + c: the expert is right and the
// classifier wrong.
func Triage(warmUp float64) Loss {
	return func(b Batch) *Node {
		wrong := OneMinus(rowSum(Mul(b.Label, b.Top())))
		started := NonNegativeIndicator(SubScalar(b.Progress, warmUp))
		dropped := StopGradient(Mul(started, ReduceSum(Mul(wrong, b.Right), 1)))
		return Mul(OneMinus(dropped), Classifier(b))
	}
}

// PiCCE is a base's loss at c = 0 with z kept only for the highest-scoring expert who is right
// (arXiv 2602.17144).
func PiCCE(base Base) Loss {
	return func(b Batch) *Node {
		scores := b.Defer()
		right := GreaterThan(b.Right, ScalarZero(scores.Graph(), scores.DType()))
		b.Right = Mul(b.Right, topOf(Where(right, scores, Infinity(scores.Graph(), scores.DType(), -1))))
		return Standard.Loss(base)(b)
	}
}
