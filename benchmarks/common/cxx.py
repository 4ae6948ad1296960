"""Compiles and loads a benchmark's own C++."""

import ctypes
import subprocess
import tempfile
from pathlib import Path


def load_cxx(source: Path, *flags: str, remedy: str = "") -> ctypes.CDLL:
    """Build one source file afresh, optimised as the library is. `remedy` explains a failure."""
    with tempfile.TemporaryDirectory() as folder:
        built = str(Path(folder) / f"{source.stem}.so")
        command = ["c++", "-std=c++17", "-O3", "-DNDEBUG", "-shared", "-fPIC", "-o", built]
        if subprocess.run([*command, str(source), *flags], check=False).returncode != 0:
            raise SystemExit(f"Could not compile {source.name}. {remedy}")
        return ctypes.CDLL(built)
