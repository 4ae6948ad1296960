"""Builds and loads the Rust crates in benchmarks/peers."""

import ctypes
import functools
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.common.paths import BUILD, CHECKOUT


@functools.cache
def build_peers(folder: str = ".") -> Path:
    """Build the crate in that folder, and return the one that holds what was built."""
    if shutil.which("cargo") is None:
        raise SystemExit("The peers need Rust 1.91 or later: install it with rustup.")
    target = Path(os.environ.get("CARGO_TARGET_DIR", BUILD / "cargo")).resolve()
    command = ["cargo", "build", "--release", "--quiet", "--target-dir", str(target)]
    subprocess.run(command, cwd=CHECKOUT / "benchmarks" / "peers" / folder, check=True)
    return target / "release"


@functools.cache
def load_peers() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_peers() / "libpeers.so"))


@functools.cache
def load_tfhe_without_avx512() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_peers("tfhe_avx2") / "libtfhe_avx2.so"))
