PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: book test test-slow coverage lint lab sync data benchmarks

book: .venv/installed
	$(BIN)/kdaloc book $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/python -m pytest -n auto -m slow $(ARGS)

coverage: .venv/installed-dev
	$(BIN)/python -m pytest -n auto -m "" --cov --cov-report=term --cov-report=html $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: .venv/installed-lab
	$(BIN)/jupyter lab notebooks $(ARGS)

# Updates each notebook pair from its newer file, and clears the outputs.
sync: .venv/installed-dev
	$(BIN)/jupytext --sync notebooks/*.py
	$(BIN)/nbstripout --keep-id notebooks/*.ipynb

data: .venv/installed-benchmarks .venv/installed-esm
	for script in embedded audit figure widths signal_peptides spectra models predictors; do \
		$(BIN)/python data/build/$$script.py || exit 1; \
	done

benchmarks: .venv/installed-benchmarks .venv/installed-esm .venv/installed-course
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -c "import sys; sys.version_info >= (3, 15) or sys.exit('kdaloc requires Python 3.15. Run: make PYTHON=python3.15')"
	$(PYTHON) -m venv .venv

# pyopal is built from source. If that fails, kdaloc uses Biopython's aligner.
.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@echo "Installing pyopal, which takes about a minute if it must be compiled"
	@$(INSTALL) --editable ".[align]" > .venv/pyopal.log 2>&1 || \
		echo "pyopal did not compile (see .venv/pyopal.log). Alignment will be slower, with the same scores."
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[cluster,course,pdf]" --group dev
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
