"""`metafs predict`: apply a run's panel to new samples."""

from collections.abc import Sequence
from pathlib import Path

from metafs.cli.arguments import help_text, read_keys, split_arguments, wants_help
from metafs.cli.terminal import say, warn
from metafs.errors import MetafsError
from metafs.results.predict.keys import PredictKeys

USAGE = """\
Usage: python -m metafs predict RUN_DIR DATA [key=value ...]

Applies the run's panel (RUN_DIR may also be a panel.json) to the samples in DATA and writes a CSV.
Where DATA has the outcome, it also reports how well the panel did.
"""


def main(argv: Sequence[str]) -> int:
    if wants_help(argv):
        print(help_text(USAGE, PredictKeys))
        return 0
    paths, texts = split_arguments(argv)
    keys, (data_keys,) = read_keys(texts, PredictKeys, "")
    if len(paths) != 2:
        raise MetafsError("predict takes a run's folder and a data file: python -m metafs predict RUN_DIR DATA")

    # Imported here, so that --help is quick.
    from metafs.results.panel import PANEL, Panel, one_run
    from metafs.results.predict.apply import apply_panel
    from metafs.results.predict.saving import save_as, save_in

    run = Path(paths[0]).expanduser()
    panel_path = run if run.is_file() else one_run(run) / PANEL
    applied = apply_panel(Panel.load(panel_path), paths[1], keys, data_keys)
    if keys.out is None:
        written, kept = save_in(applied, panel_path.parent), None
    else:
        written, kept = save_as(applied, Path(keys.out).expanduser())
    for line in applied.lines():
        (warn if line.startswith("Warning") else say)(line)
    if kept:
        say(f"The earlier predictions of that name are kept as {kept}.")
    say(f"Predictions: {written}")
    return 0
