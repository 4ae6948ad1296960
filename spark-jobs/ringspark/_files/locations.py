"""Where a file is: a local `Path`, or an object like one for a URL that Hadoop reaches."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal, Protocol
from urllib.parse import unquote


class Location(Protocol):
    """The part of `pathlib.Path` that tables need. `unlink` on a URL also removes a folder."""

    @property
    def name(self) -> str: ...
    @property
    def parent(self) -> Location: ...
    def __truediv__(self, name: str, /) -> Location: ...
    def exists(self) -> bool: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def iterdir(self) -> Iterator[Location]: ...
    def glob(self, pattern: str, /) -> Iterator[Location]: ...
    def resolve(self) -> Location: ...
    def stat(self) -> Any: ...
    def open(self, mode: Literal["rb", "wb"], /) -> IO[bytes]: ...
    def mkdir(self, *, parents: bool = ..., exist_ok: bool = ...) -> None: ...
    def rename(self, target: Any, /) -> object: ...
    def replace(self, target: Any, /) -> object: ...
    def unlink(self, *, missing_ok: bool = ...) -> None: ...
    def chmod(self, mode: int, /) -> None: ...
    def rmdir(self) -> None: ...


def is_url(location: str) -> bool:
    """Whether only Hadoop can reach this location, as with hdfs:/x and s3a://bucket/x."""
    return bool(re.match(r"(?!file:)[a-z][a-z0-9+.-]+:/", location, re.IGNORECASE))


def local_path(location: str) -> Path:
    url = re.fullmatch(r"(?is)file:(?://[^/]*)?(/.*)", location)  # Hadoop knows no ? or # either
    return Path(unquote(url[1]) if url else location)


def resolved(location: Location) -> Location:
    """The one spelling of a place, with links and mounts followed. It need not exist."""
    return Path(os.path.realpath(location)) if isinstance(location, Path) else location.resolve()


def renames_folders(location: Location) -> bool:
    """Whether a folder is renamed there in one step. Any other place counts as an object store."""
    real = resolved(location)
    return isinstance(real, Path) or str(real).startswith(("hdfs:", "webhdfs:", "swebhdfs:"))


def hadoop_url(location: Location) -> str:
    """The location as Hadoop's Path class takes it, whatever the default file system is."""
    if not isinstance(location, Path):
        return str(location)
    return f"file://{os.path.join(os.path.realpath(location.parent), location.name)}"


def entries(folder: Location) -> list[Location]:
    return sorted(folder.iterdir(), key=lambda entry: entry.name)


def remove(location: Location) -> None:
    if isinstance(location, Path) and location.is_dir() and not location.is_symlink():
        shutil.rmtree(location)
    else:
        location.unlink(missing_ok=True)
