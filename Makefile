PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# The package runs from the checkout, and `build` puts the library and the jar into it.
INSTALL_EXTRAS := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--config-settings wheel.cmake=false --editable

.PHONY: build native demo test test-full bench help clean prerequisites

build: prerequisites $(VENV)/installed ## Build the library and the jar into the Python package
	cmake -S . -B build/release -G Ninja -DRINGSPARK_JAR=ON --log-level=WARNING
	cmake --build build/release
	cmake --install build/release --prefix spark-jobs >/dev/null

native: $(VENV)/installed ## The same without the jar, for quick work on kernels
	cmake -S . -B build/release -G Ninja -DRINGSPARK_JAR=OFF --log-level=WARNING
	cmake --build build/release
	cmake --install build/release --prefix spark-jobs >/dev/null

demo: build ## Multiply Kyber and NTRU batches on Spark and check them
	ringspark demo

test: build ## Run the tests
	pytest

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 28

clean: ## Remove what was built
	rm -rf build spark-jobs/ringspark/lib spark-jobs/jvm/target

prerequisites:
	@make/prerequisites.sh $(PYTHON)

$(VENV)/installed: pyproject.toml | prerequisites
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL_EXTRAS) '.[dev]'
	touch $@

include $(wildcard make/*.mk)
