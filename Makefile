PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
RUN = PATH="$(abspath $(BIN)):$$PATH"

.PHONY: demo test test-agents lint bench soak generate setup

demo: setup
	$(RUN) sh examples/demo.sh

test: setup
	$(BIN)/pytest -q -rs -n auto $(ARGS)

# The real coding agents against a scripted model, as in `make test-agents AGENTS=claude`.
AGENTS ?= claude codex gemini copilot
AGENTS_DIR ?= .agent-clis
npm_claude = @anthropic-ai/claude-code@2.1.358
npm_codex = @openai/codex@0.177.4
npm_gemini = @google/gemini-cli@0.72.0
npm_copilot = @github/copilot@1.0.102

test-agents: setup
	npm install --prefix $(AGENTS_DIR) --no-package-lock --no-audit --no-fund --loglevel=error \
		$(foreach agent,$(AGENTS),$(npm_$(agent)))
	AIOSON_AGENTS="$(AGENTS)" AIOSON_AGENTS_BIN="$(abspath $(AGENTS_DIR))/node_modules/.bin" \
		$(BIN)/pytest -q tests/agents/real $(ARGS)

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
