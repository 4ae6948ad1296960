"""Output that appears whole or not at all.

Everything is written into a hidden folder beside the target and renamed into place at the end.
The folder is locked while in use, so the next run can tell one that a killed run left behind.
"""

import contextlib
import ctypes
import errno
import fcntl
import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ringspark._files.formats import STANDARD_OUTPUT, Format, format_of, local_path
from ringspark._files.parquet import is_hidden, part_files

_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2


@dataclass(frozen=True)
class Output:
    """Write the result to `path`. `scratch` is a private folder that is deleted afterwards."""

    path: Path
    scratch: Path
    format: Format


@contextlib.contextmanager
def staged_output(
    target: str, *, overwrite: bool = False, sources: Sequence[str] = ()
) -> Iterator[Output]:
    """Check `target` now, and publish what the block wrote if it ends without an error."""
    kind = format_of(target)
    if target == STANDARD_OUTPUT:
        with _scratch_folder(Path(tempfile.gettempdir()), f"ringspark-{os.getuid()}") as scratch:
            yield Output(scratch / "result", scratch, kind)
            with (scratch / "result").open("rb") as result:
                shutil.copyfileobj(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    path = Path(os.path.realpath(local_path(target)))
    _check_target(target, path, overwrite, sources)
    home = next(folder for folder in path.parents if folder.exists())
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        raise ValueError(f"{target} cannot be written: {home} is not a writable folder")
    with _scratch_folder(home, path.name) as scratch:
        yield Output(scratch / "result", scratch, kind)
        _check_target(target, path, overwrite, sources)
        path.parent.mkdir(parents=True, exist_ok=True)
        _publish(scratch / "result", path, replace=overwrite and path.exists())


def _check_target(target: str, path: Path, overwrite: bool, sources: Sequence[str]) -> None:
    for source in sources:
        other = Path(os.path.realpath(local_path(source)))
        if path.is_relative_to(other) or other.is_relative_to(path):
            raise ValueError(f"{target} overlaps the input {source}. Choose another output.")
    if not path.exists():
        return
    if not (path.is_file() or (format_of(target) is Format.PARQUET and _is_parquet_folder(path))):
        raise ValueError(f"{target} exists and is not a table, so it will not be replaced")
    if not overwrite:
        raise ValueError(f"{target} already exists. Pass --overwrite to replace it.")


def _is_parquet_folder(path: Path) -> bool:
    def belongs(entry: Path) -> bool:
        if entry.is_dir():
            return "=" in entry.name and _is_parquet_folder(entry)
        marker = entry.name.startswith(("_SUCCESS", "_committed", "_started", ".DS_Store"))
        summary = is_hidden(entry.name) and entry.name.endswith((".crc", "_metadata"))
        return marker or summary or (entry.name.startswith("part") and entry.suffix == ".parquet")

    return path.is_dir() and all(map(belongs, path.iterdir()))


@contextlib.contextmanager
def _scratch_folder(home: Path, name: str) -> Iterator[Path]:
    prefix = f".{name[:50]}.unfinished-"
    for leftover in home.glob(glob.escape(prefix) + "*"):
        # An empty one may be another run's, made a moment ago and not yet locked.
        with contextlib.suppress(OSError), _locked(leftover, fcntl.LOCK_NB):
            if any(leftover.iterdir()):
                shutil.rmtree(leftover)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=home))
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # some file systems have no locks
            stack.enter_context(_locked(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        (folder / ".in-use").touch()
        yield folder


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield


def _publish(result: Path, path: Path, *, replace: bool) -> None:
    if not replace:
        if not _rename(result, path, _RENAME_NOREPLACE):
            result.rename(path)
        return
    for part in part_files(result):
        with _opened(part) as descriptor:
            os.fsync(descriptor)  # on disk before the only other copy goes
    if result.is_dir() == path.is_dir():
        shutil.copymode(path, result)
    if result.is_file() and path.is_file():
        result.replace(path)
    elif not _rename(result, path, _RENAME_EXCHANGE):
        _replace_in_two_steps(result, path)


def _replace_in_two_steps(result: Path, path: Path) -> None:
    """A kill between the steps leaves the old output beside its place, where nothing deletes it."""
    previous = path.rename(path.with_name(f"{path.name}.previous-{os.getpid()}"))
    try:
        result.rename(path)
    except BaseException:
        previous.rename(path)
        raise
    previous.rename(result)


def _rename(source: Path, target: Path, flags: int) -> bool:
    """Linux's renameat2, which Python lacks. False where the system lacks it too."""
    renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if renameat2 is None:
        return False
    if renameat2(_AT_FDCWD, bytes(source), _AT_FDCWD, bytes(target), flags) == 0:
        return True
    code = ctypes.get_errno()
    if code in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(code, os.strerror(code), str(target))
