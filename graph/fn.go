package graph

import "github.com/clew/clew/graph/internal/elementwise"

// An Fn is an elementwise function. Its operands have one dtype, which is also the result's unless noted.
// The zero Fn is not a function.
type Fn uint8

// The elementwise functions.
const (
	// Of one number.
	Neg  = Fn(elementwise.Neg)
	Abs  = Fn(elementwise.Abs)
	Sign = Fn(elementwise.Sign)

	// Of one float.
	Floor    = Fn(elementwise.Floor)
	Ceil     = Fn(elementwise.Ceil)
	Round    = Fn(elementwise.Round) // ties go to the even neighbour
	Sqrt     = Fn(elementwise.Sqrt)
	Exp      = Fn(elementwise.Exp)
	Expm1    = Fn(elementwise.Expm1)
	Log      = Fn(elementwise.Log)
	Log1p    = Fn(elementwise.Log1p)
	Sin      = Fn(elementwise.Sin)
	Cos      = Fn(elementwise.Cos)
	Tanh     = Fn(elementwise.Tanh)
	Sigmoid  = Fn(elementwise.Sigmoid)
	Softplus = Fn(elementwise.Softplus)
	ReLU     = Fn(elementwise.ReLU)
	GELU     = Fn(elementwise.GELU) // the exact form, with erf
	LogGamma = Fn(elementwise.LogGamma)
	Digamma  = Fn(elementwise.Digamma)  // for positive arguments
	Trigamma = Fn(elementwise.Trigamma) // for positive arguments

	// Of two numbers.
	Add = Fn(elementwise.Add)
	Sub = Fn(elementwise.Sub)
	Mul = Fn(elementwise.Mul)
	Div = Fn(elementwise.Div) // integers round toward zero, and give 0 when divided by 0
	Min = Fn(elementwise.Min) // NaN if either operand is
	Max = Fn(elementwise.Max) // NaN if either operand is

	// Of two floats.
	Pow      = Fn(elementwise.Pow)
	ReLUGrad = Fn(elementwise.ReLUGrad) // the gradient of ReLU's input, given its output and the output's gradient
	GELUGrad = Fn(elementwise.GELUGrad) // the gradient of GELU's input, given that input and the output's gradient

	// Of two numbers, giving a bool.
	Less      = Fn(elementwise.Less)
	LessEqual = Fn(elementwise.LessEqual)
	Equal     = Fn(elementwise.Equal)
	NotEqual  = Fn(elementwise.NotEqual)

	// Of bools.
	Not = Fn(elementwise.Not)
	And = Fn(elementwise.And)
	Or  = Fn(elementwise.Or)

	// Select takes a bool and two values, and gives the first where it is true and the second where it is not.
	Select = Fn(elementwise.Select)
)

// String returns the function's name.
func (f Fn) String() string { return elementwise.Fn(f).String() }
