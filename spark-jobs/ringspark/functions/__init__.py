"""Spark column functions: `from ringspark import functions as R`.

They need a session prepared by `ringspark.configure` or `ringspark.attach`.
"""

from ringspark.functions._hpke import seal, unseal
from ringspark.functions._kem import kem_decapsulate, kem_encapsulate, kem_keygen
from ringspark.functions._rings import (
    add,
    add_all,
    centered,
    dot,
    intt,
    inverse,
    matvec,
    multiply,
    multiply_each,
    ntt,
    pack,
    subtract,
    try_inverse,
    unpack,
)
from ringspark.functions._runtime import backend

__all__ = [
    "add",
    "add_all",
    "backend",
    "centered",
    "dot",
    "intt",
    "inverse",
    "kem_decapsulate",
    "kem_encapsulate",
    "kem_keygen",
    "matvec",
    "multiply",
    "multiply_each",
    "ntt",
    "pack",
    "seal",
    "subtract",
    "try_inverse",
    "unpack",
    "unseal",
]
