# The recipes call nothing but Python, so that they also run under cmd.exe. Choose one with `make PYTHON=python3.13`.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo test lint install

demo: .venv/has-core
	"$(BIN)/tenet" solve rules/examples/travel.lp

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
