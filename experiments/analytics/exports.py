"""A study's results as a file, for the admin's downloads and for the command."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

from experiments.analytics.formats import FORMATS
from experiments.analytics.results import COLUMNS, Results, codebook
from experiments.analytics.sheets import csv_chunks, write_workbook
from experiments.models import Study


@dataclass(frozen=True)
class Export:
    filename: str
    rows: int
    """Below the header of the table asked for; in a workbook or bundle, of the responses."""
    chunks: Iterator[bytes]
    """They need no database, so a slow download holds no transaction open."""


def export(study: Study, format_name: str, *, simulated: bool = False) -> Export:
    results = Results(study, simulated=simulated)
    filename = f"{study.slug}-{'simulated-' if simulated else ''}{FORMATS[format_name].ending}"
    if format_name == "bundle":
        # Only a bundle needs matplotlib, which is slow to load.
        from experiments.analytics.bundle import write_bundle

        return Export(filename, len(results.responses), _spool(partial(write_bundle, results)))
    if format_name == "xlsx":
        sheets = {name: results.table(name) for name in COLUMNS} | {"codebook": codebook()}
        return Export(filename, len(results.responses), _spool(partial(write_workbook, sheets)))
    table = results.table("responses" if format_name == "csv" else format_name)
    return Export(filename, len(table), csv_chunks(table))


def _spool(write: Callable[[IO[bytes]], None]) -> Iterator[bytes]:
    """Written in full before the first chunk, so that a failure is never a short file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    return _drain(file)


def _drain(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")
