"""Times one ring against its peer, and checks the answers."""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.common import best_seconds, load_peers
from benchmarks.rings.cases import Case
from benchmarks.rings.operands import Array, address, aligned_zeros, random_batch
from ringspark import Ring, _plan

# Of one operand: small enough that a batch stays in the second-level cache.
BATCH_BYTES = 128 << 10
_CLOCK_STEPS = 50_000


@dataclass(frozen=True)
class Timing:
    """Nanoseconds for each product."""

    peer_name: str
    count: int
    peer: float
    batch: float
    single_native: float
    single_python: float
    cycle: float


def measure(ring: Ring, case: Case, budget_s: float) -> Timing:
    count = 1 if _is_wide(ring) else max(1, BATCH_BYTES // ring.packed_bytes)
    a, b = (random_batch(ring, count, seed) for seed in (1, 2))
    peer_ring = Ring(case.peer_ring) if case.peer_ring else ring
    peer_a, peer_b = (random_batch(peer_ring, count, seed) for seed in (1, 2))
    out = aligned_zeros(a.shape, a.dtype)
    ours = _ways_to_multiply(ring, out, a, b)
    clock = functools.partial(load_peers().spend_three_cycles, ctypes.c_size_t(_CLOCK_STEPS), 3)
    with case.open_peer(peer_ring, peer_a, peer_b) as peer:
        runs: dict[str, Callable[[], object]] = {**ours, "peer": peer.multiply, "clock": clock}
        seconds = best_seconds(runs, budget_s=budget_s, min_rounds=2)
        expected = peer.products()
    if case.peer_ring:
        _require_equal(peer.name, expected, _cyclic_products(peer_ring, peer_a, peer_b))
        expected = _cyclic_products(ring, a, b)
    for way, run in ours.items():
        out.fill(0)
        result = run()
        found = np.frombuffer(result, a.dtype) if isinstance(result, bytes) else out
        _require_equal(f"{ring.name}, {way}", found.reshape(a.shape), expected)
    cycle = seconds.pop("clock") * 1e9 / (3 * _CLOCK_STEPS)
    return Timing(peer.name, count, cycle=cycle, **{k: s * 1e9 / count for k, s in seconds.items()})


def _is_wide(ring: Ring) -> bool:
    return ring.q > 2**64


def _ways_to_multiply(
    ring: Ring, out: Array, a: Array, b: Array
) -> dict[str, Callable[[], object]]:
    single_native = functools.partial(
        load_peers().multiply_one_by_one,
        _plan.rs_multiply,
        ring._plan.handle,
        *map(address, (out, a, b)),
        *map(ctypes.c_size_t, (ring.packed_bytes, len(a))),
    )
    if _is_wide(ring):
        packed = functools.partial(ring.multiply_packed, a.tobytes(), b.tobytes())
        return {"batch": packed, "single_native": single_native, "single_python": packed}
    rows = list(zip(a, b, out, strict=True))

    def single_python() -> None:
        for left, right, product in rows:
            ring.multiply(left, right, product)

    return {
        "batch": lambda: ring.multiply(a, b, out),
        "single_native": single_native,
        "single_python": single_python,
    }


def _cyclic_products(ring: Ring, a: Array, b: Array) -> Array:
    """Return the products modulo x^n - 1, from numpy's integer convolution."""
    full = np.zeros((len(a), 2 * ring.n), np.int64)
    full[:, :-1] = [np.convolve(x.astype(np.int64), y) for x, y in zip(a, b, strict=True)]
    return (full[:, : ring.n] + full[:, ring.n :]) % ring.q


def _require_equal(what: str, found: Array, expected: Array) -> None:
    if not np.array_equal(found, expected):
        raise SystemExit(f"{what}: the products differ from the reference")
