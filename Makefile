PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo demo-lowest test lint docs schema benchmark

demo: $(VENV)/.installed
	$(BIN)/flarecat demo

# The demo on the lowest version of each dependency that pyproject.toml allows.
demo-lowest: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$folder/venv" && \
	$(BIN)/uv pip install --quiet --python "$$folder/venv" --resolution lowest-direct . && \
	cd "$$folder" && venv/bin/flarecat demo

test: $(VENV)/.installed-test
	$(BIN)/pytest -n auto

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed
	$(BIN)/python -m docs.generate

schema: $(VENV)/.installed
	$(BIN)/python -m flarecat_migrations.snapshot

benchmark: $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks.commands $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "flarecat needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
