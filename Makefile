PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
ARC := .venv/arc
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check -c constraints.txt

.PHONY: audit ui test test-arc lint stub bench

audit: .venv/.base
	@$(BIN)/playproof audit miner
	@echo
	@$(BIN)/playproof export last --to audit.html

ui: .venv/.base
	@$(BIN)/playproof ui

# The web app's tests share one browser, and so one worker. Skipped tests are listed with their reasons.
test: .venv/.dev
	@$(BIN)/python -m compileall -q src
	@$(BIN)/playproof solve miner --levels 1 >/dev/null  # compiles its engine once, and not in each worker
	$(BIN)/pytest -n 4 --dist loadgroup -rfEs

# The engine of arc: games needs Python 3.12, so their tests have an environment of their own.
test-arc: $(ARC)/.installed
	PYTHONDONTWRITEBYTECODE= $(ARC)/bin/python -m pytest -q -p no:cacheprovider -rfEs tests/games/arc

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Editors read the Python functions' options from src/playproof/__init__.pyi.
stub: .venv/.dev
	$(BIN)/python tests/support/stub.py

bench: .venv/.dev .venv/peers/.installed
	@$(BIN)/python -m compileall -q src
	@$(BIN)/python benchmarks/ratios.py

.venv/.base: pyproject.toml constraints.txt
	@echo "Installing playproof into .venv ..."
	@$(PYTHON) -m venv .venv
	@$(INSTALL) -e .
	@touch $@

.venv/.dev: .venv/.base
	@echo "Installing the development tools ..."
	@$(INSTALL) -e '.[dev]'
	@touch $@

# The tests compare our efficiency score with that of the toolkit, arc-agi.
$(ARC)/.installed: pyproject.toml constraints.txt
	"$$(.ci/newer-python $(ARC)-python)" -m venv $(ARC)
	$(ARC)/bin/python -m pip install -qq --disable-pip-version-check --no-compile -c constraints.txt \
		-e '.[arc]' arc-agi hypothesis pytest
	@touch $@

# The peers pin libraries of their own, so they get their own environment.
.venv/peers/.installed: benchmarks/peers/requirements.txt | .venv/.base
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install -qq --disable-pip-version-check -r benchmarks/peers/requirements.txt
	@touch $@
