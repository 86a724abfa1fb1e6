// Package agent holds policy and value networks, and the policy file that carries one with all that tracking
// needs.
//
// An [Architecture] is a function that builds a network from a [Builder]'s layers. [Register] gives one of yours a name,
// by which settings and policy files then find it. A [Network] is an architecture with its weights, and
// [Network.Nodes] puts those in a graph without copying, so any number of programs can share them.
//
// These come with Clew. Their weights are named as in a PyTorch nn.Sequential, such as actor.0.weight.
//
//	small      a 2³ convolution of 16 channels and stride 2, and two dense layers of 128
//	strided    three 3³ convolutions of stride 2, with 16, 32 and 64 channels, and a dense layer of 256
//	navigator  the published small-bowel network: three blocks with GroupNorm and GELU, and a separate critic
//	gru        small, with a GRU of 128 in place of its last dense layer
//	deep       the built-in policy's: convolutions of 2³ and stride 2, and of 3³, with 32 channels, and two dense layers of 192
//
// Each joins any vector to the input of its first dense layer, and gives a [Beta] over each of an action's three numbers.
package agent
