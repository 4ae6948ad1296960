"""Side-by-side runs against peers. Each is `python -m benchmarks.<topic>`."""
