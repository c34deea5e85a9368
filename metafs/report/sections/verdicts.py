"""What the tests found, in words."""

from collections.abc import Sequence
from statistics import fmean

from metafs.report.blocks import Text
from metafs.report.wording import Unit, listed, p_value
from metafs.results.heldout import CONTROLS, HeldOut
from metafs.results.result import DataSummary
from metafs.results.statistics import ALPHA, Contrast
from metafs.results.summary import remarks
from metafs.wording import count

UNVALIDATED = Text(
    "Nothing was held out (validation=none). The search's score is what the search itself maximised: it is "
    "optimistic, and no estimate for new patients. Run with validation=nested for that.",
    "caution",
)
_MOST_NAMED = 6
_AGAINST = {"better": "did better than", "worse": "did worse than", "undecided": "cannot be told apart from"}
VERDICTS = {"better": "better", "worse": "worse", "undecided": "cannot be told apart"}


def outcome(contrast: Contrast) -> str:
    if not contrast.differs:
        return VERDICTS["undecided"]
    return "better" if contrast.gain > 0 else "worse"


def against_control(control: str, others: Sequence[str], contrasts: Sequence[Contrast]) -> str:
    """By name where they are few, and else by number."""
    parts = []
    for verdict, words in _AGAINST.items():
        names = [name for name, own in zip(others, contrasts, strict=True) if outcome(own) == VERDICTS[verdict]]
        if names:
            number = f"all {len(others):,}" if len(names) == len(others) else f"{len(names):,} of the {len(others):,}"
            who = listed(names) if len(names) <= _MOST_NAMED else f"{number} others"
            parts.append(f"{who} {words} {control}")
    return "; ".join(parts)


def of_run(heldout: HeldOut, data: DataSummary) -> list[Text]:
    """The terminal's sentences, with more said of the controls and the permutation test."""
    found = [Text(remark, "finding") for remark in remarks(heldout.model_copy(update={"permutation": None}), data)]
    for name, control in heldout.controls.items():
        if alone := control.measures.get(heldout.ranked_by):
            text = f"With no gene, {CONTROLS[name]} would score a held-out {alone.title} of {alone}."
            if name == "batch" and heldout.compared_within_batches is not None:
                text += " The panel's figure compares samples within batches, so it earns none of that."
            found.append(Text(text, "caution"))
    return [*found, permutation(heldout)]


def permutation(heldout: HeldOut) -> Text:
    test, unit = heldout.permutation, Unit(heldout.ranked_by)
    if not test:
        return Text("No permutation test was run. Add permutations=99 to see what shuffled outcomes would score.")
    figures = (
        f"{count(len(test.shuffled), 'rerun')} on shuffled outcomes averaged {unit.text(fmean(test.shuffled))}, "
        f"against {unit.text(heldout.headline.value)} on the true ones ({p_value(test.p)})."
    )
    if test.p <= ALPHA:
        return Text(f"The {unit.title} is above chance: {figures}", "finding")
    if 1 / (1 + len(test.shuffled)) > ALPHA:
        return Text(f"Too few permutations for the test ever to reject, which takes 19: {figures}", "caution")
    return Text(f"The {unit.title} cannot be told apart from chance: {figures}", "caution")
