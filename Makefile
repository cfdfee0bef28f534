PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
CLIENT_VERSION := 2.1.358
CODEX_VERSION := 0.177.3
GEMINI_VERSION := 0.72.0
CLIENTS := .client/$(CLIENT_VERSION)-$(CODEX_VERSION)-$(GEMINI_VERSION)

.PHONY: run demo test test-client test-wheel bench docs check format snapshots screenshots

run: $(READY)
	$(BIN)/hindbrain

demo: $(READY)
	$(BIN)/hindbrain demo

test: $(READY)
	$(BIN)/pytest -n auto -m 'not client and not wheel'

test-wheel: $(READY)
	$(BIN)/pytest -m wheel

test-client: $(READY) $(CLIENTS)
	$(BIN)/pytest -n auto -m client

$(CLIENTS):
	npm install --silent --no-package-lock --prefix .client @anthropic-ai/claude-code@$(CLIENT_VERSION) \
		@openai/codex@$(CODEX_VERSION) @google/gemini-cli@$(GEMINI_VERSION)
	cd .client/node_modules/.bin && test -x claude && test -x codex && test -x gemini
	touch $@

.peers/bin/fr:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet --only-binary :all: agentsview==0.46.1 fast-resume==2.14.0

bench: $(READY) .peers/bin/fr
	$(BIN)/python -m tests.benchmarks $(ARGS)

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: $(READY)
	$(BIN)/python -m tests.references

snapshots: $(READY)
	$(BIN)/pytest tests/tui/test_snapshots.py --snapshot-update

screenshots: $(READY)
	$(BIN)/python -m tests.tui.screenshots screenshots

$(READY): pyproject.toml hatch_build.py constraints.txt
	$(PYTHON) -m venv .venv
	@# Python 3.11 seeds setuptools, whose .pth file would run at the start of every hook.
	$(BIN)/python -m pip uninstall --quiet --yes setuptools
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q store hooks tui
	touch $@
