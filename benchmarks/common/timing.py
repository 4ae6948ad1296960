"""Timing that treats both sides of a comparison alike."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping


def best_seconds(
    runs: Mapping[str, Callable[[], object]], *, budget_s: float, min_rounds: int = 3
) -> dict[str, float]:
    """Return the shortest time of each run, taking turns until the budget is spent.

    Taking turns exposes every side to the same load and clock speed. Each turn is two calls, so
    that one of them finds the caches warm.
    """
    best = dict.fromkeys(runs, math.inf)
    deadline = time.perf_counter() + budget_s
    rounds = 0
    while rounds < min_rounds or time.perf_counter() < deadline:
        for name, run in runs.items():
            for _ in range(2):
                start = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - start)
        rounds += 1
    return best


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and whatever it starts, on one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
