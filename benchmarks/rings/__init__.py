"""Ring products on one core, against the fastest peer for each ring."""
