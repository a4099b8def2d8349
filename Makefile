PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
# A process for each core, with one thread each: more threads than cores slow torch badly.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: install test test-quick lint demo study

install: .venv/.installed

.venv/.installed: setup.cfg setup.py constraints.txt coref_ext/compat/coref_ext.pth
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable ".[dask,server,langchain,llama-index,docx,pdf,parquet,wandb,dev]"
	$(PIP) --no-deps allennlp==2.10.1 allennlp-models==2.10.1
	touch $@

test: install
	$(PYTEST) $(PYTEST_ARGS)

# What needs no corpus or download.
test-quick: install
	env -u COREF_DATA -u CI HF_HUB_OFFLINE=1 $(PYTEST) -m "not slow" $(PYTEST_ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: install
	mkdir -p runs/demo
	$(BIN)/allennlp predict coref://english fixtures/demo.jsonl --predictor-args '{"resolve": true}' --output-file runs/demo/out.jsonl
	$(BIN)/coref-ext view runs/demo/out.jsonl -o runs/demo/page.html
	@echo "Open runs/demo/page.html to see the entities."

study: install
	$(BIN)/python -m benchmarks.study $(STUDY_ARGS)

include benchmarks/speed/Makefile  # bench, gpu-check, gpu-wheels
include recipes/Makefile  # models
