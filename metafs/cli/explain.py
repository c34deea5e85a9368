"""`metafs explain`: what a panel's genes do, as sections of an HTML report."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from metafs.cli.arguments import help_text, split_arguments, wants_help
from metafs.cli.terminal import heading, say, short
from metafs.errors import MetafsError
from metafs.explain.keys import Keys, Request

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
    targets, values = split_arguments(argv)
    if len(targets) == 2 and "dataset" not in values:
        values["dataset"] = targets.pop()
    request = Request.from_values(values)
    if len(targets) != 1:
        raise MetafsError("explain takes a run's folder or one gene list: python -m metafs explain RUN_DIR")
    _explain(targets[0], request)
    return 0


def _explain(target: str, request: Request) -> None:
    # Imported here, so that --help is quick.
    from metafs.data.messages import listing
    from metafs.explain.explanation import explain
    from metafs.explain.subject import find_subject
    from metafs.report.page import write_page
    from metafs.report.stored import save_sections

    subject = find_subject(target, request)
    sections = explain(subject, request)
    if subject.run and not request.keys.out:
        from metafs.report.build import write_report

        try:
            save_sections(subject.run, "explain", sections)
        except OSError as error:
            raise MetafsError(f"Cannot write in {subject.run}: {error.strerror}. Give a place with out=.") from None
        page = write_report(subject.run)
    else:
        page = Path(request.keys.out or f"outputs/explain/{datetime.now():%Y-%m-%d_%H-%M-%S_%f}").expanduser()
        page = page if page.suffix == ".html" else page / "explain.html"
        write_page(page, "From genes to biology", listing((gene.title for gene in subject.genes), 12), sections)
    for section in sections:
        heading(section.title)
        for line in _summary(section):
            say(f"  {line}")
    say()
    say(f"Report: {short(page)}")
    say(f"Tables: {short(page.with_name(f'{page.stem}_files'))}")


def _summary(section: "Section") -> Iterator[str]:
    for block in section.blocks:
        if block.kind == "section":
            yield from _summary(block)
        elif block.kind == "text" and (block.tone != "plain" or block.text.startswith("Skipped")):
            yield block.text
