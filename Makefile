# The recipes call nothing but Python, so that they also run under cmd.exe. Choose one with `make PYTHON=python3.13`.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo quick test lint install

# Some of each layer, for about two minutes of CPU time in all.
QUICK := \
	tests/terms/test_sorting.py \
	tests/language/test_columns.py tests/language/test_concepts.py tests/language/test_messages.py tests/language/test_numbers.py \
	tests/externals/test_caller.py tests/externals/test_library.py tests/externals/test_registry.py \
	tests/tables/test_cells.py tests/tables/test_delimited.py tests/tables/test_records.py \
	tests/ledger/test_history.py \
	tests/beliefs/test_calls.py tests/beliefs/test_maintenance.py \
	tests/history/test_history.py \
	tests/explain/test_why.py tests/explain/test_why_not.py \
	tests/testing/test_running.py \
	tests/packs/test_loading.py \
	tests/reasoning/numeric/test_steps.py \
	tests/cli/test_help.py tests/cli/test_ledger_commands.py \
	tests/bridges/api/test_operations.py \
	tests/test_aliases.py

demo: .venv/has-core
	"$(BIN)/tenet" solve rules/examples/travel.lp

quick: .venv/has-test
	"$(BIN)/python" -m pytest --numprocesses auto --maxprocesses 2 --dist loadfile $(QUICK)

test: .venv/has-test
	"$(BIN)/python" -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile

lint: .venv/has-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

install: .venv/has-core

# Each of these files marks a finished step, so that an interrupted one is repeated.
.venv/has-pip:
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Tenet needs Python 3.11 or later: make PYTHON=...')"
	$(PYTHON) -m venv .venv
	@"$(BIN)/python" -c "open('$@', 'w').close()"

# .venv/has-EXTRA installs the project with that extra.
.venv/has-%: pyproject.toml .venv/has-pip
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter core,$*),,[$*])"
	@"$(BIN)/python" -c "open('$@', 'w').close()"
