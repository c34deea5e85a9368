"""From a cohort to one answer for each sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metafs.api import Bools, Floats
from metafs.data import Dataset
from metafs.data.messages import listing
from metafs.data.scale import SCALES, to_log2
from metafs.errors import MetafsError
from metafs.results.panel import Panel
from metafs.results.panel_file import drift
from metafs.results.predict.align import aligned, own_levels
from metafs.results.predict.checks import Check, check_cutoff, check_scale
from metafs.results.predict.matching import Matched, match
from metafs.results.predict.profile import witness_levels, z_scores
from metafs.results.predict.reading import check_direction, holds_fractions_or_codes, likeliest_scale
from metafs.search.model import Refitted
from metafs.task.covariates import Coding
from metafs.task.predictions import Answers

WITHHELD = -1
_SAMPLES_FOR_RANKING = 3

Footing = Literal["same", "new platform", "different", "aligned"]


@dataclass(frozen=True)
class Prediction:
    footing: Footing  # how the cohort's values relate to the training values
    answers: Answers  # a call is WITHHELD, and a score NaN, where there is none
    sample_notes: list[str]
    reference: Bools
    training: Bools
    notes: list[str]
    warnings: list[str]


def predict_cohort(panel: Panel, cohort: Dataset, named_scale: bool, references: Mapping[int, int]) -> Prediction:
    """`references` maps rows of the cohort to their class codes. No other label of the cohort is read.

    `named_scale` says that the cohort's scale was given, not detected.
    """
    matched, scale = _read(panel, cohort, named_scale)
    model, count = panel.model, len(cohort.samples)
    levels = model.levels(matched.needed, scale if model.portable else None)
    training = panel.fingerprints.recognise(cohort.samples.tolist(), levels, panel.training)
    covariates = Coding(panel.covariates).apply(cohort.annotations) if panel.covariates else None
    nobody = np.zeros(count, dtype=bool)
    check = Check(None, None, nobody, nobody)
    footing: Footing
    if references:
        rows, known = np.array(list(references.items())).T
        footing, levels = "aligned", aligned(panel, own_levels(panel, matched, scale), rows, known)
    elif (check := _check(panel, matched, levels, scale)).cause:
        if count < _SAMPLES_FOR_RANKING:
            raise MetafsError(f"{_finding(panel, cohort, check)} Too few samples to rank.{_how_to_align(panel)}")
        footing, levels = "different", panel.training.from_z_scores(z_scores(own_levels(panel, matched, scale)))
        check = replace(check, foreign=nobody, unusual=nobody)
    else:
        footing = "new platform" if check.new_platform else "same"

    gaps = np.isnan(levels).sum(axis=1)
    sparse, foreign = gaps > len(panel.genes) / 2, check.foreign & ~training
    if model.portable:  # a sample in which nothing was detected has no level
        sparse |= ~np.isfinite(to_log2(matched.needed, scale)).any(axis=1)
    doubts = {
        "no answer: far outside the training samples, as if on a different scale": foreign,
        "no answer: most of the panel's genes have no value": sparse,
        "unusual values: check the scale and quality": check.unusual & ~(training | foreign | sparse),
        "missing values were replaced by the training mean": (gaps > 0) & ~sparse,
    }
    if covariates is not None:
        doubts["missing covariates were replaced by the training mean"] = np.isnan(covariates).any(axis=1)
    reference = np.isin(np.arange(count), list(references))
    remarks = {"reference sample": reference, "training sample": training} | doubts
    if scale == "ct":
        remarks["a gene was not detected, and took the floor"] = _undetected(matched, scale).any(axis=1) & ~sparse
    remarks["ranked only: different scale"] = np.full(count, footing == "different")
    warnings = _cohort_warnings(panel, cohort, check, references, all_known=bool(training.all()))
    warnings += [f"{listing(cohort.samples[hit].tolist(), 5)}: {note}." for note, hit in doubts.items() if hit.any()]
    notes = matched.notes.copy()
    if model.portable and not named_scale:
        notes.append(f"Read the values as {SCALES[scale].description}; scale= overrules this.")
    return Prediction(
        footing,
        _withheld(model.answer(levels, covariates), foreign | sparse, only_ranks=footing == "different"),
        ["; ".join(note for note, hit in remarks.items() if hit[row]) for row in range(count)],
        reference,
        training,
        notes,
        warnings,
    )


def _read(panel: Panel, cohort: Dataset, named_scale: bool) -> tuple[Matched, str]:
    """The panel's genes in the cohort, and the scale that they are on."""
    matched = match(panel, cohort, cohort.scale)
    if named_scale or cohort.scale == "ct" or not SCALES[panel.scale].portable:
        return matched, cohort.scale
    scale = likeliest_scale(panel, matched)
    check_direction(panel, matched, scale)
    return (match(panel, cohort, scale) if scale == "ct" else matched), scale


def _check(panel: Panel, matched: Matched, levels: Floats, scale: str) -> Check:
    model = panel.model
    if model.portable and SCALES[scale].portable:
        return check_cutoff(panel, matched, levels, _undetected(matched, scale))
    check = check_scale(panel, matched, levels, _witnesses(panel, matched))
    # Format 1 calls every scale "logged" that needs no logarithm.
    is_other_kind = holds_fractions_or_codes(matched) and panel.scale not in (scale, "logged")
    if model.portable or is_other_kind or (scale == "ct") != (panel.scale == "ct"):
        trained_on = SCALES[panel.scale].description
        return replace(check, cause=f"it holds {SCALES[scale].description}, and the panel was trained on {trained_on}")
    return check


def _undetected(matched: Matched, scale: str) -> Bools:
    return np.isneginf(to_log2(matched.own, scale))


def _witnesses(panel: Panel, matched: Matched) -> Floats | None:
    model = panel.model
    if panel.witnesses is None or matched.witnesses is None:
        return None
    if isinstance(model, Refitted) and model.preprocess.needs_all_genes:
        place_of = {gene: place for place, gene in enumerate(panel.needs)}
        places = np.array([place_of[gene] for gene in panel.witnesses.genes], dtype=np.int64)
        return model.preprocess.levels(matched.needed, places)
    return witness_levels(model, matched.witnesses, panel.scale)


def _finding(panel: Panel, cohort: Dataset, check: Check) -> str:
    if check.new_platform:
        return f"The panel's cut-off will not hold in {cohort.name}: {check.cause}."
    return f"{cohort.name} is on a different scale from {panel.dataset}: {check.cause}."


def _how_to_align(panel: Panel) -> str:
    return " For classes, name samples of known class from it with reference=ID,ID,..." if panel.classes else ""


def _cohort_warnings(
    panel: Panel, cohort: Dataset, check: Check, references: Mapping[int, int], all_known: bool
) -> list[str]:
    warnings = [changed] if (changed := drift(panel)) else []
    if len(set(references.values())) == 1:
        warnings.append(
            "All references are of one class, so a fold change is taken to be the same on both scales. "
            "References of two classes would measure that."
        )
    if check.cause:
        finding = _finding(panel, cohort, check)
        warnings.append(f"{finding} Only scores are given, which rank these samples.{_how_to_align(panel)}")
    elif check.doubt and not all_known:
        advice = " Samples of known class, named with reference=, would align it." if panel.classes else ""
        warnings.append(f"The panel's cut-off may not hold in {cohort.name}: {check.doubt}.{advice}")
    return warnings


def _withheld(answers: Answers, unanswered: Bools, only_ranks: bool) -> Answers:
    calls = None if answers.calls is None else np.where(unanswered | only_ranks, WITHHELD, answers.calls)
    scores = np.where(unanswered[:, None], np.nan, answers.scores)
    return Answers(scores, calls, answers.probabilities and not only_ranks)
