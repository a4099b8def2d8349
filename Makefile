PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
# A process for each core, with one thread each: more threads than cores slow torch badly.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: install test test-quick test-pretended-gpu lint demo study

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

# The tests marked `gpu`, on a CPU that a tool disguises as an H100 (CUDA's capability 9.0), and as a T4 (7.5).
PRETEND_GPU ?= $(COREF_DATA)/../tools/pretend-gpu/pretend_gpu.py
PRETENDED_PYTEST := OMP_NUM_THREADS=1 $(BIN)/python $(PRETEND_GPU) pytest

test-pretended-gpu: f-coref
	$(PRETENDED_PYTEST) --version  # compiles the tool, which two runs must not do at once
	$(MAKE) --jobs 2 --output-sync pretend-9.0 pretend-7.5

pretend-%:
	CAPABILITY=$* $(PRETENDED_PYTEST) -m gpu --no-skips $$(grep -rl --include 'test_*.py' mark.gpu tests) $(PYTEST_ARGS)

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

include benchmarks/speed/Makefile  # f-coref, bench, gpu-check, gpu-wheels
include recipes/Makefile  # models
