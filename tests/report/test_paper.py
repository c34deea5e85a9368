"""What is left of a page on paper, by Chromium's PDF and by pdflatex."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from metafs.report.blocks import Page, Section, Table
from metafs.report.latex import latex_text
from metafs.report.page import write_page
from metafs.report.style import FULL, figure

QUIET = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync --no-pdf-header-footer"
if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium does not start as root otherwise
    QUIET += " --no-sandbox"


def run(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is absent")
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, errors="replace", check=False)


def awkward_tables():
    p = (10.0 ** -np.random.default_rng(0).uniform(5, 90, (70, 30))).tolist()
    classes = [f"Called MEDULLOBLASTOMA {number}" for number in range(30)]
    genes = " ".join(f"WWOX{number}" for number in range(90))
    return [
        Table("wide", "Wide", ["Gene", *classes], [[f"g{i}", *p[i]] for i in range(4)]),
        Table("tall", "Tall", ["Rank", "Gene", "p"], [[2178 + i, f"g{i}", p[i][0]] for i in range(70)]),
        Table("long", "Long", ["Set", "Genes", "Path", "p"], [["WNT_" * 20, genes, "a/b" * 60, p[9][9]]] * 4),
    ]


def test_a_printed_page_holds_every_number_and_whole_figures(tmp_path):
    def draw(canvas):
        canvas.text(0.5, 0.99, "TOP")
        canvas.text(0.5, 0.01, "BOTTOM")

    tables, tall = awkward_tables(), figure("tall", "Tall", draw, size=(FULL, 24))
    write_page(tmp_path / "page.html", Page("Title", "", [Section("Folded", [*tables, tall], folded=True)]))
    run(
        tmp_path,
        "chromium",
        *QUIET.split(),
        f"--user-data-dir={tmp_path}/profile",
        "--print-to-pdf=page.pdf",
        "page.html",
    )
    pages = run(tmp_path, "pdftotext", "-layout", "page.pdf", "-").stdout.split("\f")
    numbers = {text for table in tables for row in table.texts() for text in row if text[0].isdigit()}
    assert len(numbers) > 200 and numbers <= set(" ".join(pages).split())
    assert any("TOP" in page and "BOTTOM" in page for page in pages)


def test_latex_tables_compile_and_fit_a4(tmp_path):
    names = [
        "[a]_b%",
        "*$x$ & \\y",
        "NF-\N{GREEK SMALL LETTER KAPPA}B \N{GREATER-THAN OR EQUAL TO} 2",
        "Größe ðą",
        "腫瘍" * 9,
    ]
    tables = [*awkward_tables(), Table("text", "腫瘍", names, [names] * 2)]
    body = "\n".join(map(latex_text, tables))
    opening = r"\documentclass[a4paper]{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{opening}\n{body}\\end{{document}}\n", encoding="utf-8")
    done = run(tmp_path, "pdflatex", "-interaction=nonstopmode", "paper.tex")
    assert done.returncode == 0 and not re.findall("Overfull.*", done.stdout), done.stdout
    assert all(text in body for row in tables[0].texts() for text in row)


def test_latex_has_the_rows_shown_and_csv_has_all():
    table = Table("sets", "Sets", ["Set"], [[f"set{number}"] for number in range(5000)], limit=10)
    assert "set9" in latex_text(table) and "set10" not in latex_text(table) and "set4999" in table.csv()
