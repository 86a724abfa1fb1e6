// Asmgen writes the AVX2+FMA and AVX-512 assembly of package simd, one topic to a run. It is run by go generate.
//
// Go's assembler lists operands in the reverse of Intel's order: the destination comes last.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	floatBytes = 4
	lineBytes  = 64
	// streamAhead is how far ahead, in bytes, a pass over a large tensor prefetches. The hardware's own prefetcher
	// stops at the end of each page.
	streamAhead = 2048
)

var topics = map[string]func(){
	"adamw":    inForms(adamW, avx2, avx512),
	"arith":    inForms(arith, avx2, avx512),
	"blend":    inForms(blend, avx2, avx512),
	"cone":     inForms(cone, avx2, avx512),
	"gamma":    inForms(gamma, avx2, avx512),
	"hadamard": inForms(hadamard, avx2, avx512),
	"mix":      inForms(mix, avx2),
	"move":     inForms(move, avx2, avx512),
	"norm":     inForms(norm, avx2, avx512),
	"product":  inForms(products, avx2, avx512),
	"sparse":   inForms(sparseProduct, avx2, avx512),
	"special":  inForms(special, avx2, avx512),
	"sum":      inForms(sums, avx2),
}

func main() {
	topic := flag.String("topic", "", "the group of routines to write")
	flag.Parse()
	write, ok := topics[*topic]
	if !ok {
		log.Fatalf("unknown topic %q", *topic)
	}
	build.ConstraintExpr("!noasm")
	write()
	build.Generate()
}

// begin starts the routine nameAVX2 or nameAVX512. No routine keeps a pointer, so none makes its arguments escape.
func begin(name, signature string) {
	build.TEXT(name+target.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// end returns with the upper halves of the vector registers cleared, without which Go's SSE code runs slowly.
func end() {
	build.VZEROUPPER()
	build.RET()
}

func intParam(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func baseOf(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

func lenOf(slice string) reg.Register { return build.Load(build.Param(slice).Len(), build.GP64()) }

// strideParam loads a distance in elements and turns it into bytes.
func strideParam(name string) reg.Register {
	r := intParam(name)
	build.SHLQ(operand.U8(2), r)
	return r
}

// broadcastParam loads a float32 argument into every lane of a register.
func broadcastParam(name string) reg.VecVirtual {
	v := newVector()
	build.VBROADCASTSS(paramAddr(name), v)
	return v
}

// paramAddr returns the place of a scalar argument on the stack.
func paramAddr(name string) operand.Mem {
	param, err := build.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return param.Addr
}

func zeroed() reg.GPVirtual {
	r := build.GP64()
	build.XORQ(r, r)
	return r
}

func copyOf(src reg.Register) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(src, r)
	return r
}

// element addresses float32 number index of base.
func element(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: floatBytes}
}

func label(name string) operand.LabelRef { return operand.LabelRef(name) }
