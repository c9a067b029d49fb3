"""Open text files, workbooks, Parquet files, folders of them or a DataFrame as one sheet."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from replication.data.marks import changes, stretches
from replication.data.tables import delimited, header, workbook
from replication.data.tables.errors import LONG, TableError, check_limit, listed
from replication.data.tables.names import VALUE
from replication.data.tables.sheet import Column, Options, Sheet, column_of, key, natural

Source: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_PACKED: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_IN_FOLDERS = (".csv", ".tsv", ".txt", ".dat", ".zip", *WORKBOOKS, *PARQUET)
_OUTPUT = {"diagnosis", "closest"}  # columns by which this package's own files are known
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, OSError)


def files_of(*sources: Source | None) -> tuple[Path, ...]:
    """Return the files that sources name, each once: a folder stands for the tables in it."""
    paths: list[Any] = []
    for source in sources:
        if isinstance(source, str | os.PathLike):
            paths += _tables_in(Path(source)) if Path(source).is_dir() else [Path(source)]
        elif isinstance(source, Sequence) and not any(isinstance(s, pd.DataFrame) for s in source):
            paths += files_of(*source)
        elif source is not None and not isinstance(source, pd.DataFrame):
            kind = type(source).__name__
            raise TypeError(f"table must be a path, a list of paths or a DataFrame, got {kind}.")
    return tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))


def plain(name: str) -> PurePath:
    """Return a file's path without the suffix of its compression."""
    path = PurePath(name)
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def _tables_in(folder: Any) -> Iterator[Any]:
    for path in sorted(folder.iterdir(), key=lambda path: natural(path.name)):
        if not key(path.name).startswith((".", "~$", "__macosx", "readme", "licen")):
            if path.is_dir():
                yield from _tables_in(path)
            elif plain(path.name).suffix.lower() in _IN_FOLDERS:
                yield path


def open_sheet(source: Source, wanted: Collection[str], options: Options) -> Sheet:
    """Return the rows of data of a table whose header holds some of the ``wanted`` names."""
    totals = np.zeros(3, int)

    def tally(rows: int, names: Sequence[str], size: int) -> None:
        totals[:] += rows, rows * len(names), size
        valued = len(names) <= LONG and any(VALUE.fullmatch(key(name)) for name in names)
        kind = "rows in long format" if valued or options.long or len(names) <= 5 else "rows"
        for what, count in zip((kind, "cells", "bytes"), totals, strict=True):
            check_limit(what, count)

    if isinstance(source, pd.DataFrame):
        check_limit("columns", source.shape[1])
        tally(len(source), list(map(str, source.columns)), 0)
        header.drop_other_rows(sheet := _from_frame(source))
        return sheet
    paths = [path for path in files_of(source) if path not in files_of(options.events)]
    check_limit("bytes", sum(path.stat().st_size for path in paths))
    sheets: dict[str, Sheet] = {}
    for path in paths:
        name = str(path)
        try:
            is_zip = path.suffix.lower() == ".zip"
            for file in _tables_in(zipfile.Path(path)) if is_zip else [path]:
                sheets[name] = _from_file(name := str(file), file, wanted, options, tally)
                header.drop_other_rows(sheets[name])
        except (TableError, *_DAMAGE) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            cause = error if isinstance(error, TableError) else f"The file is damaged: {error}"
            raise TableError(f"{name}: {cause}") from None
    if not sheets:
        raise TableError(f"{source} holds no table. A table's name ends in {listed(_IN_FOLDERS)}.")
    ours = [name for name, sheet in sheets.items() if set(sheet.names) >= _OUTPUT]
    if len(ours) in (0, len(sheets)):
        return _stacked(sheets)
    sheet = _stacked({name: sheet for name, sheet in sheets.items() if name not in ours})
    sheet.notes.append(
        f"Earlier outputs were skipped: {listed([PurePath(name).name for name in ours])}."
    )
    return sheet


def _stacked(sheets: dict[str, Sheet]) -> Sheet:
    """Put sheets under one another. A column that one of them lacks is empty there."""
    filled = {name: sheet for name, sheet in sheets.items() if len(sheet)} or sheets
    columns: dict[tuple[str, int], tuple[str, list[Column]]] = {}
    for number, sheet in enumerate(filled.values()):
        seen: Counter[str] = Counter()
        for name, cells in zip(sheet.names, sheet.columns, strict=False):
            seen[key(name)] += 1
            if (place := (key(name), seen[key(name)])) not in columns:
                columns[place] = name, [pa.nulls(len(other)) for other in filled.values()]
            columns[place][1][number] = cells
    sizes = [len(sheet) for sheet in filled.values()]
    check_limit("columns", len(columns))
    edges, separators = np.cumsum([0, *sizes]), np.array([s.separator for s in filled.values()])
    return Sheet(
        [name for name, _ in columns.values()],
        [_joined(parts) for _, parts in columns.values()],
        notes=list(dict.fromkeys(note for sheet in filled.values() for note in sheet.notes))[:9],
        files=list(filled),
        dialects=[
            slice(edges[part.start], edges[part.stop]) for part in stretches(changes(separators))
        ],
        origin=np.repeat(np.arange(len(sizes), dtype=np.int32), sizes) if sizes[1:] else None,
    )


def _from_file(
    name: str, path: Any, wanted: Collection[str], options: Options, tally: delimited.Tally
) -> Sheet:
    suffix = plain(name).suffix.lower()
    if suffix in (".tar", ".tgz", ".7z", ".rar", ".zip"):
        raise TableError("The file is an archive. Unpack it, and name the folder.")
    with path.open("rb") as raw:
        unpack = _PACKED.get(PurePath(name).suffix.lower(), lambda file: file)
        file = io.BufferedReader(unpack(raw))
        if not (start := file.peek(512)[:512]):
            raise TableError("The file is empty.")
        if suffix not in WORKBOOKS + PARQUET:
            return delimited.read(file, wanted, options.encoding, tally)
        if not start.startswith((b"PK", b"\xd0\xcf", b"PAR")) and b"\n" in start + file.read(
            1 << 16
        ):
            raise TableError(f"The file is text, though it is named {suffix}. Rename it to .csv.")
        if suffix in PARQUET:
            return _from_parquet(file, tally)
        check_limit("bytes in a workbook", file.seek(0, os.SEEK_END))
        file.seek(0)
        return workbook.read(file, wanted, options.sheet, suffix != ".ods", tally)


def _from_frame(frame: pd.DataFrame) -> Sheet:
    """Take the columns, then the levels of an index that is named or holds times."""
    parts = [(str(name), column) for name, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        is_time = values.dtype.kind in "mM" or values.inferred_type == "string"
        if name not in frame.columns and (name is not None or is_time):
            parts.append(("" if name is None else str(name), values.to_series()))
    return Sheet([name for name, _ in parts], [_from_series(s) for _, s in parts], frame.index)


def _from_series(series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return _from_series(series.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if series.dtype.kind in "iufbmM" or isinstance(series.dtype, pd.StringDtype):
        return pa.array(series, from_pandas=True)
    return column_of(series.tolist())


def _from_parquet(file: Any, tally: delimited.Tally) -> Sheet:
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(file)
    tally(parquet.metadata.num_rows, parquet.schema_arrow.names, 0)
    table = parquet.read(use_threads=False)
    return _from_frame(table.to_pandas(split_blocks=True, self_destruct=True))


def _joined(parts: Sequence[Column]) -> pa.ChunkedArray:
    """Return the parts of a column as one, as text if their types differ."""
    types = {part.type for part in parts if part.null_count < len(part)} or {pa.string()}
    numeric = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in types)
    kind = types.pop() if len(types) == 1 else pa.float64() if numeric else pa.string()
    parts = [pa.nulls(len(p), kind) if p.null_count == len(p) else p.cast(kind) for p in parts]
    return pa.chunked_array([c for part in parts for c in pa.chunked_array(part).chunks], kind)
