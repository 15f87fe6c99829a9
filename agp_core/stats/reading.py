"""Response tables as people save them, from this site or from anywhere else."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from agp_core.errors import InputError
from agp_core.names import ASKS
from agp_core.stats import sheets
from agp_core.stats.cells import READERS, read_cells
from agp_core.stats.consistency import inconsistencies
from agp_core.stats.table import complete

MAX_ROWS = 5_000_000
HEADER_WITHIN = 50
REQUIRED = ("judge", "question", "machine_side")

_CHUNK = 20_000
_NAMES = {name.replace("_", ""): name for name in READERS}


def read_responses(source: str | Path | BinaryIO, *, name: str | None = None) -> pd.DataFrame:
    """A CSV file or an .xlsx workbook. A refusal names the file and every problem in it."""
    if isinstance(source, str | Path):
        with Path(source).open("rb") as stream:
            return read_responses(stream, name=name or str(source))
    try:
        return _read(source.read(sheets.MAX_BYTES + 1))
    except InputError as error:
        label = name or "Response table"
        raise InputError(*(f"{label}: {problem}" for problem in error.problems)) from error


def _read(content: bytes) -> pd.DataFrame:
    if len(content) > sheets.MAX_BYTES:
        raise InputError(f"The file is over the limit of {sheets.MAX_BYTES >> 20} MB.")
    if not content.strip():
        raise InputError("The file is empty.")
    rows, header_row, header = _find_table(content)
    cells = _stacked(_chunks(islice(rows, header_row, None), header))
    cells.index += header_row + 1
    table, problems = read_cells(_without_filler(cells))
    if problems := problems + inconsistencies(table):
        raise InputError(*problems)
    return complete(table)


def _find_table(content: bytes) -> tuple[sheets.Rows, int, list[str]]:
    """The rows of the sheet or separator that gives a header; its row number; its names."""
    workbook = sheets.is_workbook(content)
    readings = sheets.workbook_readings(content) if workbook else sheets.csv_readings(content)
    headers = {key: _best_header(read) for key, read in readings.items()}
    usable = [key for key, (_, header) in headers.items() if not _missing(header)]
    if workbook and len(usable) > 1:
        raise InputError(f"Several sheets hold responses ({', '.join(usable)}). Keep one.")
    if not usable:
        closest = max((header for _, header in headers.values()), key=_known, default=[])
        raise InputError(*_missing(closest))
    number, header = headers[usable[0]]
    if twice := [name for name in READERS if header.count(name) > 1]:
        raise InputError(*(f"Row {number} names the column {name} twice." for name in twice))
    return readings[usable[0]](), number, header


def _best_header(read: Callable[[], sheets.Rows]) -> tuple[int, list[str]]:
    headers = (list(map(_column_name, row)) for row in islice(read(), HEADER_WITHIN))
    return max(enumerate(headers, 1), key=lambda found: _known(found[1]), default=(0, []))


def _column_name(cell: str) -> str:
    return _NAMES.get(re.sub(r"[\W_]", "", cell.casefold()), "")


def _known(header: list[str]) -> int:
    return sum(map(bool, header))


def _missing(header: list[str]) -> list[str]:
    problems = [f"There is no column named {name}." for name in REQUIRED if name not in header]
    if not set(ASKS) & set(header):
        problems.append("There is no column named identification or preference.")
    return problems


def _chunks(rows: sheets.Rows, header: list[str]) -> Iterator[dict[str, Sequence[str]]]:
    yield {name: [] for name in header if name}
    total = 0
    while chunk := list(islice(rows, _CHUNK)):
        total += len(chunk)
        if total > MAX_ROWS:
            raise InputError(f"The table is over the limit of {MAX_ROWS:,} rows.")
        _check_shape(chunk, len(header))
        columns = zip(*(row + [""] * (len(header) - len(row)) for row in chunk), strict=False)
        yield {name: cells for name, cells in zip(header, columns, strict=False) if name}


def _stacked(chunks: Iterator[dict[str, Sequence[str]]]) -> pd.DataFrame:
    """Columns that arrive in chunks, holding each chunk's distinct values only once."""
    codes: dict[str, list[np.ndarray]] = {}
    values: dict[str, list[str]] = {}
    for chunk in chunks:
        for name, cells in chunk.items():
            found, distinct = pd.factorize(np.array(cells, dtype=object), use_na_sentinel=False)
            codes.setdefault(name, []).append(found + len(values.setdefault(name, [])))
            values[name].extend(distinct)
    columns = {name: pd.Categorical(np.array(values[name], dtype=object)) for name in values}
    return pd.DataFrame({name: columns[name][np.concatenate(codes[name])] for name in columns})


def _check_shape(chunk: list[list[str]], width: int) -> None:
    """A stray separator would shift every later cell into the wrong column."""
    long = [row for row in chunk if len(row) > width and "".join(row[width:]).strip()]
    if long:
        raise InputError(
            f"The row {_quote(long[0])} has more cells than the header has names. "
            "Put quotation marks around any text that holds the separator."
        )


def _quote(row: list[str]) -> str:
    return f"“{', '.join(row)[:80]}”"


def _without_filler(cells: pd.DataFrame) -> pd.DataFrame:
    """Without empty rows, and without the header where joined files repeat it."""
    empty = pd.Series(True, index=cells.index)
    for name in cells:
        empty &= cells[name].isin([text for text in cells[name].unique() if not text.strip()])
    sides = cells["machine_side"]
    header = sides.isin([text for text in sides.unique() if _column_name(text) == "machine_side"])
    return cells[~empty & ~header]
