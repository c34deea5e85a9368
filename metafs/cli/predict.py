"""`metafs predict`: classify new samples with a run's panel."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from metafs.api import Field
from metafs.api.plugin import Parameters
from metafs.cli.arguments import help_text, read_keys, split_arguments, wants_help
from metafs.cli.terminal import say, warn
from metafs.errors import MetafsError
from metafs.files import write_whole

USAGE = """\
Usage: python -m metafs predict RUN_DIR DATA [key=value ...]

Classifies the samples in DATA with the run's panel (RUN_DIR may also be a panel.json) and writes a CSV.
Where DATA has labels, it also reports accuracy, sensitivity, specificity and AUC.
"""


class Keys(Parameters):
    reference: str | None = Field(
        None, description="samples of known class that align a cohort on another scale: ID,ID,... or a file of them"
    )
    reference_class: str | None = Field(None, description="the class of all the references; by default their labels")
    positive: str | None = Field(None, description="of two classes, the one that sensitivity is about")
    out: str | None = Field(None, description="the CSV to write; by default predictions-NAME.csv beside the panel")


def main(argv: Sequence[str]) -> int:
    if wants_help(argv):
        print(help_text(USAGE, Keys))
        return 0
    paths, values = split_arguments(argv)
    keys, (options,) = read_keys(values, Keys, "")
    if len(paths) != 2:
        raise MetafsError("predict takes a run's folder and a data file: python -m metafs predict RUN_DIR DATA")
    if keys.reference_class and not keys.reference:
        raise MetafsError("reference_class= needs reference=, which names the samples.")
    _predict(Path(paths[0]).expanduser(), paths[1], keys, options)
    return 0


def _predict(run: Path, source: str, keys: Keys, options: dict[str, Any]) -> None:
    # Imported here, so that --help is quick.
    from metafs.data import load_cohort
    from metafs.results.panel import PANEL, one_run, read_panel
    from metafs.results.predict.classify import classify
    from metafs.results.predict.outcome import Outcome
    from metafs.results.predict.references import class_code, read_references

    path = run if run.is_file() else one_run(run) / PANEL
    panel = read_panel(path)
    positive = None if keys.positive is None else class_code(panel, keys.positive)
    cohort = load_cohort(source, genes=panel.needs, **options)
    if panel.label in cohort.annotations and "label" not in options and cohort.label != panel.label:
        cohort = load_cohort(source, genes=panel.needs, label=panel.label, **options)
    references = read_references(panel, cohort, keys.reference, keys.reference_class) if keys.reference else None
    outcome = Outcome.of(panel, cohort, classify(panel, cohort, references), positive)
    table = path.with_name(f"predictions-{Path(cohort.name).name}.csv")
    if keys.out:
        out = Path(keys.out).expanduser()
        table = out / table.name if out.is_dir() else out
    summary = table.with_name(f"{table.stem}.summary.json")
    inputs = [
        Path(name).expanduser().resolve() for name in (source, path, options.get("samples"), keys.reference) if name
    ]
    if table.resolve() in inputs or (table.exists() and table.suffix == ".json"):
        raise MetafsError(f"out={keys.out} would overwrite an input or a run's record.")
    try:
        table.parent.mkdir(parents=True, exist_ok=True)
        write_whole(table, outcome.csv())
        write_whole(summary, json.dumps(outcome.summary(), indent=1))
    except OSError as error:
        raise MetafsError(f"Cannot write {table}: {error.strerror}. Choose another place with out=.") from None
    for line in [*outcome.lines(), f"Predictions: {table}"]:
        (warn if line.startswith("Warning") else say)(line)
