PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin

.PHONY: demo test lint benchmark

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" python examples/walkthrough.py

test: $(VENV)/installed
	"$(BIN)/python" -m pytest -q -n auto

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

benchmark: $(VENV)/installed
	@"$(BIN)/python" benchmarks/run.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install --quiet --editable ".[dev]"
	touch $@
