"""What the tests found, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from metafs.report.blocks import Text
from metafs.report.wording import count, listed, p_value, percent, span
from metafs.results.statistics import ALPHA, Contrast

UNVALIDATED = Text(
    "Nothing was held out (validation=none). Search accuracy is the score that the search itself maximised: it is "
    "optimistic, and no estimate of accuracy on new patients. Run with validation=nested for that.",
    "caution",
)
TOP_K = {"better": "better", "worse": "worse", "undecided": "cannot be told apart"}


def outcome(contrast: Contrast) -> str:
    return TOP_K["undecided" if not contrast.differs else "better" if contrast.gain > 0 else "worse"]


def against_control(control: str, others: Sequence[str], contrasts: Sequence[Contrast]) -> str:
    outcomes = [outcome(contrast) for contrast in contrasts]
    parts = []
    for found, words in zip(
        TOP_K.values(), ("did better than", "did worse than", "cannot be told apart from"), strict=True
    ):
        if names := [name for name, own in zip(others, outcomes, strict=True) if own == found]:
            parts.append(f"{listed(names)} {words} {control}")
    return "; ".join(parts)


def top_k(heldout: Mapping[str, Any]) -> Text:
    top = heldout["top_k"]
    if not top:
        return Text("No comparison with the filter's top genes: that needs a search, and a prefilter that ranks.")
    verdict = {
        "better": "The search did better than",
        "worse": "The search did worse than",
        "undecided": "The search cannot be told apart from",
    }[top["search_is"]]
    return Text(
        f"{verdict} simply taking as many of the filter's top genes: {percent(heldout['balanced_accuracy'])} against "
        f"{percent(top['balanced_accuracy'])} held-out balanced accuracy on the same folds (difference "
        f"{100 * top['search_gain']:+.1f} points, 95% interval {span(top['search_gain_interval'], '+')}, "
        f"{p_value(top['p'])}).",
        "finding",
    )


def permutation(heldout: Mapping[str, Any]) -> Text:
    test = heldout["permutation"]
    if not test:
        return Text("No permutation test was run. Add permutations=99 to see what shuffled labels would score.")
    shuffled = test["balanced_accuracy"]
    figures = (
        f"{count(len(shuffled), 'rerun')} on shuffled labels averaged {percent(sum(shuffled) / len(shuffled))}, "
        f"against {percent(heldout['balanced_accuracy'])} on the true labels ({p_value(test['p'])})."
    )
    if test["p"] <= ALPHA:
        return Text(f"The accuracy is above chance: {figures}", "finding")
    if 1 / (1 + len(shuffled)) > ALPHA:
        return Text(f"Too few permutations for the test ever to reject, which takes 19: {figures}", "caution")
    return Text(f"The accuracy cannot be told apart from chance: {figures}", "caution")
