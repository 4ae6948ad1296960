"""The schemes with fixed randomness, for replaying test vectors only.

Whoever knows the coins knows the key or secret that they give. `coins` holds every random byte
that the operation consumes, in order; a 2-D array gives a batch, a row of coins to a result.
"""

from typing import Any

from ringspark._byte_rows import Batch, ByteRows, Single
from ringspark._kem import Encapsulation, Kem, KeyPair

__all__ = ["encapsulate", "keygen"]


def keygen(kem: Kem, coins: Single | Batch) -> KeyPair[Any]:
    """Return what `kem.keygen` would if it drew `coins`. For ML-KEM they are d, then z."""
    fixed = kem._read_coins(coins, "keygen")
    return kem._keygen(fixed.rows, fixed)


def encapsulate(kem: Kem, public_key: Single | Batch, coins: Single | Batch) -> Encapsulation[Any]:
    """Return what `kem.encapsulate` would if it drew `coins`. For ML-KEM they are m."""
    keys = ByteRows.read(public_key, "public_key")
    fixed = kem._read_coins(coins, "encapsulate").repeated_for(keys)
    return kem._encapsulate(keys, fixed.rows, fixed)
