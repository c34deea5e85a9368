"""Tables as LaTeX, for the booktabs package."""

from metafs.report.blocks import Cell, Table

_ESCAPES = str.maketrans(
    {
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
        "\N{EN DASH}": "--",
    }
)


def latex_text(table: Table) -> str:
    body = [
        [_cell(text, isinstance(cell, Cell) and cell.strong) for cell, text in zip(row, texts, strict=True)]
        for row, texts in zip(table.rows, table.texts(), strict=True)
    ]
    header, *rows = (" & ".join(row) + r" \\" for row in [[_cell(column) for column in table.columns], *body])
    lines = [
        rf"% {_cell(table.title)}. Needs \usepackage{{booktabs}}.",
        rf"\begin{{tabular}}{{{''.join('r' if numeric else 'l' for numeric in table.numeric())}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"),
    ]
    return "\n".join(lines) + "\n"


def _cell(text: str, strong: bool = False) -> str:
    escaped = text.translate(_ESCAPES)
    return rf"\textbf{{{escaped}}}" if strong else escaped
