PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo demo-lowest platforms test lint docs schema benchmark

demo: $(VENV)/.installed
	$(BIN)/flarecat demo

# The demo on the lowest version of each dependency that pyproject.toml allows.
demo-lowest: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$folder/venv" && \
	$(BIN)/uv pip install --quiet --python "$$folder/venv" --resolution lowest-direct . && \
	cd "$$folder" && venv/bin/flarecat demo

# Whether every dependency has a wheel on each platform, for each Python that works there.
platforms: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/python .ci/platforms.py resolve

# Without bytecode, each command that a test starts would compile flarecat again.
test: $(VENV)/.installed-test
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal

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
	@$(PYTHON) .ci/platforms.py
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
