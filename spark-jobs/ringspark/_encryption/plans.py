"""Checks a request against a table's schema, and plans one function call for each column."""

from __future__ import annotations

import functools
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType, StructField

from ringspark._encryption import cells, layouts, readers, recipients, unions
from ringspark._encryption.layouts import Layout
from ringspark._encryption.readers import KeyPath
from ringspark._encryption.steps import Call, Plan, Step, cell_call
from ringspark._files.column_names import find_column, matching
from ringspark._schemes import key_files
from ringspark._spark.columns import column_named
from ringspark._spark.keys import key_location
from ringspark._spark.session import attach
from ringspark._spark.widening import widened

Names = str | Iterable[str]
Labels = str | Mapping[str, str] | None
_Keys = KeyPath | Column | Sequence[KeyPath | Column]
To = _Keys | Mapping[str, _Keys]

CELLS_PER_KEY = 1 << 28

_SORT_BEFORE_REPARTITION = "spark.sql.execution.sortBeforeRepartition"


def encryption(
    frame: DataFrame, columns: Names, to: To, mode: str, bind: Names, label: Labels
) -> Plan:
    if mode not in ("envelope", "per-row"):
        raise ValueError(f"mode must be 'envelope' or 'per-row', not {mode!r}")
    chosen, bound = _find(frame, columns), _find(frame, bind)
    if not chosen:
        raise ValueError("name at least one column to encrypt")
    for column in bound:
        if column in chosen or cells.is_encrypted(column):
            raise ValueError(f'column "{column.name}" cannot be bound to: it must stay readable')
    labels = _labels(frame, chosen, label)
    names = [column.name for column in bound]
    listed = readers.required([column.name for column in chosen], to)
    keys = recipients.arrays(frame, listed, recipients.read_files(listed))
    per_key = F.lit(CELLS_PER_KEY if mode == "envelope" else 0)
    steps = []
    for column in chosen:
        name = column.name
        arguments = F.lit(labels[name]), _struct(bound, names), keys[name], per_key
        tag = Layout(column.dataType, names, labels[name], column.metadata).tag()
        call = cell_call("_encrypt_cell", name, column_named(name), arguments)
        steps.append(Step(name, call, tag, bound))
    _prepare_for_writing(frame, steps)
    return Plan(frame, steps, confidential=True)


def decryption(
    frame: DataFrame,
    columns: Names | None,
    key: KeyPath,
    bind: Names | None,
    label: Labels,
    allow_nulls: bool,
    *,
    erased: readers.Keys | None = None,
    merge: bool = False,
) -> Plan:
    path, erased_ids = F.lit(key_location(key, frame.sparkSession)), readers.key_ids(erased)
    chosen = _find_encrypted(frame, columns)
    found = dict(
        zip((c.name for c in chosen), layouts.find(frame, chosen, merge=merge), strict=True)
    )
    renamed = [name for name, own in found.items() if own[0].label == label != name]
    if isinstance(label, str) and len(renamed) == 1:
        label = {renamed[0]: label}
    labels = _labels(frame, chosen, label)
    bind = None if bind is None else _listed(bind)
    steps = []
    for column in chosen:
        name, cell = column.name, cells.cells_of(column)
        kind, usable = _usable(frame, name, found[name], bind)
        calls = []
        for layout, bound in usable:
            typed_null = F.struct(F.lit(None).cast(layout.type).alias("type"))
            arguments = [F.lit(labels[name]), _struct(bound, layout.bind), path, typed_null]
            arguments.append(F.lit(bool(allow_nulls)))
            calls.append((layout, cell_call("_decrypt_cell", name, cell, arguments)))
        gone = cells.has_only_keys(column, erased_ids) if erased_ids else None
        call = functools.partial(_by_layout, cell, kind, calls)
        steps.append(Step(name, call, found[name][0].metadata, usable[0][1], gone))
    attach(frame.sparkSession)
    return Plan(frame, steps, fenced=True)


def rewrapping(
    frame: DataFrame,
    columns: Names | None,
    key: KeyPath,
    to: To | None,
    allow_nulls: bool,
    *,
    add: To | None = None,
    remove: readers.Keys | None = None,
    merge: bool = False,
) -> Plan:
    path, removed = key_location(key, frame.sparkSession), readers.key_ids(remove)
    chosen = _find_encrypted(frame, columns, nested=True)
    names = [column.name for column in chosen]
    replacing, added = (readers.by_column(names, keys if names else None) for keys in (to, add))
    if names and not (removed or any(replacing.values()) or any(added.values())):
        raise ValueError("say what to change: give `to`, `add` or `remove`")
    read = recipients.read_files(replacing), recipients.read_files(added)
    for raw in (raw for own in read for keys in own.values() for raw in keys):
        if key_files.key_id(raw) in removed:
            raise ValueError(f"key id {key_files.key_id(raw)} is both added and removed")
    new, more = (
        recipients.arrays(frame, replacing, read[0]),
        recipients.arrays(frame, added, read[1]),
    )
    operands = {
        c.name: cells.cells_of(c) if _holds_cells_itself(c) else column_named(c.name)
        for c in chosen
    }
    # One key file is one reader. A folder may hold several, whom a bare `to` would make one.
    own_keys = list(map(str, to)) if isinstance(to, Mapping) else []
    peers = [name for name in names if replacing[name] and not matching(own_keys, name)]
    peers = [] if os.path.isfile(path) else peers
    flat = list(filter(_holds_cells_itself, chosen))
    found = dict(zip((c.name for c in flat), layouts.find(frame, flat, merge=merge), strict=True))
    steps = []
    for column in chosen:
        name, tag = column.name, column.metadata
        compared = (
            F.struct(*map(operands.__getitem__, peers)) if [name] == peers[:1] else F.lit(None)
        )
        arguments = [F.lit(path), new[name], more[name], F.lit(",".join(removed))]
        arguments += [F.struct(compared.alias("peers")), F.lit(bool(allow_nulls))]
        if name in found:
            first, *others = found[name]
            tag = tag | first.tag(others)
        steps.append(Step(name, cell_call("_rewrap_cell", name, operands[name], arguments), tag))
    _prepare_for_writing(frame, steps)
    return Plan(frame, steps)


def column_in(header: Sequence[str], name: object) -> str:
    """A twin such as "Email" beside "email" is refused, since it would stay readable."""
    return find_column(header, name, exact_wins=False, private=True)


def _prepare_for_writing(frame: DataFrame, steps: Sequence[Step]) -> None:
    """Settings reach the user's own `repartition` and `write.parquet`, which options could not."""
    spark = attach(frame.sparkSession)
    for name, value in cells.field_options(step.name for step in steps).items():
        spark.conf.set(name, value)
    # `repartition(n)` deals rows out in the order of their bytes, which a recomputed task changes.
    # Dealt in their own order they land where they did, or Spark knows that they may not and
    # starts over. The checksums of Spark 4.2 do not cover a frame that two actions read.
    if str(spark.conf.get(_SORT_BEFORE_REPARTITION, None)).lower() != "true":
        spark.conf.set(_SORT_BEFORE_REPARTITION, "false")
    else:
        logging.getLogger("ringspark").warning(
            "%s is true, so `repartition(n)` after this call can lose and repeat rows when a task "
            "is recomputed. Repartition before it, or by a readable column.",
            _SORT_BEFORE_REPARTITION,
        )


def _usable(
    frame: DataFrame, name: str, found: Sequence[Layout], bind: Names | None
) -> tuple[DataType, list[tuple[Layout, list[StructField]]]]:
    """The column's type, and the layouts that fit it, each with its bound columns.

    A cell of any other layout fails by itself, which says how it differs.
    """
    kind: DataType | None = None
    usable, errors = [], []
    for layout in found:
        try:
            bound = _binding(frame, name, layout.bind, bind)
        except ValueError as error:
            errors.append(error)
            continue
        both = layout.type if kind is None else unions.united(frame.sparkSession, kind, layout.type)
        if both is not None:
            kind = both
            usable.append((layout, bound))
    if kind is None:
        raise errors[0]
    return kind, usable


def _by_layout(
    cell: Column,
    kind: DataType,
    calls: Sequence[tuple[Layout, Call]],
    place: Column,
    lenient: Column,
) -> Column:
    """Open each cell in its own type, and widen the value to the column's."""

    def opened(layout: Layout, call: Call) -> Column:
        def widen(result: Column) -> Column:
            value = widened(result["value"], layout.type, kind)
            return F.struct(value.alias("value"), result["problem"].alias("problem"))

        result = call(place, lenient)
        # As a lambda's argument, the result is computed once and not for each field.
        return result if layout.type == kind else F.transform(F.array(result), widen)[0]

    result = opened(*calls[0])
    for layout, call in calls[1:]:
        result = F.when(layout.describes(cell), opened(layout, call)).otherwise(result)
    return result


def _listed(names: Names) -> list[Any]:
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def _find(frame: DataFrame, names: Names) -> list[StructField]:
    schema = frame.schema
    found = dict.fromkeys(column_in(schema.names, name) for name in _listed(names))
    return [schema[name] for name in found]


def _holds_cells_itself(column: StructField) -> bool:
    return cells.is_encrypted(column) or isinstance(column.dataType, StringType)


def _find_encrypted(
    frame: DataFrame, names: Names | None, *, nested: bool = False
) -> list[StructField]:
    """With `nested`, also the columns that have cells inside them."""
    inside = {column.name: list(cells.nested_cells(column.dataType)) for column in frame.schema}
    lift = "has cells inside it, which open only as columns of their own: select them first"
    if names is None:
        names = cells.search(frame, texts=False, nested=nested)
    chosen = _find(frame, names)
    if not chosen and (frame.isStreaming or not frame.isEmpty()):  # empty text shows no cells
        raise ValueError("the table has no encrypted column")
    for column in chosen:
        if inside[column.name] and not nested:
            raise ValueError(f'column "{column.name}" {lift}')
        if not all(map(cells.is_exact, inside[column.name])):
            raise ValueError(f'column "{column.name}" {lift}, since their fields have changed')
        if not (inside[column.name] or _holds_cells_itself(column)):
            raise ValueError(f'column "{column.name}" is not encrypted')
    return chosen


def _labels(frame: DataFrame, chosen: Sequence[StructField], label: Labels) -> dict[str, str]:
    labels = {column.name: column.name for column in chosen}
    if isinstance(label, str):
        if len(chosen) > 1:
            raise ValueError(
                "with several columns, say which column each label is for: "
                "--label COLUMN=LABEL, or label={column: label}"
            )
        return {chosen[0].name: label}
    for name, text in (label or {}).items():
        (column,) = _find(frame, name)
        if column.name not in labels:
            raise ValueError(f'a label is given for "{name}", which is not among the columns')
        labels[column.name] = str(text)
    return labels


def _binding(
    frame: DataFrame, name: str, recorded: list[str], asked: Names | None
) -> list[StructField]:
    """The columns that hold the bound values today, in the order of their `recorded` names."""
    try:
        bound = _find(frame, recorded if asked is None else asked)
    except ValueError as error:
        remedy = "Keep those columns, and after a rename pass the new names as --bind"
        raise ValueError(f'column "{name}" is bound to {recorded}, but {error} {remedy}') from None
    if len(bound) != len(recorded):
        given = [column.name for column in bound]
        raise ValueError(f'column "{name}" is bound to {recorded or "no row"}, not to {given}')
    by_name = {column.name: column for column in bound}
    return [by_name[old] for old in recorded] if by_name.keys() == {*recorded} else bound


def _struct(columns: Sequence[StructField], names: Sequence[str]) -> Column:
    pairs = zip(columns, names, strict=True)
    return F.struct(*(column_named(column.name).alias(name) for column, name in pairs))
