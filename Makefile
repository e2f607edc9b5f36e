PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
CLIPS ?= ../shared/data/clips

.PHONY: setup demo test lint bench accuracy

setup: .venv/.installed

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m ensurepip --default-pip >/dev/null
	$(BIN)/python -m pip install --quiet uv
	scripts/install-gensim $(BIN)/python
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable . --group dev
	touch $@

demo: setup
	$(BIN)/affkg demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks.speed $(wildcard $(CLIPS)/bin.bag)

accuracy: setup
	$(BIN)/pytest --numprocesses 2 -m slow
	$(BIN)/python -m benchmarks.robustness $(CLIPS)/*
	$(BIN)/python -m benchmarks.simulated --seeds 900 901 --jobs 2
	$(BIN)/python -m benchmarks.tabletops $(CLIPS)/../tabletops
