# `make test-full` runs every test, in parts. A part that passes leaves a stamp in build/passed,
# named by the content of its inputs, and is skipped for as long as that content stays the same.
NATIVE_PARTS = test-sanitize fuzz-ring-parser fuzz-schemes test-neon test-without-avx2 \
	test-without-sse4 test-constant-time $(CONSTANT_TIME_BUILDS)
SLOW_FILES = $(shell grep -rl mark.slow tests --include 'test_*.py' --exclude test_containers.py \
	--exclude-dir portable | sort)
PARTS ?= test lint $(NATIVE_PARTS) test-connect $(SPARK_VERSIONS:%=test-spark-%) \
	test-floors test-dist $(SLOW_FILES:%=slow/%) test-containers

NATIVE_INPUTS := Makefile make CMakeLists.txt native tests/core/arithmetic tests/oracles
SLOW_INPUTS := $(NATIVE_INPUTS) pyproject.toml spark-jobs analytical_model benchmarks examples \
	cluster_configs tests/conftest.py tests/support tests/samples
# $(call inputs,PART). The tests of the project itself read the docs, and so depend on everything.
inputs = $(if $(filter $(NATIVE_PARTS),$1),$(NATIVE_INPUTS),$(if \
	$(filter-out slow/tests/project/%,$(filter slow/%,$1)),$(SLOW_INPUTS) $(dir $(1:slow/%=%)),.))

.PHONY: test-full test-parts once

# One at a time, since most parts share build/release or want both cores.
test-full: ## Run every test that has not passed on these files (hours; PARTS= picks)
	@for part in $(PARTS); do $(MAKE) --no-print-directory once PART=$$part || failed="$$failed $$part"; done; \
	echo "Failed parts:$${failed:- none}"; test -z "$$failed"

test-parts: ## List the parts of test-full
	@printf '%s\n' $(PARTS)

once:
	@stamp=build/passed/$(PART)/$$(git ls-files -z --cached --others --exclude-standard $(call inputs,$(PART)) \
		| sort -z | xargs -0 sha256sum 2>/dev/null | sha256sum | cut -c 1-16); \
	if test -e $$stamp; then echo "==> $(PART) has passed already"; \
	else echo "==> $(PART)" && $(MAKE) --no-print-directory $(PART) && install -D /dev/null $$stamp; fi

slow/%: build
	pytest -m slow $*
