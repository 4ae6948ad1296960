"""Chooses how a batch of products is spread over tasks. Importing it does not load pyspark."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from ringspark._ring import Ring

PER_PRODUCT = "per-product"
COEFFICIENT_SPLIT = "coefficient-split"
STRATEGIES = ("auto", PER_PRODUCT, COEFFICIENT_SPLIT)
MOST_PARTS = 100_000

# Orders of magnitude, which is all the choice needs; benchmarks/strategies shows the crossover.
_WORD_PRODUCT_SECONDS = 1e-9
_SPLIT_OVERHEAD_SECONDS = 1.0


@dataclass(frozen=True)
class Choice:
    """A strategy and why. `parts` is None where the input's own partitions are kept."""

    strategy: str
    parts: int | None
    reason: str


def choose(
    df: DataFrame,
    ring: Ring,
    *,
    strategy: str = "auto",
    parts: int | None = None,
    kernel: str = "auto",
) -> Choice:
    """Settle `strategy` and `parts`. Rows are counted only if a split could pay, and only a few."""
    from ringspark._session import task_slots

    if strategy not in STRATEGIES:
        raise ValueError(f"unknown strategy {strategy!r}: use one of {', '.join(STRATEGIES)}")
    parts = _checked_parts(parts)
    if strategy == PER_PRODUCT:
        return Choice(strategy, parts, "it was asked for")
    if strategy == COEFFICIENT_SPLIT:
        if df.isStreaming:
            raise ValueError("coefficient-split cannot run on a stream: use per-product")
        return Choice(strategy, parts or task_slots(df.sparkSession), "it was asked for")

    if kernel != "schoolbook":
        return Choice(
            PER_PRODUCT, parts, "a fast kernel does a whole product in the time of a part"
        )
    if df.isStreaming:
        return Choice(PER_PRODUCT, parts, "a stream cannot be split")
    if schoolbook_seconds(ring) <= _SPLIT_OVERHEAD_SECONDS:
        return Choice(PER_PRODUCT, parts, f"a {ring.name} product costs less than splitting it")
    cores = task_slots(df.sparkSession)
    return for_slow_products(ring, df.limit(cores).count(), cores, parts)


def for_slow_products(ring: Ring, rows: int, cores: int, parts: int | None) -> Choice:
    """Splitting shares out the same work, so it gains only by using cores that would idle."""
    usable = min(parts or cores, cores)
    if rows >= usable:
        return Choice(PER_PRODUCT, parts, f"there are enough products for all {usable} cores")
    saved_seconds = schoolbook_seconds(ring) * (1 - rows / usable)
    if rows == 0 or saved_seconds <= _SPLIT_OVERHEAD_SECONDS:
        return Choice(PER_PRODUCT, parts, "the idle cores would save less than splitting costs")
    reason = f"whole schoolbook products would leave {usable - rows} of {usable} cores idle"
    return Choice(COEFFICIENT_SPLIT, parts or cores, reason)


def schoolbook_seconds(ring: Ring) -> float:
    words = -(-ring.packed_bytes // (8 * ring.n))
    return (ring.n * words) ** 2 * _WORD_PRODUCT_SECONDS


def _checked_parts(parts: int | None) -> int | None:
    if parts is None:
        return None
    if isinstance(parts, bool) or not isinstance(parts, Integral) or not 1 <= parts <= MOST_PARTS:
        raise ValueError(f"parts must be a whole number from 1 to {MOST_PARTS:,}, got {parts!r}")
    return int(parts)
