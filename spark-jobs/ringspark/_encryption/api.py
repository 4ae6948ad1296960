"""ringspark.encrypt, ringspark.decrypt and ringspark.rewrap."""

from __future__ import annotations

import os

from pyspark.sql import Column, DataFrame

from ringspark._encryption import cells, plans
from ringspark._encryption.plans import KeyPath, Labels, Names


def encrypt(
    df: DataFrame,
    columns: Names,
    *,
    to: KeyPath | Column,
    mode: str = "envelope",
    bind: Names = (),
    label: Labels = None,
    bad_rows: KeyPath | None = None,
) -> DataFrame:
    """Return `df` with each of `columns` replaced by encrypted cells.

    to: the path of a public key file, or a Column with each row's own public key.
    mode: "envelope" shares a data key among a task's cells; "per-row" makes each an HPKE message.
    bind: readable columns, such as an id, whose values tie each cell to its row.
    label: what cells are authenticated with in place of their column's name: {column: label}.
    bad_rows: a new folder for the rows whose key is unusable, which then do not fail the job. It
        is written at once, as Parquet, with a `_reason` and without the plaintext columns.
    """
    return _finish(plans.encryption(df, columns, to, mode, bind, label), bad_rows)


def decrypt(
    df: DataFrame,
    columns: Names | None = None,
    *,
    key: KeyPath,
    bind: Names | None = None,
    label: Labels = None,
    allow_nulls: bool = False,
    bad_rows: KeyPath | None = None,
) -> DataFrame:
    """Return `df` with its encrypted columns, or only `columns`, as they were.

    key: the path, on the executors, of a private key file or of a folder of them.
    bind: the columns that cells must be bound to. By default, those that they were bound to.
    label: for a renamed column, the name it was encrypted under: {column: label}.
    allow_nulls: let a bare null, as an outer join leaves, pass as null.
    bad_rows: a new folder for the rows that do not open, which then do not fail the job. It is
        written at once, as Parquet, still encrypted and with a `_reason`.
    """
    return _finish(plans.decryption(df, columns, key, bind, label, allow_nulls), bad_rows)


def rewrap(
    df: DataFrame,
    columns: Names | None = None,
    *,
    key: KeyPath,
    to: KeyPath | Column,
    allow_nulls: bool = False,
    bad_rows: KeyPath | None = None,
) -> DataFrame:
    """Return `df` with its envelope cells moved from the private `key` to the public key `to`.

    Ciphertexts stay as they are, so whoever could read them before still can. The other arguments
    are those of `decrypt`.
    """
    return _finish(plans.rewrapping(df, columns, key, to, allow_nulls), bad_rows)


def _finish(plan: plans.Plan, bad_rows: KeyPath | None) -> DataFrame:
    if bad_rows is None:
        return plan.strict()
    if plan.frame.isStreaming:
        raise ValueError("bad_rows needs a batch: on a stream, use it inside foreachBatch")
    good, bad = plan.split()
    bad.write.options(**cells.parquet_options(bad)).parquet(os.fspath(bad_rows))
    return good
