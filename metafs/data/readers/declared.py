"""Tables that declare the type of each column: Weka's ARFF and Orange's .tab.

scipy's ARFF reader refuses real files, for repeated gene names or a space in the list of classes.
"""

import re
from collections.abc import Collection
from itertools import chain, islice
from pathlib import Path

from metafs.data import vocabulary
from metafs.data.grid import Grid
from metafs.data.layout import genes_in_columns
from metafs.data.messages import shorten
from metafs.data.options import Options
from metafs.data.readers.delimited import Table
from metafs.data.readers.tables import study_of
from metafs.data.readers.text import Lines, open_lines
from metafs.data.study import Study
from metafs.errors import MetafsError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_ORANGE_NUMERIC = ("c", "continuous")
_ORANGE_TYPES = (*_ORANGE_NUMERIC, "d", "discrete", "s", "string", "text", "t", "time")
_ORANGE_FLAGS = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


def read_arff(path: Path, options: Options) -> Study:
    with open_lines(path) as (lines, count):
        lines = ((number, text) for number, line in lines if (text := _without_comment(line)))
        names, kinds = _attributes(lines)
        blank = [_unquote(kind[1:].split(",")[0].strip(" }")) if kind[0] == "{" else "0" for kind in kinds]
        rows = ((number, _dense(number, line, blank)) for number, line in lines)
        grid = Table(rows, ",", names).grid(max(count - len(names), 1), "point")
    fields = [i for i, kind in enumerate(kinds) if not kind.lower().startswith(("numeric", "real", "integer"))]
    labels = [i for i in fields if vocabulary.is_label(names[i])] or [i for i in fields[-1:] if i == len(names) - 1]
    return _study(grid, options, fields, labels)


def read_orange(path: Path, options: Options) -> Study:
    with open_lines(path) as (lines, count):
        head = list(islice(lines, 3))
        rows = [[cell.strip() for cell in line.split("\t")] for _, line in head]
        names, kinds, flags = (rows[index] if index < len(rows) else [] for index in range(3))
        if 2 * sum(kind.lower() in _ORANGE_TYPES for kind in kinds) > len(names):
            fields = [index for index, kind in enumerate(kinds) if kind and kind.lower() not in _ORANGE_NUMERIC]
            roles = [set(flag.lower().split()) & _ORANGE_FLAGS for flag in flags]
        elif any(re.match(r"[cmi][CDST]?#|[CDST]#", name) for name in names):  # one header line, as in cD#class
            parts = [re.findall(r"(?s)^(?:([cmi]?[CDST]?)#)?(.*)", name)[0] for name in names]
            names, lines = [name for _, name in parts], chain(head[1:], lines)
            fields = [index for index, (prefix, _) in enumerate(parts) if set(prefix) & set("DST")]
            roles = [set(prefix) & _ORANGE_FLAGS for prefix, _ in parts]
        else:
            return study_of(Table(chain(head, lines)), count, options)
        grid = Table(lines, "\t", names).grid(count, options.decimal)
    roles = roles[: len(names)]
    labels = [index for index, role in enumerate(roles) if role & {"class", "c"}]
    return _study(grid, options, fields, labels, [index for index, role in enumerate(roles) if role])


def _study(grid: Grid, options: Options, nominal: list[int], labels: list[int], flagged: Collection[int] = ()) -> Study:
    is_field = grid.word_columns()
    if 2 * len(nominal) <= len(grid.header):  # otherwise the genes themselves are discretised
        is_field[[index for index in nominal if index < len(is_field)]] = True
    is_field[[*labels, *flagged]] = True
    study = genes_in_columns(grid, options, is_field)
    study.label_fields = [grid.header[index] for index in labels if grid.header[index] in study.fields]
    return study


def _without_comment(line: str) -> str:
    """In ARFF, a % outside quotes starts a comment."""
    if "%" in line:
        line = re.sub(rf"({_QUOTED})|%.*", lambda found: found[1] or "", line)
    return line.strip()


def _attributes(lines: Lines) -> tuple[list[str], list[str]]:
    names, kinds = [], []
    for number, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquote(attribute[1]))
            kinds.append(attribute[2])
        elif line.lower().startswith("@data") and names:
            return names, kinds
        elif not line.lower().startswith("@relation"):
            raise MetafsError(f"line {number} should be an @attribute with a name and a type: '{shorten(line)}'.")
    raise MetafsError("there is no @data line; the file is cut off or is not ARFF.")


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[:1] in ("'", '"') else text


def _dense(number: int, line: str, blank: list[str]) -> str:
    """A data line as CSV. A sparse line, {index value, ...}, leaves out the cells that are `blank`."""
    if "'" in line or '"' in line:
        line = re.sub(_QUOTED, lambda found: '"' + _unquote(found[0]).replace('"', '""') + '"', line)
    if not line.startswith("{"):
        return line if "," in line else ",".join(re.findall(r'(?:"[^"]*")+|\S+', line))
    cells = blank.copy()
    for index, value in re.findall(r'(\d+)\s+((?:"[^"]*")+|[^,}]+)', line):
        if int(index) >= len(cells):
            raise MetafsError(f"line {number} has a value for attribute {index}, but there are only {len(cells)}.")
        cells[int(index)] = value
    if not line.endswith("}"):
        raise MetafsError(f"line {number} is cut off.")
    return ",".join(cells)
