"""Builds and loads the Rust crate in benchmarks/peers."""

import ctypes
import functools
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.common.paths import BUILD, CHECKOUT


@functools.cache
def build_peers() -> Path:
    """Build the crate and return the folder that holds its library and programs."""
    if shutil.which("cargo") is None:
        raise SystemExit("The peers need Rust 1.91 or later: install it with rustup.")
    target = Path(os.environ.get("CARGO_TARGET_DIR", BUILD / "cargo")).resolve()
    command = ["cargo", "build", "--release", "--quiet", "--target-dir", str(target)]
    subprocess.run(command, cwd=CHECKOUT / "benchmarks" / "peers", check=True)
    return target / "release"


@functools.cache
def load_peers() -> ctypes.CDLL:
    return ctypes.CDLL(str(build_peers() / "libpeers.so"))
