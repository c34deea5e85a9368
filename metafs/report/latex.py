"""Tables as LaTeX, for pdflatex with the booktabs package. Each `tabular` fits the text of an A4 article."""

import math
import re
import unicodedata

from metafs.report.blocks import Cell, Table
from metafs.report.fitting import Part, parts, text_width

_ROOM = 40  # em across the text, at \footnotesize
_LINES = 42  # of rows in one tabular
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **dict.fromkeys("\n\r\t", " "),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a line break, LaTeX would read these as the break's options.
    "[": "{[}",
    "*": "{*}",
    "\N{PLUS-MINUS SIGN}": r"$\pm$",
    "\N{MINUS SIGN}": "$-$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
    "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
    "\N{EN DASH}": "--",
    **{
        unicodedata.lookup(f"GREEK SMALL LETTER {name}"): f"$\\{name}$"
        for name in (
            "alpha",
            "beta",
            "gamma",
            "delta",
            "epsilon",
            "zeta",
            "eta",
            "theta",
            "kappa",
            "mu",
            "sigma",
            "tau",
        )
    },
}
_TYPESET = re.compile("[ -~°²µ¿-ÏÑ-Ýß-ïñ-ýÿĆćČčĚěĞğİıŁłŃńŐőŒœŘřŚśŞşŠšŰűŹ-ž]")  # what pdflatex's default font has
_LONG_WORD = re.compile(r"\S{12}(?=\S{4})")
_BREAK = "\N{ZERO WIDTH SPACE}"


def latex_text(table: Table) -> str:
    """The rows that the page shows. A table that is too wide or too tall becomes several, one after the other."""
    tabulars = [tabular for part in parts(table, _ROOM) for tabular in _tabulars(table, part)]
    note = rf"% {_escaped(table.title)}. Needs \usepackage{{booktabs}}."
    if len(table.texts()) < len(table.rows):
        note += f" The first {len(table.texts()):,} of {len(table.rows):,} rows; the CSV file has all."
    opening = r"\begingroup\footnotesize\setlength{\tabcolsep}{0.4em}"
    return "\n".join([note, opening, "\n\\par\\medskip\n".join(tabulars), r"\par\endgroup", ""])


def _tabulars(table: Table, part: Part) -> list[str]:
    numeric = table.numeric()

    def line(cells: list, texts: list[str]) -> str:
        boxes = [_cell(cells[i], texts[i], room, numeric[i]) for i, room in zip(part.columns, part.widths, strict=True)]
        return " & ".join(boxes) + r" \\"

    pages: list[list[str]] = [[]]
    used = 0
    for cells, texts in zip(table.rows, table.texts(), strict=False):
        height = max(math.ceil(text_width(texts[i]) / room) for i, room in zip(part.columns, part.widths, strict=True))
        if pages[-1] and used + height > _LINES:
            pages.append([])
            used = 0
        pages[-1].append(line(cells, texts))
        used += max(height, 1)
    alignment = "".join("r" if numeric[i] else "l" for i in part.columns)
    top = [rf"\noindent\begin{{tabular}}{{{alignment}}}", r"\toprule", line(table.columns, table.columns), r"\midrule"]
    return ["\n".join([*top, *rows, r"\bottomrule", r"\end{tabular}"]) for rows in pages]


def _cell(cell: object, text: str, room: float, numeric: bool) -> str:
    if text_width(text) > room:
        ragged = r"\raggedleft" if numeric else r"\raggedright"
        breakable = _LONG_WORD.sub(rf"\g<0>{_BREAK}", text)
        return rf"\parbox[t]{{{room:.1f}em}}{{{ragged}\strut {_escaped(breakable)}\strut}}"
    return rf"\textbf{{{_escaped(text)}}}" if isinstance(cell, Cell) and cell.strong else _escaped(text)


def _escaped(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(letter: str) -> str:
    """A letter that pdflatex would stop at is given by its code point."""
    if letter == _BREAK:
        return r"\allowbreak{}"
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    return letter if _TYPESET.match(letter) else rf"\allowbreak{{\tiny U+{ord(letter):04X}}}"
