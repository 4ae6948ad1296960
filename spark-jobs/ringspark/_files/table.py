"""The shape in which every format is read and written: a schema and a stream of batches."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

BATCH_BYTES = 4 << 20
BATCH_ROWS = 8192

# Marks a string column whose cells are JSON text, because no one Arrow type holds them all.
JSON_KEY = "ringspark.json"
_METADATA_KEY = b"spark.metadata"


@dataclass(frozen=True)
class Fault:
    """Why one row cannot be used. Rows count from 1, without the header and blank lines."""

    file: str
    row: int
    line: int | None
    column: str | None
    reason: str
    content: Any = None

    def __str__(self) -> str:
        column = f', column "{self.column}"' if self.column else ""
        line = f" (line {self.line})" if self.line else ""
        return f"{self.file}{column}, row {self.row}{line}: {self.reason}"


@dataclass(frozen=True)
class Batch:
    """Some rows, where each came from, and the rows among them that were left out."""

    data: pa.RecordBatch
    rows: Sequence[int]
    lines: Sequence[int] | None = None
    faults: Sequence[Fault] = ()

    def without(self, faults: Mapping[int, Fault]) -> "Batch":
        """Leave out more rows, given by number."""
        if not faults:
            return self
        kept = [index for index, row in enumerate(self.rows) if row not in faults]
        return Batch(
            self.data.take(pa.array(kept, pa.int64())),
            [self.rows[index] for index in kept],
            self.lines and [self.lines[index] for index in kept],
            list({**faults, **{fault.row: fault for fault in self.faults}}.values()),
        )

    def split(self, step: int) -> Iterator["Batch"]:
        """Yield at most `step` rows at a time. A fault goes with the rows around it."""
        faults = self.faults
        for start in range(0, max(1, len(self.rows)), step):
            part = slice(start, start + step)
            limit = self.rows[part.stop] if part.stop < len(self.rows) else math.inf
            here = [fault for fault in faults if fault.row < limit]
            faults = [fault for fault in faults if fault.row > limit]
            yield Batch(self.data[part], self.rows[part], self.lines and self.lines[part], here)


@dataclass(frozen=True)
class Table:
    """`batches` can be walked once."""

    name: str
    schema: pa.Schema
    batches: Iterable[Batch]

    def data(self) -> Iterator[pa.RecordBatch]:
        """Yield the rows, and refuse the table at its first fault."""
        for batch in self.batches:
            if batch.faults:
                raise ValueError(str(min(batch.faults, key=lambda fault: fault.row)))
            if batch.data.num_rows:
                yield batch.data


def numbered(name: str, schema: pa.Schema, data: Iterable[pa.RecordBatch]) -> Table:
    def batches() -> Iterator[Batch]:
        row = 1
        for part in data:
            yield Batch(part, range(row, row + part.num_rows))
            row += part.num_rows

    return Table(name, schema, batches())


@dataclass(frozen=True)
class Record:
    """One row of a text file: its cells or, if `problem` says why not, its raw content."""

    line: int
    size: int
    cells: Any
    problem: str | None = None


def from_records(name: str, schema: pa.Schema, records: Iterable[Record]) -> Table:
    """Gather rows that were read one at a time."""

    def batches() -> Iterator[Batch]:
        pending: list[tuple[int, Record]] = []
        size = 0
        for row, record in enumerate(records, 1):
            pending.append((row, record))
            size += record.size
            if size >= BATCH_BYTES or len(pending) >= BATCH_ROWS:
                yield _gather(name, schema, pending)
                pending, size = [], 0
        if pending:
            yield _gather(name, schema, pending)

    return Table(name, schema, batches())


def _gather(name: str, schema: pa.Schema, records: list[tuple[int, Record]]) -> Batch:
    good = {row: record for row, record in records if not record.problem}
    columns = [
        pa.array([record.cells[index] for record in good.values()], column.type)
        for index, column in enumerate(schema)
    ]
    faults = [
        Fault(name, row, record.line, None, record.problem, record.cells)
        for row, record in records
        if record.problem
    ]
    lines = [record.line for record in good.values()]
    return Batch(pa.record_batch(columns, schema=schema), list(good), lines, faults)


def rows_per_batch(row_bytes: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_BYTES // max(1, row_bytes)))


def column_metadata(column: pa.Field) -> dict[str, Any]:
    """Return what Spark calls the column's metadata."""
    metadata: dict[str, Any] = json.loads((column.metadata or {}).get(_METADATA_KEY, "{}"))
    return metadata


def with_metadata(column: pa.Field, metadata: Mapping[str, Any]) -> pa.Field:
    return column.with_metadata({_METADATA_KEY: json.dumps(metadata)}) if metadata else column


def json_column(name: str) -> pa.Field:
    return with_metadata(pa.field(name, pa.string()), {JSON_KEY: "true"})


def is_json(column: pa.Field) -> bool:
    return column.type == pa.string() and JSON_KEY in column_metadata(column)


def is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_binary(kind: pa.DataType) -> bool:
    variable = kind in (pa.binary(), pa.large_binary(), pa.binary_view())
    return variable or bool(pa.types.is_fixed_size_binary(kind))


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def folded(name: str) -> str:
    return name.strip().casefold()


def matching(names: Iterable[str], wanted: str) -> list[str]:
    """The exact name if it is there, else those that differ only in case or outer spaces."""
    alike = [name for name in names if folded(name) == folded(wanted)]
    return [wanted] if wanted in alike else alike


def find_column(names: Sequence[str], wanted: str) -> str:
    found = matching(names, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f'"{wanted}" could be column "{found[0]}" or "{found[1]}"')
    listed = ", ".join(name if len(name) <= 30 else f"{name[:27]}..." for name in names[:20])
    raise ValueError(f'there is no column "{wanted}"; the columns are: {listed or "none"}')


def require_distinct(file: str, names: Iterable[str]) -> None:
    """The error gives positions: in a file that lacks its header, the names are private data."""
    positions: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if (first := positions.setdefault(name, position)) != position:
            raise ValueError(f"{file}: columns {first} and {position} have the same name")
