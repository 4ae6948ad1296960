"""Moves a finished result from its staging folder into place."""

import contextlib
import ctypes
import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ringspark._files.datasets.listing import list_files
from ringspark._files.datasets.partitions import values_in
from ringspark._files.locations import Location, remove
from ringspark._files.output import rules
from ringspark._files.output.staging import opened

_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2


def place(result: Location, target: Location) -> None:
    """Give `result` a name that nothing has."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if not _rename_atomically(result, target, _RENAME_NOREPLACE):
        result.rename(target)


def replace(result: Location, target: Location, *, keep_mode: bool) -> None:
    """Swap the two where that is one step. The old output then goes with the staging folder."""
    if isinstance(result, Path) and isinstance(target, Path):
        for file, _ in list_files(result).files:
            with opened(Path(str(file))) as descriptor:
                os.fsync(descriptor)  # on disk before the only other copy goes
        if keep_mode and result.is_dir() == target.is_dir():
            shutil.copymode(target, result)
        if result.is_file() and target.is_file():
            result.replace(target)
            return
    if not _rename_atomically(result, target, _RENAME_EXCHANGE):
        with set_aside(target):
            place(result, target)


def replace_object(result: Location, target: Location) -> None:
    """Replace one file of an object store, in one step if the store can."""
    try:
        result.replace(target)
    except NotImplementedError:
        with set_aside(target):
            place(result, target)


@contextlib.contextmanager
def set_aside(target: Location) -> Iterator[None]:
    """Free a name for the block. A kill leaves the old output beside it, and nothing deletes it."""
    previous = target.parent / f".{target.name[:50]}.previous-{secrets.token_hex(4)}"
    place(target, previous)
    try:
        yield
    except BaseException:
        previous.rename(target)
        raise
    with contextlib.suppress(OSError):  # the new output is in place, so the job has succeeded
        remove(previous)


def append(result: Location, target: Location) -> None:
    """Make every move, or take back those that were made."""
    with contextlib.ExitStack() as undo:
        for file, new in moves_into(result, target):
            place(file, new)
            undo.callback(new.rename, file)
        undo.pop_all()


def moves_into(result: Location, target: Location) -> list[tuple[Location, Location]]:
    """Each file, and its place in `target` under a name that no other job uses."""
    job = secrets.token_hex(8)
    return [
        (file, _below(target, folders) / file.name.replace(".", f"-{job}.", 1))
        for file, folders in list_files(result).files
    ]


def partitions_replaced(
    result: Location, target: Location
) -> list[tuple[Location, list[Location]]]:
    """Each new partition, and its folders in `target`: writers escape names differently."""
    present = _partitions(target)
    moves = [
        (_below(result, names), [_below(target, old) for old in present.get(values, [names])])
        for values, (names,) in _partitions(result).items()
    ]
    for folder in (folder for _, folders in moves for folder in folders if folder.exists()):
        rules.check_replaceable(folder)
    return moves


def replace_partitions(result: Location, target: Location, *, keep_mode: bool) -> None:
    for new, (first, *others) in partitions_replaced(result, target):
        if first.exists():
            replace(new, first, keep_mode=keep_mode)
        else:
            place(new, first)
        for other in others:
            remove(other)


def _partitions(table: Location) -> dict[tuple[str | None, ...], list[tuple[str, ...]]]:
    """The folders that hold the rows of each set of values."""
    found: dict[tuple[str | None, ...], list[tuple[str, ...]]] = {}
    for names in sorted({folders for _, folders in list_files(table).files if folders}):
        found.setdefault(tuple(values_in(names).values()), []).append(names)
    return found


def make_private(result: Location) -> None:
    result.chmod(0o700 if result.is_dir() else 0o600)
    for entry in result.iterdir() if result.is_dir() else ():
        with contextlib.suppress(PermissionError):  # another user's executor wrote it
            make_private(entry)


def _below(folder: Location, names: Iterable[str]) -> Location:
    for name in names:
        folder = folder / name
    return folder


def _rename_atomically(source: Location, target: Location, flags: int) -> bool:
    """Linux's renameat2, which Python lacks. False where the file system lacks it too."""
    renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if renameat2 is None or not (isinstance(source, Path) and isinstance(target, Path)):
        return False
    if renameat2(_AT_FDCWD, bytes(source), _AT_FDCWD, bytes(target), flags) == 0:
        return True
    code = ctypes.get_errno()
    if code in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(code, os.strerror(code), str(target))
