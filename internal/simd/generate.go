package simd

//go:generate go run ./asmgen -topic adamw -pkg simd -out adamw_gen_amd64.s -stubs adamw_gen_amd64.go
//go:generate go run ./asmgen -topic arith -pkg simd -out arith_gen_amd64.s -stubs arith_gen_amd64.go
//go:generate go run ./asmgen -topic blend -pkg simd -out blend_gen_amd64.s -stubs blend_gen_amd64.go
//go:generate go run ./asmgen -topic cone -pkg simd -out cone_gen_amd64.s -stubs cone_gen_amd64.go
//go:generate go run ./asmgen -topic gamma -pkg simd -out gamma_gen_amd64.s -stubs gamma_gen_amd64.go
//go:generate go run ./asmgen -topic hadamard -pkg simd -out hadamard_gen_amd64.s -stubs hadamard_gen_amd64.go
//go:generate go run ./asmgen -topic mix -pkg simd -out mix_gen_amd64.s -stubs mix_gen_amd64.go
//go:generate go run ./asmgen -topic move -pkg simd -out move_gen_amd64.s -stubs move_gen_amd64.go
//go:generate go run ./asmgen -topic norm -pkg simd -out norm_gen_amd64.s -stubs norm_gen_amd64.go
//go:generate go run ./asmgen -topic product -pkg simd -out product_gen_amd64.s -stubs product_gen_amd64.go
//go:generate go run ./asmgen -topic sparse -pkg simd -out sparse_gen_amd64.s -stubs sparse_gen_amd64.go
//go:generate go run ./asmgen -topic special -pkg simd -out special_gen_amd64.s -stubs special_gen_amd64.go
//go:generate go run ./asmgen -topic sum -pkg simd -out sum_gen_amd64.s -stubs sum_gen_amd64.go
