"""Exact products of lattice-cryptography polynomials, in process or on Apache Spark."""

import importlib
from typing import TYPE_CHECKING

# Each name loads on first use, so that Ring never imports pyspark and the command starts quickly.
_EXPORTS = {
    "ClassicNtru": "_classic",
    "Kem": "_kem",
    "NotInvertibleError": "_native",
    "Ring": "_ring",
    "TextbookNtru": "_textbook",
    "attach": "_session",
    "backend": "_native",
    "configure": "_session",
    "decrypt": "_encryption.api",
    "encrypt": "_encryption.api",
    "multiply": "_dataframe",
    "rewrap": "_encryption.api",
}

if TYPE_CHECKING:
    from ringspark._classic import ClassicNtru as ClassicNtru
    from ringspark._dataframe import multiply as multiply
    from ringspark._encryption.api import decrypt as decrypt
    from ringspark._encryption.api import encrypt as encrypt
    from ringspark._encryption.api import rewrap as rewrap
    from ringspark._kem import Kem as Kem
    from ringspark._native import NotInvertibleError as NotInvertibleError
    from ringspark._native import backend as backend
    from ringspark._ring import Ring as Ring
    from ringspark._session import attach as attach
    from ringspark._session import configure as configure
    from ringspark._textbook import TextbookNtru as TextbookNtru

    __version__: str
else:
    __all__ = list(_EXPORTS)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("ringspark._native").text("rs_version")
        if name not in _EXPORTS:
            raise AttributeError(f"module 'ringspark' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"ringspark.{_EXPORTS[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_EXPORTS})
