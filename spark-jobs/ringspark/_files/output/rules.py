"""When a job may write to a place. The same rules hold for paths and for URLs."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ringspark._files.binary.parquet import EncryptedTableError, ParquetFile
from ringspark._files.column_names import folded
from ringspark._files.datasets import pending
from ringspark._files.datasets.dataset import Dataset, open_dataset
from ringspark._files.datasets.listing import keeper_of, list_files
from ringspark._files.datasets.partitions import values_in
from ringspark._files.datasets.schemas import unite
from ringspark._files.formats import Format
from ringspark._files.locations import Location, resolved
from ringspark._files.read_options import ReadOptions
from ringspark._files.table import ENCRYPTED_KEY, TOKEN_KEY, column_metadata

# What our jobs and Spark's put in a folder.
_PART = re.compile(r"part-([mr]-)?\d{5,}([-.][\w.-]*)?\.parquet")
_MARKER = re.compile(r"_SUCCESS|_(committed|started)_\w+|_(common_)?metadata|\..+\.crc|\.DS_Store")


@dataclass(frozen=True)
class WriteOptions:
    """With `private`, local and HDFS output is readable by its owner only.

    `encrypted` says that the job writes Parquet's own encryption, and so may add to such a table.
    """

    overwrite: bool = False
    append: bool = False
    overwrite_partitions: bool = False
    partition_by: Sequence[str] = ()
    merge_schema: bool = False
    private: bool = False
    encrypted: bool = False

    @property
    def adds(self) -> bool:
        """Whether the output joins a table that may exist."""
        return self.append or self.overwrite_partitions

    def check(self, kind: Format) -> None:
        if self.overwrite + self.append + self.overwrite_partitions > 1:
            raise ValueError("choose one of --overwrite, --append and --overwrite-partitions")
        if self.overwrite_partitions and not self.partition_by:
            raise ValueError("--overwrite-partitions needs --partition-by")
        if (self.adds or self.partition_by) and kind is not Format.PARQUET:
            raise ValueError("--partition-by and --append need Parquet for OUT")


def check_apart(target: Location, inputs: Iterable[Location]) -> None:
    """Refuse a target that is, holds or lies in something that the job reads."""
    mine = f"{resolved(target)}".rstrip("/") + "/"
    for source in inputs:
        other = f"{resolved(source)}".rstrip("/") + "/"
        if mine.startswith(other) or other.startswith(mine):
            raise ValueError(f"{target} overlaps the input {source}. Choose another output.")


def check_target(target: Location, kind: Format, options: WriteOptions) -> None:
    if keeper := keeper_of(target if target.is_dir() else target.parent):
        raise ValueError(f"{target} belongs to {keeper}, whose log would not know of the change")
    if not target.exists():
        return
    if options.adds:
        _check_layout(target, options)
        return
    if not target.is_file():
        check_replaceable(target, kind)
    if not options.overwrite:
        raise ValueError(f"{target} already exists. Pass --overwrite to replace it.")


def check_replaceable(folder: Location, kind: Format = Format.PARQUET) -> None:
    stranger = _stranger(folder) if folder.is_dir() and kind is Format.PARQUET else folder
    if stranger is not None:
        reason = "" if stranger is folder else f": no job wrote {stranger}"
        raise ValueError(f"{folder} exists and is not a table, so it will not be replaced{reason}")


def check_columns(target: Location, added: Dataset, options: WriteOptions) -> None:
    """Refuse to add files that would make a table unreadable, or readable only by merging."""
    if not list_files(target).files:
        return
    present = open_dataset(target, ReadOptions(merge_schema=True, encrypted=options.encrypted))
    if present.folder_keys != added.folder_keys:
        keys = (",".join(table.folder_keys) or "nothing" for table in (present, added))
        raise ValueError("{} is partitioned by {}, and the new rows by {}".format(target, *keys))
    schemas = {str(target): present.stored_schema, "the new rows": added.stored_schema}
    unite(schemas, merge=options.merge_schema)
    for name in {*present.schema.names} & {*added.schema.names}:
        tags = [column_metadata(table.schema.field(name)) for table in (present, added)]
        if len({tag.get(TOKEN_KEY) for tag in tags} - {None}) > 1:
            raise ValueError(
                f'column "{name}" has tokens of another secret or domain in {target}, '
                "which the new ones would never match"
            )
        labels = {json.loads(tag.get(ENCRYPTED_KEY, "{}")).get("label") for tag in tags}
        if len(labels - {None}) > 1:
            raise ValueError(
                f'column "{name}" is encrypted with another label in {target}, '
                "so the table would no longer open"
            )


def _check_layout(target: Location, options: WriteOptions) -> None:
    if not target.is_dir():
        raise ValueError(f"{target} is one file, and rows can be added only to a folder")
    files, keys = list_files(target).files, options.partition_by
    for file, folders in files:
        present = list(values_in(folders))
        if list(map(folded, present)) != list(map(folded, keys)):
            option = f"--partition-by {','.join(present)}" if present else "no --partition-by"
            raise ValueError(f"to add rows beside {file}, pass {option}")
    try:
        for file, _ in files[-1:]:
            ParquetFile.of(file, encrypted=options.encrypted)
    except EncryptedTableError as error:  # which would be taken to speak of the input
        raise ValueError(str(error)) from None


def _stranger(folder: Location) -> Location | None:
    """Something in a folder that no job wrote."""
    for entry in folder.iterdir():
        if entry.is_dir():
            if (found := _stranger(entry) if "=" in entry.name else entry) is not None:
                return found
        elif not any(kind.fullmatch(entry.name) for kind in (_PART, _MARKER, pending.NAME)):
            return entry
    return None
