# Part of the top Makefile: run these from the repository's root.
.PHONY: f-coref bench gpu-check gpu-wheels

f-coref: install
	$(PIP) --quiet --no-deps fastcoref==2.1.6

bench: f-coref
	$(BIN)/python -m benchmarks.speed $(BENCH_ARGS)

# For a machine with no network, `make gpu-wheels` packs wheels and a recording (see recording.py) into KIT, in parts
# that fit a limit on uploads. Where there is a kit and no .venv, `make gpu-check` uses it, and PYTHON's own torch.
KIT ?= build/gpu-kit
GPU_PYTHON_VERSION ?= 3.12
UNPACKED := build/gpu-unpacked
IS_OFFLINE := $(if $(wildcard .venv/.installed),,$(wildcard $(KIT)/part-*))

ifeq ($(IS_OFFLINE),)
gpu-check: f-coref
	$(BIN)/python -m benchmarks.speed.gpu_check $(GPU_CHECK_ARGS)
else
gpu-check:
	rm -rf $(UNPACKED) && mkdir -p $(UNPACKED)
	cat $(KIT)/part-* | tar --extract --file - --directory $(UNPACKED)
	benchmarks/speed/offline-environment $(PYTHON) $(UNPACKED)/wheels $(UNPACKED)/env
	HF_HUB_OFFLINE=1 $(UNPACKED)/env/bin/python -m benchmarks.speed.gpu_check --recording $(UNPACKED)/recording $(GPU_CHECK_ARGS)
endif

gpu-wheels: f-coref
	rm -rf $(UNPACKED) $(KIT)/part-* && mkdir -p $(KIT)
	$(BIN)/python -m pip wheel --no-deps --wheel-dir $(UNPACKED)/wheels fastcoref==2.1.6
	$(BIN)/python -m pip download --no-deps --only-binary :all: --python-version $(GPU_PYTHON_VERSION) \
		$(foreach glibc,17 24 27 28,--platform manylinux_2_$(glibc)_x86_64) --platform manylinux2014_x86_64 \
		--constraint constraints.txt --requirement benchmarks/speed/gpu-wheels.txt \
		--find-links $(UNPACKED)/wheels --dest $(UNPACKED)/wheels
	$(BIN)/python -m benchmarks.speed.recording $(UNPACKED)/recording
	tar --create --file - --directory $(UNPACKED) wheels recording | split -b 28m - $(KIT)/part-
