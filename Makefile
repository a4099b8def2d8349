PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: install test lint demo bench

install: .venv/.installed

.venv/.installed: setup.cfg setup.py constraints.txt coref_ext/compat/coref_ext.pth
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable ".[dask,dev]"
	$(PIP) --no-deps allennlp==2.10.1 allennlp-models==2.10.1
	touch $@

test: install
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy coref_ext
	$(BIN)/lint-imports

demo: install
	$(BIN)/allennlp train fixtures/gnncr.jsonnet --serialization-dir runs/demo --force
	$(BIN)/allennlp predict runs/demo/model.tar.gz fixtures/sample.jsonl

bench: install
	$(PIP) --no-deps fastcoref==2.1.6
	$(BIN)/python -m benchmarks $(BENCH_ARGS)
