PYTHON ?= python3
CORPUS ?= sample
PORT ?= 8000
BIN := .venv/bin

.PHONY: setup demo test lint bench

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,postgres]'
	touch $@

demo: setup
	$(BIN)/turing demo --corpus "$(CORPUS)" --port "$(PORT)"

test: setup
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
