"""Per-product against coefficient-split."""
