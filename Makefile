PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
RUN = PATH="$(abspath $(BIN)):$$PATH"

.PHONY: demo test lint bench soak generate setup

demo: setup
	$(RUN) sh examples/demo.sh

test: setup
	$(BIN)/pytest -q -n auto $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

soak: setup
	$(BIN)/python -m tests.soak $(ARGS)

generate: setup
	$(BIN)/python scripts/generate.py

# pip compiles what it installs, but not an editable package, and start-up is what we time.
setup: $(VENV)/installed
	@$(BIN)/python -m compileall -q aioson

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
