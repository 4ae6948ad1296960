"""The time that each method's arithmetic instructions alone would take, in AVX2."""

import ctypes
import functools
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common.cxx import load_cxx
from ringspark import Ring

_FORMULAS = """
The floor counts only the arithmetic that the method is made of. Loads, stores, shuffles, range
checks and lazy reductions are left out, so no kernel reaches it. It is the longer of two times:
the vector multiplications at this CPU's best rate for them, and all vector arithmetic at its best
rate for an even mix. Multiplications of 64-bit words are then added. The rates are measured in turn
with each row. Counts below are (multiplications, additions), and a fused multiply-add is one
multiplication.

A product by an NTT is three transforms, each of n/2 butterflies a layer, and n leaf products. All
are divided by the lanes.

| method | lanes | layers | butterfly | leaf product |
| --- | --- | --- | --- | --- |
{transforms}

- Over helper primes, each prime takes an NTT in double precision, and 2 n/4 times (4, 3) for each
  48-bit limb after the first. Joining P primes takes n (P + 2) word multiplications for each word
  of q, and n (P + 1) more if q > 2^62.
- Toom-Cook makes 7 products of size s = n/4, over 16 lanes. Each is (16 k, 36 k - 6 s), where
  k = (s/4)^log2(3) counts Karatsuba's leaves of 4 by 4.
"""

_RATE_ROUNDS = 20_000
_RATE_INSTRUCTIONS = 12 * _RATE_ROUNDS
_RATES = [f"{kind}_{mix}" for kind in ("integer", "i32", "double") for mix in ("multiply", "mixed")]
_RATES += ["word_multiply"]


@dataclass(frozen=True)
class Instructions:
    kind: str  # as rates.cpp names it
    multiplications: float
    additions: float
    word_multiplications: float = 0

    def floor_ns(self, seconds: Mapping[str, float]) -> float:
        """Return the floor, given the times of `rate_loops`."""
        vectors = max(
            self.multiplications * seconds[f"{self.kind}_multiply"],
            (self.multiplications + self.additions) * seconds[f"{self.kind}_mixed"],
        )
        words = self.word_multiplications * seconds["word_multiply"]
        return (vectors + words) * 1e9 / _RATE_INSTRUCTIONS


@dataclass(frozen=True)
class Transform:
    kind: str
    lanes: int
    layers_left_out: int
    butterfly: tuple[int, int]
    leaf: tuple[int, int]

    def count(self, n: int) -> Instructions:
        butterflies = 1.5 * (math.log2(n) - self.layers_left_out)
        each = zip(self.butterfly, self.leaf, strict=True)
        return Instructions(self.kind, *((butterflies * b + x) * n / self.lanes for b, x in each))


_IN_DOUBLES = Transform("double", 4, 0, (4, 4), (5, 2))
_TRANSFORMS = {
    "incomplete NTT in 16-bit lanes, q = 3329": Transform("integer", 16, 3, (3, 3), (13, 8)),
    "incomplete NTT in 16-bit lanes, q = 12289": Transform("integer", 16, 2, (3, 3), (9, 4)),
    "incomplete NTT in 32-bit lanes": Transform("i32", 8, 1, (3, 3), (6, 5)),
    "direct NTT with FMMA in 32-bit lanes": Transform("integer", 8, 0, (2, 4), (2, 1)),
    "direct NTT in double precision": _IN_DOUBLES,
    "direct NTT in 64-bit lanes": Transform("integer", 4, 0, (6, 7), (8, 5)),
}

FORMULAS = _FORMULAS.format(
    transforms="\n".join(
        f"| {name} | {t.lanes} | log2(n) - {t.layers_left_out} | {t.butterfly} | {t.leaf} |"
        for name, t in _TRANSFORMS.items()
    )
)


@functools.cache
def rate_loops() -> dict[str, Callable[[], object]]:
    library = load_cxx(Path(__file__).with_name("rates.cpp"))
    return {name: functools.partial(library[name], ctypes.c_long(_RATE_ROUNDS)) for name in _RATES}


def count_instructions(ring: Ring) -> Instructions:
    if ring.method.startswith("Toom"):
        return _toom(ring.n)
    if ring.method == "incomplete NTT in 16-bit lanes":
        return _TRANSFORMS[f"{ring.method}, q = {ring.q}"].count(ring.n)
    if ring.method in _TRANSFORMS:
        return _TRANSFORMS[ring.method].count(ring.n)
    if found := re.match(rf"NTT of length {ring.n} over (\d+) helper prime", ring.method):
        return _helper_primes(ring, int(found[1]))
    raise ValueError(f"{ring.name}: no instruction count for the method {ring.method!r}")


def _toom(n: int) -> Instructions:
    size = n / 4
    leaves = (size / 4) ** math.log2(3)
    return Instructions("integer", 7 * leaves, 7 * (36 * leaves - 6 * size) / 16)


def _helper_primes(ring: Ring, primes: int) -> Instructions:
    bits = (ring.q - 1).bit_length()
    each = _IN_DOUBLES.count(ring.n)
    limb_products = 2 * ring.n / 4 * ((bits - 1) // 48)
    words = (primes + 2) * math.ceil(bits / 64) + (primes + 1) * (bits > 62)
    return Instructions(
        "double",
        primes * (each.multiplications + 4 * limb_products),
        primes * (each.additions + 3 * limb_products),
        ring.n * words,
    )
