package fit

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"l2d/l2dlib/nets"
)

// rule updates one parameter, and its memories in place.
type rule struct {
	memories int
	update   func(parameter, gradient *Node, memory []*Node, now schedule) *Node
}

func ruleFor(optimiser string, role nets.Role) rule {
	switch {
	case role == nets.Fixed:
		return rule{}
	case role == nets.Statistic:
		return rule{0, follow}
	case optimiser == "sgd":
		return descend(role, 1, 1, nesterov(0.9))
	case optimiser == "adam":
		return descend(role, 1, 2, adam(0.9, 0.999))
	case role == nets.Filter:
		return rule{1, muon}
	// Adam beside Muon keeps the whole step independent of the loss's scale, which differs between
	// the forms by up to 1 + Kc.
	case role == nets.Matrix:
		return descend(role, MatrixShare, 2, adam(0.8, 0.98))
	default:
		return descend(role, ShiftShare, 2, adam(0.8, 0.98))
	}
}

// follow moves a running statistic towards the batch's value, starting as a plain mean.
func follow(running, batch *Node, _ []*Node, now schedule) *Node {
	return Add(running, Mul(Sub(batch, running), MaxScalar(Reciprocal(now.step), 0.2)))
}

var MatrixShare, ShiftShare = 0.07, 0.2

// direction turns a gradient into the direction of a step, updating its memories in place.
type direction func(gradient *Node, memory []*Node, now schedule) *Node

// descend steps against a direction at a share of the rate. Weights decay; shifts do not.
func descend(role nets.Role, share float64, memories int, along direction) rule {
	return rule{memories, func(parameter, gradient *Node, memory []*Node, now schedule) *Node {
		if role != nets.Bias {
			parameter = Mul(parameter, now.shrink)
		}
		return Sub(parameter, Mul(along(gradient, memory, now), MulScalar(now.rate, share)))
	}}
}

func nesterov(momentum float64) direction {
	return func(gradient *Node, memory []*Node, _ schedule) *Node {
		memory[0] = Add(MulScalar(memory[0], momentum), gradient)
		return Add(MulScalar(memory[0], momentum), gradient)
	}
}

func adam(beta1, beta2 float64) direction {
	return func(gradient *Node, memory []*Node, now schedule) *Node {
		// The memories are decaying sums; this factor turns one into an unbiased mean.
		toMean := func(beta float64) *Node {
			return Reciprocal(DivScalar(OneMinus(Exp(MulScalar(now.step, math.Log(beta)))), 1-beta))
		}
		memory[0] = Add(MulScalar(memory[0], beta1), gradient)
		memory[1] = Add(MulScalar(memory[1], beta2), Square(gradient))
		return Div(Mul(memory[0], toMean(beta1)), AddScalar(Sqrt(Mul(memory[1], toMean(beta2))), 1e-8))
	}
}

// muon steps along the momentum with its singular values brought near 1 (Jordan et al. 2024).
// Batch norm hides a filter's length, so that is held at 1 for each unit, in place of weight decay.
func muon(filter, gradient *Node, memory []*Node, now schedule) *Node {
	units := filter.Shape().Dim(-1)
	step := orthogonalise(Reshape(nesterov(0.8)(gradient, memory, now), -1, units))
	filter = Mul(filter, Rsqrt(DivScalar(ReduceAllSum(Square(filter)), units)))
	return Sub(filter, Mul(ReshapeWithShape(step, filter.Shape()), now.rate))
}

var NSIter = 3

// orthogonalise applies Newton–Schulz steps X ← X(a + bA + cA²), A = XᵀX. They are carried out on
// the small matrix A, so that X itself is multiplied only twice.
func orthogonalise(x *Node) *Node {
	if x.Shape().Dim(0) < x.Shape().Dim(1) {
		return Transpose(orthogonalise(Transpose(x, 0, 1)), 0, 1)
	}
	const a, b, c = 3.4445, -4.7750, 2.0315
	x = Mul(x, Rsqrt(AddScalar(ReduceAllSum(Square(x)), 1e-30)))
	gram := nets.TransposedProduct(x, x)
	diagonal := DiagonalWithValue(Scalar(x.Graph(), x.DType(), a), x.Shape().Dim(1))
	var product *Node
	for i := range NSIter {
		factor := Add(Add(MulScalar(MatMul(gram, gram), c), MulScalar(gram, b)), diagonal)
		gram = MatMul(MatMul(factor, gram), factor)
		if i == 0 {
			product = factor
		} else {
			product = MatMul(product, factor)
		}
	}
	return MatMul(x, product)
}
