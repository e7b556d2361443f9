PYTHON ?= python3
BIN := .venv/bin
TRAIN := .venv-train/bin

.PHONY: run test test-slow lint test-train

run: .venv/installed
	$(BIN)/rig serve --profile simulated

# Three at once on two cores, since the tests of the daemon and the page spend a third of their time waiting.
# BLAS gets one thread, as in the command: its idle ones would spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile

test: .venv/installed
	$(PYTEST) -m "not slow"

test-slow: .venv/installed
	$(PYTEST) -m slow

# The training extra is 7 GB and pins its own LiteRT, so it has an environment of its own.
test-train: .venv-train/installed
	$(TRAIN)/pytest tests/training

lint: .venv-train/installed node_modules
	npx --no biome check
	$(TRAIN)/ruff check
	$(TRAIN)/ruff format --check
	$(TRAIN)/mypy
	$(TRAIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

.venv-train/installed: pyproject.toml constraints-train.txt
	$(PYTHON) -m venv .venv-train
	$(TRAIN)/pip install --quiet --constraint constraints-train.txt --editable ".[check,train]"
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock
	touch $@
