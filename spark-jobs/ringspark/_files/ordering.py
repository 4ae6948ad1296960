"""Puts rows that Spark has scattered back in input order, in bounded memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ringspark._files.parquet import measure, read_parquet
from ringspark._files.table import Table, numbered, rows_per_batch

ROW = "__ringspark_row"
_BUCKET_BYTES = 64 << 20


def with_row_numbers(table: Table) -> Table:
    schema = table.schema.append(pa.field(ROW, pa.int64()))

    def data() -> Iterator[pa.RecordBatch]:
        start = 0
        for batch in table.data():
            numbers = pa.array(np.arange(start, start + len(batch)))
            yield pa.record_batch([*batch.columns, numbers], schema=schema)
            start += len(batch)

    return numbered(table.name, schema, data())


def in_input_order(folder: Path, scratch: Path) -> Table:
    """Read Parquet whose rows were numbered by `with_row_numbers`, and drop the numbers."""
    table = read_parquet(folder)
    data = (
        table.data() if _is_sorted(folder) else _sorted(table, measure(folder).row_bytes, scratch)
    )
    schema = table.schema.remove(table.schema.get_field_index(ROW))
    return numbered(table.name, schema, (batch.select(schema.names) for batch in data))


def _is_sorted(folder: Path) -> bool:
    last = -1
    for batch in read_parquet(folder, columns=[ROW]).data():
        numbers = batch[ROW].to_numpy()
        if (np.diff(numbers, prepend=last) < 0).any():
            return False
        last = numbers[-1]
    return True


def _sorted(table: Table, row_bytes: int, scratch: Path) -> Iterator[pa.RecordBatch]:
    """Deal the rows into files by their number, then sort each file in memory."""
    bucket_rows = max(1, _BUCKET_BYTES // max(64, row_bytes))
    files: dict[int, Path] = {}
    for batch in table.data():
        buckets = batch[ROW].to_numpy() // bucket_rows
        for bucket in np.unique(buckets):
            with files.setdefault(bucket, scratch / f"bucket-{bucket}").open("ab") as file:
                file.write(batch.filter(buckets == bucket).serialize())
    for _, path in sorted(files.items()):
        messages = pa.ipc.MessageReader.open_stream(path.read_bytes())
        batches = [pa.ipc.read_record_batch(message, table.schema) for message in messages]
        path.unlink()
        yield from pa.Table.from_batches(batches).sort_by(ROW).to_batches(rows_per_batch(row_bytes))
