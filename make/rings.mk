.PHONY: bench-rings

bench-rings: native ## Time ring products against their peers (needs cargo and libntl-dev)
	python -m benchmarks.rings $(RINGS)
