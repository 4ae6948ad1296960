PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: build native demo test lint format bench clean prerequisites

build: $(VENV)/installed ## Build the library and the jar into the Python package
	cmake -S . -B build/release -G Ninja -DRINGSPARK_JAR=ON --log-level=WARNING
	cmake --build build/release
	cmake --install build/release --prefix spark-jobs

native: $(VENV)/installed ## The same without the jar, for quick work on kernels
	cmake -S . -B build/release -G Ninja -DRINGSPARK_JAR=OFF --log-level=WARNING
	cmake --build build/release
	cmake --install build/release --prefix spark-jobs

demo: build ## Multiply Kyber and NTRU batches on Spark and check them
	ringspark demo

test: build ## Run the tests
	pytest

clean:
	rm -rf build spark-jobs/ringspark/lib spark-jobs/jvm/target

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]' --config-settings wheel.cmake=false
	touch $@

include $(wildcard make/*.mk)
