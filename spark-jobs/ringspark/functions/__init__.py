"""Spark column functions: `from ringspark import functions as R`.

They need a session prepared by `ringspark.configure` or `ringspark.attach`.
"""

from ringspark.functions._kem import kem_decapsulate, kem_encapsulate, kem_keygen
from ringspark.functions._runtime import backend

__all__ = [
    "backend",
    "kem_decapsulate",
    "kem_encapsulate",
    "kem_keygen",
]
