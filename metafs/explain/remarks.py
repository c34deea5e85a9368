"""Sentences that several sections share."""

from metafs.data.messages import listing
from metafs.explain.cohort import Cohort
from metafs.report.blocks import Block, Section, Text

WITHIN_BATCHES = "Each gene and score is taken relative to the mean of its batch or cohort."
_SKIPPED = "Skipped"


def skipped(title: str, why: str, *more: Text) -> Section:
    """A section that only says what it lacks. `why` goes on from the word "Skipped"."""
    return Section(title, [Text(_SKIPPED + why), *more])


def says_skipped(block: Block) -> bool:
    return isinstance(block, Text) and block.text.startswith(_SKIPPED)


def cautions(remarks: list[str]) -> list[Text]:
    return [Text(remark, "caution") for remark in remarks]


def reading_remarks(cohort: Cohort) -> list[Text]:
    data, lines = cohort.data, []
    if cohort.absent:
        lines.append(Text(f"Not measured in {data.name}: {listing((g.title for g in cohort.absent), 50)}.", "caution"))
    pairs = zip(cohort.genes, data.genes[cohort.columns].tolist(), strict=True)
    if probes := [f"{gene.title} by {name}" for gene, name in pairs if name not in (gene.identifier, gene.symbol)]:
        lines.append(Text(f"Matched by name, taking the brightest of several probes: {listing(probes, 50)}."))
    if data.notes:
        lines.append(Text(f"Reading {data.name}: {' '.join(data.notes)}"))
    return lines
