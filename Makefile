# Each target sets up what it needs, in virtual environments inside this folder.
PYTHON ?= python3
VENV := .venv
PEERS := .venv-peers
OLDEST := .venv-oldest
PROTOC := .venv-protoc
FUZZER := .venv-fuzz
KERNELS := $(wildcard recordio/kernels/*/*.py recordio/kernels/*/*.pxd)

.PHONY: demo test test-uncompiled test-oldest test-interop lint bench report fuzz protos check-protos check-install clean

demo: build/kernels
	cat testdata/sample.conllu | $(VENV)/bin/recordio convert - > build/sample.tfrecord
	$(VENV)/bin/recordio convert build/sample.tfrecord | tee build/sample.conllu
	cmp testdata/sample.conllu build/sample.conllu && echo "The corpus came back byte for byte."

test: build/kernels
	$(VENV)/bin/python -m pytest

test-uncompiled: build/kernels
	$(VENV)/bin/python -m pytest --uncompiled

test-oldest: build/kernels $(OLDEST)/ready
	$(OLDEST)/bin/python -m pytest

test-interop: build/kernels $(PEERS)/ready
	$(PEERS)/bin/python -m pytest tests/interop

lint: build/kernels
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: build/kernels $(PEERS)/ready
	$(PEERS)/bin/python -m benchmarks $(SUITES)

report: $(PEERS)/ready
	$(PEERS)/bin/python -m benchmarks.report

fuzz: build/kernels $(FUZZER)/ready
	$(FUZZER)/bin/python -m fuzz $(FUZZ)

protos: $(PROTOC)/ready
	$(PROTOC)/bin/python protos/generate.py .

check-protos: $(PROTOC)/ready
	rm -rf build/protos
	$(PROTOC)/bin/python protos/generate.py build/protos
	diff -r -x __pycache__ build/protos/recordio/protos recordio/protos

check-install: $(VENV)/ready
	PYTHON=$(PYTHON) .ci/check-install

clean:
	rm -rf build dist .venv* *.egg-info recordio/kernels/*/*.so

build/kernels: $(VENV)/ready $(KERNELS)
	$(VENV)/bin/python setup.py --quiet build_ext --inplace
	touch $@

# Both lines of tokenizers are tested: 1.x here, and 0.23 with the oldest libraries and the peers.
$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet 'tokenizers>=1' --editable '.[dev]'
	touch $@

$(OLDEST)/ready: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet protobuf==5.27.2 'numpy==1.26.*' 'tokenizers==0.23.*' --editable '.[dev]'
	touch $@

$(PEERS)/ready: pyproject.toml tests/interop/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement tests/interop/requirements.txt --editable '.[dev]'
	touch $@

$(FUZZER)/ready: pyproject.toml
	$(PYTHON) -m venv $(FUZZER)
	$(FUZZER)/bin/python -m pip install --quiet 'atheris>=3' crcmod 'cython>=3.3,<4' --editable .
	touch $@

# The generated code must load in the oldest protobuf that pyproject.toml allows.
$(PROTOC)/ready:
	$(PYTHON) -m venv $(PROTOC)
	$(PROTOC)/bin/python -m pip install --quiet grpcio-tools==1.66.2
	touch $@
