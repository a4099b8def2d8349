# Part of the top Makefile: run these from the repository's root.
.PHONY: bench gpu-check gpu-wheels

bench: install
	$(PIP) --no-deps fastcoref==2.1.6
	$(BIN)/python -m benchmarks.speed $(BENCH_ARGS)

# With no network: in .venv after `make gpu-wheels`, or on another machine from its own torch and those wheels.
WHEELS ?= build/wheels
GPU_PYTHON_VERSION ?= 3.12
GPU_BIN = $(if $(wildcard .venv/.installed),$(BIN),build/gpu-env/bin)

gpu-check:
	test -f .venv/.installed || benchmarks/speed/offline-environment $(PYTHON) $(WHEELS) build/gpu-env
	test ! -f .venv/.installed || $(PIP) --quiet --no-index --no-deps --find-links $(WHEELS) fastcoref==2.1.6
	$(GPU_BIN)/python -m benchmarks.speed.gpu_check $(GPU_CHECK_ARGS)

gpu-wheels: install
	rm -f $(WHEELS)/*.whl
	$(BIN)/python -m pip wheel --no-deps --wheel-dir $(WHEELS) fastcoref==2.1.6
	$(BIN)/python -m pip download --no-deps --only-binary :all: --python-version $(GPU_PYTHON_VERSION) \
		$(foreach glibc,17 24 27 28,--platform manylinux_2_$(glibc)_x86_64) --platform manylinux2014_x86_64 \
		--constraint constraints.txt --requirement benchmarks/speed/gpu-wheels.txt --find-links $(WHEELS) --dest $(WHEELS)
