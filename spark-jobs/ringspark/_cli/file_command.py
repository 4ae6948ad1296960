"""What the commands that write polynomials share: paths, output style, bad rows, the summary."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import typer

from ringspark._cli.failures import bad_usage
from ringspark._cli.options import Notation
from ringspark._files import Format, Style, Table, bad_rows, format_of, staged_output
from ringspark._files.formats import STANDARD_OUTPUT


class _WithoutPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def skip_pandas() -> None:
    """pyarrow imports pandas on first use if it can, which would double a small job's time."""
    finder = _WithoutPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])  # pyarrow remembers the outcome
    finally:
        sys.meta_path.remove(finder)


def split_paths(paths: Sequence[str] | None, *, needs_source: bool) -> tuple[str | None, str]:
    """Return IN, if there is one, and OUT."""
    given = list(paths or [])
    if len(given) > 2 or (needs_source and len(given) < 2):
        raise typer.BadParameter(f"expected IN and OUT, got {len(given)} path(s)")
    source = given[0] if len(given) == 2 else None
    if source == STANDARD_OUTPUT:
        raise typer.BadParameter("IN must be a file: standard input cannot be read twice")
    with bad_usage():
        for path in given:
            format_of(path)
    return source, given[-1] if given else STANDARD_OUTPUT


def output_style(target: str, notation: Notation | None, centered: bool) -> Style:
    with bad_usage("OUT"):
        kind = format_of(target)
    if notation is Notation.EXPRESSION and not kind.is_text:
        raise typer.BadParameter("expressions need a text format for OUT", param_hint="--print")
    if centered and kind is Format.PARQUET:
        raise typer.BadParameter(
            "Parquet holds coefficients in [0, q); write text or .npz", param_hint="--centered"
        )
    return Style(expression=notation is Notation.EXPRESSION, centered=centered)


@contextlib.contextmanager
def setting_aside(
    folder: str | None, target: str, overwrite: bool, sources: Sequence[str]
) -> Iterator[Callable[[Table], Table]]:
    """Yield a function that takes the bad rows out of a table, or leaves them to fail the job."""
    if folder is None:
        yield lambda table: table
        return
    path = os.path.join(folder, bad_rows.FILE_NAME)
    with staged_output(path, overwrite=overwrite, sources=[*sources, target]) as output:
        aside = bad_rows.BadRows(output.path)
        yield aside.set_aside
    print(f"Set aside {count(aside.count, 'bad row')} in {path}", file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def report(target: str, summary: str) -> None:
    print(summary, file=sys.stderr if target == STANDARD_OUTPUT else sys.stdout)
