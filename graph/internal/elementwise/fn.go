package elementwise

// An Fn is an elementwise function. Its operands have one dtype, which is also the result's unless noted.
// Package graph documents each.
type Fn uint8

// The elementwise functions. Their values are fixed, so a new one goes last.
const (
	// Convert copies, converting to the step's output dtype.
	Convert Fn = iota

	// Of one number.
	Neg
	Abs
	Sign

	// Of one float.
	Floor
	Ceil
	Round
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Sin
	Cos
	Tanh
	Sigmoid
	Softplus
	ReLU
	GELU
	LogGamma
	Digamma
	Trigamma

	// Of two numbers.
	Add
	Sub
	Mul
	Div
	Min
	Max

	// Of two floats.
	Pow
	ReLUGrad
	GELUGrad

	// Of two numbers, giving a bool.
	Less
	LessEqual
	Equal
	NotEqual

	// Of bools.
	Not
	And
	Or

	// Select takes a bool and two values, and gives the first where it is true and the second where it is not.
	Select
)

// Fns describes each function.
var Fns = [...]struct {
	name     string
	Operands int
	Nanos    float64 // a rough time for one element
}{
	Convert:   {"Convert", 1, 0.3},
	Neg:       {"Neg", 1, 0.3},
	Abs:       {"Abs", 1, 0.3},
	Sign:      {"Sign", 1, 0.3},
	Floor:     {"Floor", 1, 0.3},
	Ceil:      {"Ceil", 1, 0.3},
	Round:     {"Round", 1, 0.3},
	Sqrt:      {"Sqrt", 1, 0.3},
	Exp:       {"Exp", 1, 1},
	Expm1:     {"Expm1", 1, 20},
	Log:       {"Log", 1, 1},
	Log1p:     {"Log1p", 1, 20},
	Sin:       {"Sin", 1, 20},
	Cos:       {"Cos", 1, 20},
	Tanh:      {"Tanh", 1, 1},
	Sigmoid:   {"Sigmoid", 1, 1},
	Softplus:  {"Softplus", 1, 20},
	ReLU:      {"ReLU", 1, 0.3},
	GELU:      {"GELU", 1, 1},
	LogGamma:  {"LogGamma", 1, 5},
	Digamma:   {"Digamma", 1, 5},
	Trigamma:  {"Trigamma", 1, 20},
	Add:       {"Add", 2, 0.3},
	Sub:       {"Sub", 2, 0.3},
	Mul:       {"Mul", 2, 0.3},
	Div:       {"Div", 2, 0.3},
	Min:       {"Min", 2, 0.3},
	Max:       {"Max", 2, 0.3},
	Pow:       {"Pow", 2, 20},
	ReLUGrad:  {"ReLUGrad", 2, 0.3},
	GELUGrad:  {"GELUGrad", 2, 1},
	Less:      {"Less", 2, 0.3},
	LessEqual: {"LessEqual", 2, 0.3},
	Equal:     {"Equal", 2, 0.3},
	NotEqual:  {"NotEqual", 2, 0.3},
	Not:       {"Not", 1, 0.3},
	And:       {"And", 2, 0.3},
	Or:        {"Or", 2, 0.3},
	Select:    {"Select", 3, 0.3},
}

// String returns the function's name.
func (f Fn) String() string {
	if int(f) >= len(Fns) {
		return "an unknown function"
	}
	return Fns[f].name
}

// Compares reports whether f takes numbers to a bool.
func (f Fn) Compares() bool { return f == Less || f == LessEqual || f == Equal || f == NotEqual }
