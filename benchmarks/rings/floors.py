"""The vector multiplications that each ring's method cannot do without, in AVX2."""

import math

from ringspark import Ring

MULTIPLICATIONS_PER_CYCLE = 2

FORMULAS = """
The floor is the time of the method's vector multiplications alone, at two a cycle and the clock
speed measured beside the row. Additions, shuffles, loads, range checks and lazy reductions are
left out, so no kernel can reach it.

| method | vector multiplications |
| --- | --- |
| 16-bit NTT | n/16 (4.5 log2(n/8) + 13): three transforms with 3 for each butterfly, then 8 for the base products, 3 to wrap and 2 to reduce |
| Toom-Cook and Karatsuba | the leaf products times their size squared, over 16 lanes |
| NTT in L lanes over P primes | 3 P n/L (1.5 log2(n) + 1): 3 for each butterfly and each pointwise product |
"""  # noqa: E501


def narrow_ntt(ring: Ring) -> float:
    return ring.n / 16 * (4.5 * math.log2(ring.n / 8) + 13)


def full_ntt(ring: Ring, *, lanes: int, primes: int = 1) -> float:
    return 3 * primes * ring.n / lanes * (1.5 * math.log2(ring.n) + 1)


def multiplications(ring: Ring) -> float | None:
    if "16-bit" in ring.method and "NTT" in ring.method:
        return narrow_ntt(ring)
    if "NTT" not in ring.method:
        return None
    if ring.q < 2**31:
        return full_ntt(ring, lanes=8)
    primes = 1 if ring.q < 2**50 else math.ceil(math.log2(ring.n * ring.q**2) / 50)
    return full_ntt(ring, lanes=4, primes=primes)
