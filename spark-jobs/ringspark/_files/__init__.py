"""Reads and writes every table format as a stream of Arrow batches, without Spark."""

from ringspark._files.dispatch import read_table, write_table
from ringspark._files.formats import Format, format_of
from ringspark._files.output import Output, staged_output
from ringspark._files.printing import Style
from ringspark._files.table import Table, find_column

__all__ = [
    "Format",
    "Output",
    "Style",
    "Table",
    "find_column",
    "format_of",
    "read_table",
    "staged_output",
    "write_table",
]
