"""Places in the checkout."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build"
RESULTS = CHECKOUT / "results"
