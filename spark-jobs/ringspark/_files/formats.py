"""Which format a path stands for."""

import os
import re
from enum import Enum
from pathlib import Path
from urllib.parse import unquote, urlsplit

STANDARD_OUTPUT = "-"


class Format(Enum):
    PARQUET = (".parquet", ".pq", "")
    JSON_LINES = (".jsonl", ".ndjson")
    JSON = (".json",)
    CSV = (".csv",)
    TSV = (".tsv",)
    NPZ = (".npz",)
    NPY = (".npy",)
    LINES = (".txt", ".dat")

    @property
    def is_text(self) -> bool:
        return self not in (Format.PARQUET, Format.NPZ, Format.NPY)

    @property
    def has_one_column(self) -> bool:
        return self in (Format.NPY, Format.LINES)


def format_of(path: str | Path) -> Format:
    if str(path) == STANDARD_OUTPUT:
        return Format.JSON_LINES
    extension = Path(path).suffix.lower()
    for candidate in Format:
        if extension in candidate.value:
            return candidate
    if os.path.isdir(path):
        return Format.PARQUET
    known = ", ".join(candidate.value[0] for candidate in Format)
    raise ValueError(f"{path}: {extension} is not a known format. Use one of {known}.")


def is_remote(location: str) -> bool:
    """Whether only Spark can reach this location, as with hdfs:// and s3a://."""
    return bool(re.match(r"(?!file:)[a-z][a-z0-9+.-]+://", location))


def local_path(location: str | Path) -> Path:
    if is_remote(str(location)):
        raise ValueError(f"{location}: this needs a local path")
    if str(location).startswith("file:/"):
        return Path(unquote(urlsplit(str(location)).path))
    return Path(location)
