"""`metafs explain`: what a panel's genes do, as sections of an HTML report."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from metafs.cli.arguments import help_text, read_keys, split_arguments, wants_help
from metafs.cli.terminal import heading, say, short
from metafs.errors import MetafsError
from metafs.explain.keys import FOLLOWUP_KEYS, Keys, Request

if TYPE_CHECKING:
    from metafs.report.blocks import Section

USAGE = """\
Usage: python -m metafs explain RUN_DIR [key=value ...]
       python -m metafs explain GENES dataset=FILE [key=value ...]

Adds expression by class, survival, co-expression and enrichment to the run's report, each table also as CSV.
GENES is a file of names or a list such as CA9,VEGFA,ALB; it gets a page of its own.
"""


def main(argv: Sequence[str]) -> int:
    if wants_help(argv):
        print(help_text(USAGE, Keys))
        return 0
    targets, texts = split_arguments(argv)
    if len(targets) == 2 and "dataset" not in texts:
        texts["dataset"] = targets.pop()
    keys, (dataset, confirm, survival) = read_keys(texts, Keys, "", "confirm.", "survival.")
    if len(targets) != 1:
        raise MetafsError("explain takes a run's folder or one gene list: python -m metafs explain RUN_DIR")
    dataset = {key: value for key, value in dataset.items() if key not in FOLLOWUP_KEYS}
    _explain(
        targets[0], Request(keys, dataset, confirm, survival), " ".join(f"{key}={text}" for key, text in texts.items())
    )
    return 0


def _explain(target: str, request: Request, typed_keys: str) -> None:
    # Imported here, so that --help is quick.
    from metafs.data.messages import listing
    from metafs.explain import saving
    from metafs.explain.explanation import explain
    from metafs.explain.subject import find_subject
    from metafs.report.build import write_report

    subject, earlier = find_subject(target, request), None
    if subject.folder and not request.keys.out:
        sections = explain(subject, request)
        saving.add_to_run(subject.folder, sections, typed_keys)
        page = write_report(subject.folder)
    else:
        page = Path(request.keys.out or f"outputs/explain/{datetime.now():%Y-%m-%d_%H-%M-%S_%f}").expanduser()
        page = page if page.suffix == ".html" else page / "explain.html"
        saving.check_page(page)
        sections = explain(subject, request)
        earlier = saving.write_own_page(page, listing((gene.title for gene in subject.genes), 12), sections)
    for section in sections:
        heading(section.title)
        for line in _summary(section):
            say(f"  {line}")
    say()
    say(f"Report: {short(page)}")
    say(f"Tables: {short(saving.exports_of(page))}")
    if earlier:
        say(f"The earlier explanation is kept in {short(earlier)}.")


def _summary(section: "Section") -> Iterator[str]:
    from metafs.explain.remarks import says_skipped

    for block in section.blocks:
        if block.kind == "section":
            yield from _summary(block)
        elif block.kind == "text" and (block.tone != "plain" or says_skipped(block)):
            yield block.text
