"""What is to be explained: a run's panel or a list of genes, and the data that goes with it."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from metafs.cli.arguments import DATA_KEYS, read_text
from metafs.data import Dataset, load, load_cohort
from metafs.errors import MetafsError
from metafs.explain.cohort import Gene, first_symbol
from metafs.explain.keys import Request
from metafs.results.folder import read_result
from metafs.results.panel import PANEL, Panel, one_run, read_panel

MOST_GENES = 2000
_HEADINGS = re.compile(r"(gene|probe)?[ _.]?(s|id|name|symbol|list)?s?|identifier|panel", re.IGNORECASE)


@dataclass(frozen=True)
class Subject:
    genes: list[Gene]
    source: str
    options: dict[str, Any]  # the data keys of `source`
    run: Path | None = None
    panel: Panel | None = None
    checksum: str | None = None  # of the run's data, where that is what `source` and `options` should give
    of_run: bool = False  # whether `source` is the run's own
    as_in_run: bool = False  # whether it also has the run's samples and classes

    def load(self, exclude: list[str]) -> Dataset:
        options = with_excluded(self.options, exclude)
        if self.of_run and os.path.isabs(self.source) and not os.path.exists(self.source):
            raise MetafsError(f"The run's data, {self.source}, is gone; if it has moved, give dataset=FILE.")
        if self.as_in_run:
            return load(self.source, **options).for_search()
        return self.load_other(self.source, options)

    def load_other(self, source: str, options: dict[str, Any]) -> Dataset:
        names = [name for gene in self.genes for name in (gene.identifier, gene.symbol) if name]
        data = load_cohort(source, genes=names, **options)
        if "classes" not in options:
            return data
        rows = data.y != ""
        columns = {
            key: value[rows] for key in ("X", "y", "samples", "groups") if (value := getattr(data, key)) is not None
        }
        return replace(data, annotations=data.annotations.loc[rows], **columns)


def with_excluded(options: dict[str, Any], columns: list[str]) -> dict[str, Any]:
    before = options.get("exclude") or []
    before = before if isinstance(before, list) else str(before).split(",")
    return {**options, "exclude": [*before, *columns]} if columns else options


def find_subject(target: str, request: Request) -> Subject:
    path, keys = Path(os.path.expanduser(target)), request.keys
    if os.path.isdir(path) or path.name in (PANEL, "result.json"):
        subject = _of_run(one_run(path if path.is_dir() else path.parent), request)
    else:
        genes = _gene_list(target)
        if keys.dataset is None and keys.survival is None:
            raise MetafsError(f"'{target}' is not a run's folder. As a gene list it needs the data: dataset=FILE.")
        source = keys.dataset or keys.survival
        subject = Subject(genes, str(source), request.dataset if keys.dataset else request.dataset | request.survival)
    if len(subject.genes) > MOST_GENES:
        raise MetafsError(
            f"{len(subject.genes):,} genes are too many to explain one by one; the limit is {MOST_GENES:,}."
        )
    return subject


def _of_run(run: Path, request: Request) -> Subject:
    panel, result, keys, given = read_panel(run / PANEL), read_result(run), request.keys, request.dataset
    genes = [Gene(name, first_symbol(symbol)) for name, symbol in zip(panel.genes, panel.symbols, strict=True)]
    config = result["config"]
    source = keys.dataset or str(config["dataset"])
    moved = Path(source).name == Path(str(config["dataset"])).name
    options = {key: config[key] for key in DATA_KEYS if moved and config.get(key) is not None} | given
    checksum = None if given or keys.dataset else result["dataset"]["checksum"]
    of_run = keys.dataset is None
    return Subject(
        genes, source, options, run, panel, checksum, of_run, of_run and not {"classes", "label"} & set(given)
    )


def _gene_list(target: str) -> list[Gene]:
    """Names joined by commas, or a file of them: all on one line, or the first of each line."""
    if os.path.isfile(os.path.expanduser(target)):
        lines = [line for line in read_text(target).splitlines() if line.strip(" \t,;") and not line.startswith("#")]
        rows = [re.split(r"[,;\t]", line) for line in lines]
        names = [row[0] for row in rows] if len(rows) != 1 else rows[0] if len(rows[0]) > 1 else lines[0].split()
    elif os.sep in target.replace("///", "") or target.endswith((".txt", ".csv", ".tsv")):
        raise MetafsError(f"No such run folder or gene list: {target}")
    else:
        names = re.split(r"[,;\s]+", target.strip("[]"))
    names = [name for raw in names if (name := raw.strip().strip("'\""))]
    names = names[1:] if len(names) > 1 and _HEADINGS.fullmatch(names[0]) else names
    if not names:
        raise MetafsError(f"The gene list '{target}' is empty.")
    return [Gene(name) for name in dict.fromkeys(names)]
