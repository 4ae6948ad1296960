.PHONY: bench-scaling test-scale

bench-scaling: build ## Measure both models on 1 to 20 capped nodes (100 minutes; resumes; CURVES= picks)
	python -m benchmarks.scaling $(CURVES)

test-scale: build ## Run `ringspark scale` on capped executors, kill it and resume it
	pytest -q -m slow tests/studies
