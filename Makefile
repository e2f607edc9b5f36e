BIN := .venv/bin
CLIPS ?= ../shared/data/clips

.PHONY: install setup demo test lint bench accuracy constraints

install: .venv/.installed

setup: .venv/.installed-dev

.venv/.installed: pyproject.toml constraints.txt
	scripts/install .venv
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt
	scripts/install .venv --requirements pyproject.toml --all-extras --group dev
	touch .venv/.installed $@

constraints: setup
	$(BIN)/uv pip compile --quiet --universal --upgrade --resolution lowest-direct --all-extras --group dev \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

demo: install
	$(BIN)/affkg demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: setup
	$(BIN)/python -m benchmarks.speed $(wildcard $(CLIPS)/bin.bag)

accuracy: setup
	$(BIN)/pytest --numprocesses 2 -m slow
	$(BIN)/python -m benchmarks.robustness $(CLIPS)/*
	$(BIN)/python -m benchmarks.simulated --seeds 900 901 --jobs 2
	$(BIN)/python -m benchmarks.tabletops $(CLIPS)/../tabletops
