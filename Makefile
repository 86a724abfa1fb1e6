# Each target installs the tools it needs under $(TOOLS). Python and its packages come from conda-forge.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/clew

# Set PEERS to reuse an environment that has the peers. The folder is named for them, so that adding one installs afresh.
PEERS ?= $(TOOLS)/jax-torch-scipy-skimage-nibabel-dipy
BENCHFLAGS ?=

# CUDA 12.9, which generates the committed PTX and is what the GPU tests build with.
CUDA ?= $(TOOLS)/cuda-12.9
# CUDA 12.2, whose assembler and library are those of driver 535.
OLD_CUDA := $(TOOLS)/cuda-12.2
SIMULATOR := $(TOOLS)/cudasim
WITH_CUDA := CUDA_HOME=$(CUDA) CLEW_NVCC_HOME=$(CUDA) scripts/with-cuda
ON_SIMULATOR := LD_LIBRARY_PATH=$(SIMULATOR)
packages = $(or $(shell scripts/packages $(1)),$(error scripts/packages $(1) found nothing))
# Tests named TestGPU run on the simulator and on hardware alike, but for the simulator's own.
GPU_TESTS = $(filter-out %/cudasim,$(call packages,testing TestGPU))
KERNELS = $(call packages,kernels)
BUNDLE := bin/clew-gpu-check.tar.xz

STATICCHECK := go run honnef.co/go/tools/cmd/staticcheck@v0.8.2
LINTERS := $(TOOLS)/ruff-0.16-mypy-1.20
PATH_PEERS ?= $(TOOLS)/nibabel-trx-vtk
CONCURRENT := ./internal/ranks/... ./internal/simd/work ./graph/... ./ops/... ./env/... ./train/... ./track ./track/internal/... ./volume/... ./internal/imaging/...

# What another form of the assembly kernels changes. Further up, only some tests run: they check values, and take seconds.
SIMD_USERS = $(call packages,using ./internal/simd)
VALUE_TESTS := Match(es)?(PyTorch|APlain|AFunctional)|MatMul|EveryFn|Cast|NaN|Depend|MaskAgrees|Symmetry|MetricsAgree

ARM64 := GOARCH=arm64 CGO_ENABLED=0
TEST_ARM64 = $(ARM64) go test -short $(if $(filter arm64,$(shell go env GOHOSTARCH)),,-exec qemu-aarch64)

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: build test test-noasm test-arm64 test-avx512 test-race test-mpi mpi-library cross-build check-install lint lint-go lint-python generate check-generated bench mrtrix
.PHONY: policy built-in-policy search-network kernel test-kernel check-paths gpu cuda-toolkit ptx lint-gpu simulator test-gpu-sim gpu-check gpu-check-sim check-old-cuda

build:
	go build -o bin/clew ./cmd/clew

test:
	go test ./...

# The pure-Go twins of the assembly kernels.
test-noasm:
	go test -tags noasm $(SIMD_USERS) ./.../trace ./internal/checks/released
	go test -tags noasm -run '$(VALUE_TESTS)' ./env ./train ./track

# The NEON kernels, under qemu-user unless this machine is arm64. Emulation is slow, so no public package runs whole.
test-arm64:
	$(ARM64) go vet ./internal/simd
	go run -exec 'env $(ARM64)' $(lastword $(STATICCHECK)) ./internal/simd
	$(TEST_ARM64) $$(printf '%s\n' $(SIMD_USERS) | grep /internal/) ./.../trace
	$(TEST_ARM64) -run '$(VALUE_TESTS)' ./graph ./ops ./env ./train

# The AVX-512 kernels against those of AVX2, under Bochs unless this processor has them.
test-avx512:
	scripts/test-avx512 $(TOOLS)/bochs-guest $(call packages,testing TestAVX512)

test-race:
	go test -race -short $(CONCURRENT)

# Real ranks on this host, on the CPU and on the simulator, and the manual's commands that need them. Without the tag, the
# ranks of these tests are goroutines.
test-mpi: mpi-library simulator
	go test -count=1 -p 1 -tags mpi -run '^TestRanks' $(call packages,testing TestRanks)
	go test -count=1 -tags mpi -run 'Commands/docs_clusters' ./internal/checks/manual
	$(ON_SIMULATOR) $(WITH_CUDA) go test -count=1 -p 1 -tags gpu,mpi -run '^TestGPURanks' $(call packages,testing TestGPURanks)

mpi-library:
	@command -v mpicc >/dev/null || { [ "$$(id -u)" = 0 ] && apt-get update -qq && \
	DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends libopenmpi-dev; } \
	|| { echo "Install Open MPI: sudo apt-get install libopenmpi-dev" >&2; exit 1; }

# A Jupyter kernel that can import this checkout.
kernel:
	scripts/install-kernel

# That set-up, on a stand-in for gophernotes.
test-kernel:
	go test -count=1 -timeout 30m -run Kernel ./internal/checks/notebook -kernel

cross-build:
	scripts/cross-build

check-install:
	scripts/check-install

lint: lint-go lint-gpu lint-python

lint-go:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	go vet ./...
	go vet -tags noasm $(call packages,tagged noasm)
	$(STATICCHECK) ./...
	$(STATICCHECK) -tags noasm $(call packages,tagged noasm)

# The code that needs cgo. Every file with either tag builds under both.
lint-gpu: CGO_TAGS := gpu,mpi
lint-gpu: cuda-toolkit mpi-library
	$(WITH_CUDA) go vet -tags $(CGO_TAGS) $(call packages,tagged $(CGO_TAGS))
	$(WITH_CUDA) $(STATICCHECK) -tags $(CGO_TAGS) $(call packages,tagged $(CGO_TAGS))

lint-python: | $(LINTERS)/bin/mypy
	$(LINTERS)/bin/ruff check .
	$(LINTERS)/bin/ruff format --diff --exclude '*.md' .
	$(LINTERS)/bin/mypy

generate: ptx
	go generate ./...

# It also fails if ptxas reports a spill.
ptx: cuda-toolkit
	rm -f $(KERNELS:=/ptx/*.ptx)
	go build -o bin/nvcc ./internal/gpu/nvcc
	for package in $(KERNELS); do (cd $$package && CLEW_NVCC_HOME=$(CUDA) $(CURDIR)/bin/nvcc); done

# Compares the files before and after, so that it also works with uncommitted changes.
check-generated:
	@snapshot() { git ls-files -z --cached --others --exclude-standard | xargs -0 cksum 2>&1 || true; }; \
	before=$$(snapshot); $(MAKE) --no-print-directory generate; \
	diff <(echo "$$before") <(snapshot) || { echo "make generate changed the files above; commit them." >&2; exit 1; }

# Path files, to and from nibabel, trx-python and VTK. MARKUPS_SCHEMA may name a copy of Slicer's schema.
check-paths: | $(PATH_PEERS)/bin/python
	cases=$$(mktemp -d); trap 'rm -r "$$cases"' EXIT; \
	$(PATH_PEERS)/bin/python track/pathfile/testdata/peers.py write "$$cases" 40; \
	go test -count=1 -run Peers ./track/pathfile -cases "$$cases"; \
	$(PATH_PEERS)/bin/python track/pathfile/testdata/peers.py check "$$cases" $(MARKUPS_SCHEMA)
	$(PATH_PEERS)/bin/python track/pathfile/testdata/peers.py check track/pathfile/testdata/cases $(MARKUPS_SCHEMA)

bench: build mrtrix | $(PEERS)/bin/python
	$(PEERS)/bin/python bench/compare.py bin/clew $(BENCHFLAGS)

# conda-forge has no MRtrix. Debian's package needs root; without it, the report lists that job as skipped.
mrtrix:
	@command -v tckgen >/dev/null || { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install --yes --no-install-recommends mrtrix3; } \
	|| echo "To compare with MRtrix, put tckgen on the PATH: sudo apt-get install mrtrix3" >&2

policy: built-in-policy search-network

# It records the preparation of the first case by name, which is a simulated bowel.
POLICY_CASES = bin/policy/standard bin/policy/varied bin/policy/bowel
built-in-policy: build
	rm -rf bin/policy
	bin/clew phantom --out bin/policy/standard --count 16
	bin/clew phantom --out bin/policy/varied --count 256 --varied
	bin/clew phantom --out bin/policy/subjects --count 240 --bowel --length 1500
	bin/clew prepare bin/policy/subjects/* --out bin/policy/bowel
	go run ./cmd/internal/imitate -config agent/builtin/config.toml -out bin/policy/imitated.safetensors $(POLICY_CASES:=/*.npz)
	bin/clew train $(POLICY_CASES) --config agent/builtin/config.toml --init bin/policy/imitated.safetensors --out bin/policy/run
	cp bin/policy/run/policy.safetensors agent/builtin/

search-network: build
	go run ./track/internal/axis/learn -out bin/axis.safetensors
	cp bin/axis.safetensors track/internal/axis/weights.safetensors

# With this machine's own CUDA headers, if it has any.
gpu:
	CUDA_FALLBACK=$(CUDA) scripts/with-cuda go build -tags gpu -o bin/clew-gpu ./cmd/clew

cuda-toolkit: | $(CUDA)/bin/nvcc

simulator: cuda-toolkit
	$(WITH_CUDA) bash -c 'go run ./internal/gpu/cudasim/build -include "$$CUDA_INCLUDE" -out $(SIMULATOR)'

test-gpu-sim: simulator
	$(ON_SIMULATOR) $(WITH_CUDA) go test -count=1 -tags gpu ./internal/gpu/cudasim/...
	$(ON_SIMULATOR) $(WITH_CUDA) go test -count=1 -tags gpu -run '^TestGPU' $(GPU_TESTS)

gpu-check: cuda-toolkit
	$(WITH_CUDA) scripts/gpu-bundle $(BUNDLE) $(GPU_TESTS)

# What an older cluster needs of the PTX and the bundle.
check-old-cuda: gpu-check | $(OLD_CUDA)/bin/ptxas
	scripts/check-old-cuda $(OLD_CUDA) $(BUNDLE) $(KERNELS:=/ptx/*.ptx)

# Rehearses the bundle.
gpu-check-sim: gpu-check simulator
	tar -C bin -xf $(BUNDLE)
	$(ON_SIMULATOR) bin/clew-gpu-check/check -rehearse -python $(PEERS)/bin/python -out bin/gpu-rehearsal.md

# $(call conda-env,PACKAGES) makes the environment whose bin/ holds the target.
define conda-env
@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches $(1)." >&2; exit 1; }
micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --channel conda-forge $(1)
endef

$(LINTERS)/bin/mypy:
	$(call conda-env,python=3.12 ruff=0.16 mypy=1.20)

$(PEERS)/bin/python:
	$(call conda-env,python=3.12 jax pytorch-cpu numpy scipy scikit-image nibabel dipy)

$(PATH_PEERS)/bin/python:
	$(call conda-env,python=3.12 nibabel trx-python vtk-base jsonschema)

$(CUDA)/bin/nvcc:
	$(call conda-env,cuda-version=12.9 cuda-nvcc-tools=12.9.86 cuda-nvcc-dev_linux-64 cuda-cudart-dev_linux-64 cuda-driver-dev_linux-64)

$(OLD_CUDA)/bin/ptxas:
	$(call conda-env,cuda-version=12.2 cuda-nvcc-tools=12.2.140 cuda-driver-dev_linux-64)
