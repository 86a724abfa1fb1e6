# Each target installs the tools it needs under $(TOOLS). Python and its packages come from conda-forge.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/clew

# Set PEERS to reuse an environment that has JAX and PyTorch.
PEERS ?= $(TOOLS)/peers
BENCHFLAGS ?=

STATICCHECK := go run honnef.co/go/tools/cmd/staticcheck@v0.8.2
LINTERS := $(TOOLS)/ruff-0.16-mypy-1.20
CONCURRENT := ./internal/work/... ./internal/gemm/... ./internal/conv/... ./graph/... ./ops/... ./env/... ./train/... ./volume/...

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: build test test-noasm test-race lint lint-go lint-python generate check-generated bench

build:
	go build -o bin/clew ./cmd/clew

test:
	go test ./...

# The pure-Go twins of the assembly kernels.
test-noasm:
	go test -tags noasm ./...

test-race:
	go test -race -short $(CONCURRENT)

lint: lint-go lint-python

lint-go:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	go vet ./...
	go vet -tags noasm ./...
	$(STATICCHECK) ./...
	$(STATICCHECK) -tags noasm ./...

lint-python: | $(LINTERS)/bin/mypy
	$(LINTERS)/bin/ruff check .
	$(LINTERS)/bin/ruff format --diff --exclude '*.md' .
	$(LINTERS)/bin/mypy

generate:
	go generate ./...

# Compares the files before and after, so that it also works with uncommitted changes.
check-generated:
	@snapshot() { git ls-files -z --cached --others --exclude-standard | xargs -0 cksum 2>&1 || true; }; \
	before=$$(snapshot); go generate ./...; \
	diff <(echo "$$before") <(snapshot) || { echo "go generate changed the files above; commit them." >&2; exit 1; }

bench: build | $(PEERS)/bin/python
	$(PEERS)/bin/python bench/compare.py bin/clew $(BENCHFLAGS)

# $(call conda-env,PACKAGES) makes the environment whose bin/ holds the target.
define conda-env
@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches $(1)." >&2; exit 1; }
micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --channel conda-forge python=3.12 $(1)
endef

$(LINTERS)/bin/mypy:
	$(call conda-env,ruff=0.16 mypy=1.20)

$(PEERS)/bin/python:
	$(call conda-env,jax pytorch-cpu numpy)
