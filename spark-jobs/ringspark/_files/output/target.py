"""Checks a target, lends a job a place to write, and publishes what it wrote."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ringspark._files.datasets.dataset import open_dataset
from ringspark._files.datasets.listing import list_files
from ringspark._files.formats import GZIP, STANDARD_OUTPUT, Format, format_of
from ringspark._files.locations import Location, renames_folders, resolved
from ringspark._files.output import publishing, rules, stepwise
from ringspark._files.output.rules import WriteOptions
from ringspark._files.output.staging import staging_folder
from ringspark._files.read_options import ReadOptions


@dataclass(frozen=True)
class Output:
    """Write the result to `path`. `scratch` is a private folder that is deleted afterwards."""

    scratch: Location
    format: Format
    options: WriteOptions
    gzipped: bool = False

    @property
    def path(self) -> Location:
        return self.scratch / "result"

    @property
    def local_scratch(self) -> Path | None:
        """Where temporary files go: beside the output, or else in the system's folder."""
        return self.scratch if isinstance(self.scratch, Path) else None


@contextlib.contextmanager
def staged_output(
    target: Location | None, options: WriteOptions | None = None, inputs: Sequence[Location] = ()
) -> Iterator[Output]:
    """Check `target` now, and publish what the block wrote if it ends without an error.

    A target of None is standard output. `inputs` are the files and folders that the job reads.
    """
    options = options or WriteOptions()
    kind = format_of(STANDARD_OUTPUT if target is None else str(target))
    options.check(kind)
    if target is None:
        with staging_folder(Path(tempfile.gettempdir()), f"ringspark-{os.getuid()}") as scratch:
            yield (output := Output(scratch, kind, options))
            with output.path.open("rb") as result:
                shutil.copyfileobj(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    rules.check_apart(target, inputs)
    if not isinstance(target, Path):
        stepwise.recover(target)
        stepwise.refuse_rivals(target, [] if options.adds else [target])
    rules.check_target(target, kind, options)
    place = resolved(target) if isinstance(target, Path) else target  # a link keeps its meaning
    hidden = options.private and renames_folders(place)  # object stores have no modes
    with staging_folder(_home(target, place), place.name) as scratch:
        if hidden:
            scratch.chmod(0o700)
        yield (output := Output(scratch, kind, options, target.name.lower().endswith(GZIP)))
        rules.check_target(target, kind, options)
        if hidden:
            publishing.make_private(output.path)
        _publish(output.path, place, options)


def _home(target: Location, place: Location) -> Location:
    """The folder to stage in. A failed job must not leave new local folders behind."""
    if not isinstance(place, Path):
        return place.parent
    home = next(folder for folder in place.parents if folder.exists())
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        raise ValueError(f"{target} cannot be written: {home} is not a writable folder")
    return home


def _publish(result: Location, target: Location, options: WriteOptions) -> None:
    if not (target.exists() and (options.overwrite or options.adds)):
        if renames_folders(target) or result.is_file():
            publishing.place(result, target)
        else:
            stepwise.publish(result, target, [] if options.append else [target])
    elif options.adds:
        _add(result, target, options)
    elif renames_folders(target):
        publishing.replace(result, target, keep_mode=not options.private)
    else:
        stepwise.overwrite(result, target)


def _add(result: Location, target: Location, options: WriteOptions) -> None:
    footers = ReadOptions(encrypted=options.encrypted)
    if not list_files(result).files or not (added := open_dataset(result, footers)).rows:
        return
    rules.check_columns(target, added, options)
    if options.append and isinstance(target, Path):
        publishing.append(result, target)
    elif options.append:
        stepwise.publish(result, target)
    elif renames_folders(target):
        publishing.replace_partitions(result, target, keep_mode=not options.private)
    else:
        replaced = [
            old for _, each in publishing.partitions_replaced(result, target) for old in each
        ]
        stepwise.publish(result, target, replaced, replacing=True)
