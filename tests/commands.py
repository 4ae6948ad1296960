"""Runs the command in this process, and makes and reads the files that its tests use."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from oracle import Oracle
from ringspark import _cli

TINY = Oracle(4, 17)
RING = ("--ring", str(TINY))


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def products(self):
        return [row["product"] for row in self.rows]

    def refusal(self, status=1):
        assert (self.status, self.out) == (status, "")
        assert "Traceback" not in self.err
        assert len(self.err.splitlines()) <= 6
        return self.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RINGSPARK_MASTER", raising=False)

    def run(*arguments):
        status = _cli.run(list(map(str, arguments)))
        return Result(status, *capsys.readouterr())

    return run


def pairs(oracle, count):
    rng = random.Random(count)
    return [{"id": i, "a": oracle.random(rng), "b": oracle.random(rng)} for i in range(count)]


def products(oracle, rows):
    return [oracle.multiply(row["a"], row["b"]) for row in rows]


def save(name, content):
    """Write text, bytes, a list of rows as JSON Lines, or a dict of columns as Parquet."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        pq.write_table(pa.table(content), path)
    elif isinstance(content, list):
        path.write_text("".join(json.dumps(row) + "\n" for row in content))
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def snapshot():
    """Everything under the working folder, hidden files too."""
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}
