"""Random packed pairs for rings with q up to 2^16, and their products by numpy alone."""

import numpy as np
import pyarrow as pa

_PACKED = np.dtype("<u2")


def random_pairs(n: int, q: int, count: int, rng: np.random.Generator) -> pa.Table:
    sides = rng.integers(q, size=(2, count, n)).astype(_PACKED)
    return pa.table([[row.tobytes() for row in side] for side in sides], names=["a", "b"])


def packed_products(pairs: pa.Table, q: int, *, wrap: int) -> list[bytes]:
    """Multiply columns a and b in the ring where x^n equals `wrap`."""
    products = []
    for row in pairs.to_pylist():
        a, b = (np.frombuffer(row[name], _PACKED).astype(np.int64) for name in ("a", "b"))
        low, high = np.split(np.append(np.convolve(a, b), 0), 2)
        products.append(((low + wrap * high) % q).astype(_PACKED).tobytes())
    return products
