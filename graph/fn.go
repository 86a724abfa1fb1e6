package graph

import "github.com/clew/clew/graph/internal/elementwise"

// An Fn is an elementwise function. Its operands have one dtype, which is also the result's unless noted.
// The zero Fn is not a function.
type Fn uint8

// The elementwise functions.
const (
	// Of one number.
	Neg  Fn = Fn(elementwise.Neg)
	Abs  Fn = Fn(elementwise.Abs)
	Sign Fn = Fn(elementwise.Sign)

	// Of one float.
	Floor    Fn = Fn(elementwise.Floor)
	Ceil     Fn = Fn(elementwise.Ceil)
	Round    Fn = Fn(elementwise.Round) // ties go to the even neighbour
	Sqrt     Fn = Fn(elementwise.Sqrt)
	Exp      Fn = Fn(elementwise.Exp)
	Expm1    Fn = Fn(elementwise.Expm1)
	Log      Fn = Fn(elementwise.Log)
	Log1p    Fn = Fn(elementwise.Log1p)
	Sin      Fn = Fn(elementwise.Sin)
	Cos      Fn = Fn(elementwise.Cos)
	Tanh     Fn = Fn(elementwise.Tanh)
	Sigmoid  Fn = Fn(elementwise.Sigmoid)
	Softplus Fn = Fn(elementwise.Softplus)
	ReLU     Fn = Fn(elementwise.ReLU)
	GELU     Fn = Fn(elementwise.GELU) // the exact form, with erf
	LogGamma Fn = Fn(elementwise.LogGamma)
	Digamma  Fn = Fn(elementwise.Digamma)  // for positive arguments
	Trigamma Fn = Fn(elementwise.Trigamma) // for positive arguments

	// Of two numbers.
	Add Fn = Fn(elementwise.Add)
	Sub Fn = Fn(elementwise.Sub)
	Mul Fn = Fn(elementwise.Mul)
	Div Fn = Fn(elementwise.Div) // integers round toward zero, and give 0 when divided by 0
	Min Fn = Fn(elementwise.Min) // NaN if either operand is
	Max Fn = Fn(elementwise.Max) // NaN if either operand is

	// Of two floats.
	Pow      Fn = Fn(elementwise.Pow)
	ReLUGrad Fn = Fn(elementwise.ReLUGrad) // the gradient of ReLU's input, given its output and the output's gradient
	GELUGrad Fn = Fn(elementwise.GELUGrad) // the gradient of GELU's input, given that input and the output's gradient

	// Of two numbers, giving a bool.
	Less      Fn = Fn(elementwise.Less)
	LessEqual Fn = Fn(elementwise.LessEqual)
	Equal     Fn = Fn(elementwise.Equal)
	NotEqual  Fn = Fn(elementwise.NotEqual)

	// Of bools.
	Not Fn = Fn(elementwise.Not)
	And Fn = Fn(elementwise.And)
	Or  Fn = Fn(elementwise.Or)

	// Select takes a bool and two values, and gives the first where it is true and the second where it is not.
	Select Fn = Fn(elementwise.Select)
)

// String returns the function's name.
func (f Fn) String() string { return elementwise.Fn(f).String() }
