"""Arguments and options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from ringspark._cli.failures import bad_usage

if TYPE_CHECKING:
    from ringspark._ring import Ring

RING_HELP = 'A name such as kyber, or a formula such as "x^256+1 mod 3329".'

Source = Annotated[
    str, typer.Argument(metavar="IN", help="The table to read; its extension gives the format.")
]
Target = Annotated[
    str, typer.Argument(metavar="OUT", help="The table to write, or - for standard output.")
]
RingName = Annotated[str, typer.Option("--ring", metavar="RING", help=RING_HELP)]
Master = Annotated[
    str | None,
    typer.Option(
        "--master",
        metavar="URL",
        envvar="RINGSPARK_MASTER",
        help="The Spark master. Default: embedded, local[*].",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace OUT, once the new one is complete.")
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show Spark's log and tracebacks.")]


def open_ring(name: str, kernel: str = "auto") -> "Ring":
    """Open the ring given by --ring; a bad one is bad usage."""
    from ringspark._native import backend
    from ringspark._ring import Ring

    backend()  # a bad RINGSPARK_BACKEND is not the ring's fault
    with bad_usage("--ring"):
        return Ring(name, kernel=kernel)
