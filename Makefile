PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: install test lint demo bench gpu-check gpu-wheels models study

install: .venv/.installed

.venv/.installed: setup.cfg setup.py constraints.txt coref_ext/compat/coref_ext.pth
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable ".[dask,server,langchain,dev]"
	$(PIP) --no-deps allennlp==2.10.1 allennlp-models==2.10.1
	touch $@

# A process for each core, with one thread each: more threads than cores slow torch badly.
test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(PYTEST_ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy coref_ext experiments study
	$(BIN)/lint-imports

demo: install
	mkdir -p runs/demo
	$(BIN)/allennlp predict coref://english fixtures/demo.jsonl --predictor-args '{"resolve": true}' --output-file runs/demo/out.jsonl
	$(BIN)/coref-ext view runs/demo/out.jsonl -o runs/demo/page.html
	@echo "Open runs/demo/page.html to see the entities."

bench: install
	$(PIP) --no-deps fastcoref==2.1.6
	$(BIN)/python -m benchmarks $(BENCH_ARGS)

# With no network: in .venv after `make gpu-wheels`, or on another machine from its own torch and those wheels.
WHEELS ?= build/wheels
GPU_PYTHON_VERSION ?= 3.12
GPU_BIN = $(if $(wildcard .venv/.installed),$(BIN),build/gpu-env/bin)

gpu-check:
	test -f .venv/.installed || benchmarks/offline-environment $(PYTHON) $(WHEELS) build/gpu-env
	test ! -f .venv/.installed || $(PIP) --quiet --no-index --no-deps --find-links $(WHEELS) fastcoref==2.1.6
	$(GPU_BIN)/python -m benchmarks.gpu_check $(GPU_CHECK_ARGS)

gpu-wheels: install
	rm -f $(WHEELS)/*.whl
	$(BIN)/python -m pip wheel --no-deps --wheel-dir $(WHEELS) fastcoref==2.1.6
	$(BIN)/python -m pip download --no-deps --only-binary :all: --python-version $(GPU_PYTHON_VERSION) \
		$(foreach glibc,17 24 27 28,--platform manylinux_2_$(glibc)_x86_64) --platform manylinux2014_x86_64 \
		--constraint constraints.txt --requirement benchmarks/gpu-wheels.txt --find-links $(WHEELS) --dest $(WHEELS)

study: install
	$(BIN)/python -m study $(STUDY_ARGS)

# Trains the shipped models again, into runs/NAME-small.
models: $(foreach name,english english-fast english-large multilingual,runs/$(name)-small)

runs/english-small: runs/english-final/model.tar.gz
runs/english-large-small: runs/english-large-varied/model.tar.gz
runs/english-small runs/english-large-small:
	rm -rf $@
	$(BIN)/allennlp export $< $@

runs/english-fast-small: runs/english-fast-final-small runs/english-fast-pronouns-small
	rm -rf $@
	$(BIN)/python -m experiments.blend $^ $@ --share 0.7

runs/%-small: runs/%/model.tar.gz
	rm -rf $@
	$(BIN)/allennlp export $< $@

runs/english-fast-lora/model.tar.gz: runs/english-fast-head/model.tar.gz
runs/english-fast/model.tar.gz: runs/english-fast-lora/model.tar.gz runs/model-labelled.jsonl
runs/english-distilled/model.tar.gz: runs/english/model.tar.gz runs/teacher-labels.jsonl
runs/english-final/model.tar.gz: runs/english-distilled/model.tar.gz runs/constructed.tsv
runs/english-fast-distilled/model.tar.gz: runs/english-fast/model.tar.gz runs/teacher-labels.jsonl
runs/english-fast-final/model.tar.gz: runs/english-fast-distilled/model.tar.gz runs/constructed.tsv
runs/english-fast-pronouns/model.tar.gz: runs/english-fast-final/model.tar.gz
runs/english-large-final/model.tar.gz: runs/english-large/model.tar.gz runs/constructed.tsv
runs/english-large-varied/model.tar.gz: runs/english-large-final/model.tar.gz

runs/model-labelled.jsonl: runs/english/model.tar.gz
	$(BIN)/python experiments/label_text.py $< $@

runs/constructed.tsv: | install
	mkdir -p runs
	$(BIN)/python -m experiments.constructed_text $@

# Recovering a finished run would pack its old weights as new, and training it again would lose them.
.PRECIOUS: runs/%/model.tar.gz
runs/%/model.tar.gz: | install
	@test ! -e $@ || { echo "$(@D) is older than $?: delete it to train it again, or touch $@ to keep it" >&2; exit 1; }
	$(BIN)/allennlp train experiments/$*.jsonnet --recover

runs/unlabelled.jsonl: | install
	mkdir -p runs
	$(BIN)/python experiments/unlabelled_text.py $@

TEACHERS ?= runs/english-large/model.tar.gz runs/english-gold/model.tar.gz

runs/teacher-labels.jsonl: runs/unlabelled.jsonl $(filter runs/%,$(TEACHERS))
	$(BIN)/python -m experiments.teacher_labels $< $@ $(TEACHERS)

runs/english-control/model.tar.gz: runs/english-gold/model.tar.gz
runs/english-taught/model.tar.gz: runs/english-gold/model.tar.gz runs/teacher-labels.jsonl
