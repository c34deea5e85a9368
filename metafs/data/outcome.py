"""Chooses what is to be predicted, which is classes, a continuous value or survival, and reads the last two."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metafs.api import Floats, survival_outcome
from metafs.data import followup, labels, vocabulary
from metafs.data.cells import is_absent_number, to_number
from metafs.data.dataset import Dataset
from metafs.data.messages import listing
from metafs.data.names import find
from metafs.data.options import Options
from metafs.data.study import Study
from metafs.errors import MetafsError

_NAMES_CLASSES = re.compile(
    r"class|label|type|group|cluster|categor|code|diagnos|status|stage|grade|^(y|target)$", re.I
)
_NAMES_AMOUNT = re.compile(r"score|dose|level|count|number|size|amount|index|percent|\bage\b|ic50|auc", re.I)
_FEW_CODES = 4


@dataclass(frozen=True)
class Endpoint:
    """A continuous value or follow-up, as read from a study's fields."""

    target: str
    columns: list[str]  # the value; or the time, in one column or two, and then the event
    outcome: np.ndarray  # an entry for each sample; a value or time that is not known is NaN

    @property
    def name(self) -> str:
        return " / ".join(self.columns[:-1] or self.columns)


def coarse_classes(outcome: np.ndarray) -> list[str]:
    """The outcome as two classes, for what looks for repeats and batches; "" where it is not known."""
    values = outcome["time"] if outcome.dtype.names else outcome
    if outcome.dtype.names:
        names = np.where(outcome["event"], "event", "censored")
    else:
        names = np.where(values > np.median(values[~np.isnan(values)]), "high", "low")
    return np.where(np.isnan(values), "", names).tolist()


def choose_endpoint(study: Study, options: Options, infer: bool) -> Endpoint | None:
    """None for classes. Without `infer`, only keys that ask for it select another target."""
    names_followup = bool(options.time or options.event or options.event_value)
    if names_followup and options.target not in ("auto", "survival"):
        raise MetafsError(f"time=, event= and event_value= select survival, which target={options.target} does not.")
    if names_followup or options.target == "survival":
        return _survival(study, options)
    if options.target == "continuous":
        return _continuous(study, _value_column(study, options))
    if options.target == "classes" or options.classes or not infer:
        return None
    if options.label is not None:
        return _named_label(study, find(options.label, study.fields, "label column"))
    return _survival(study, options) if _only_followup(study, options) else None


def _continuous(study: Study, name: str) -> Endpoint:
    return Endpoint("continuous", [name], _values(name, study.fields[name]))


def _survival(study: Study, options: Options) -> Endpoint:
    table = pd.DataFrame(study.fields, index=range(len(study.X)))
    found = followup.read_followup(table, options.time or [], options.event, options.event_value or [])
    if (
        options.label is not None
        and not options.classes
        and find(options.label, study.fields, "label") not in found.columns
    ):
        raise MetafsError(
            f"label={options.label} and the follow-up are two outcomes. Leave one out, or add classes= to keep only "
            "some classes of that column."
        )
    if found.negative.any():
        samples = np.array(study.samples)[found.negative]
        raise MetafsError(f"negative times in {found.time_name}, for {listing(samples)}. Correct or empty those cells.")
    study.notes.append(f"The outcome is survival. {found.reading}")
    return Endpoint("survival", found.columns, survival_outcome(found.time, found.event))


def _only_followup(study: Study, options: Options) -> bool:
    """Whether the file has follow-up, and no other column that could be the outcome. If it has both, ask."""
    times, events = followup.evident_columns(study.fields)
    if not (times and events):
        return False
    taken = {find(name, study.fields, "covariate") for name in options.covariates or ()}
    splits = {labels.partition(labels.class_names(study.fields[name])) for name in events}
    others = [
        name
        for name, cells in study.fields.items()
        if name not in {*times, *events, *taken, options.group}
        and labels.is_plausible(name, cells)
        and labels.partition(labels.class_names(cells)) not in splits
    ]
    if not others:
        return True
    if any(vocabulary.is_label(name) or vocabulary.mentions_label(name) for name in others):
        return False
    raise MetafsError(
        f"several columns could be the outcome: the follow-up ({listing([*times, *events])}), or {listing(others)}. "
        "Choose survival with time= and event=, or classes with label=."
    )


def _named_label(study: Study, name: str) -> Endpoint | None:
    times, events = followup.evident_columns(study.fields)
    if name in times and events:
        raise MetafsError(
            f"the label '{name}' is a time of follow-up, which for a censored patient is no outcome. Give time={name} "
            "and event= for survival, or target=continuous to predict it as it stands."
        )
    if name in events and times:
        study.notes.append(
            f"As classes, '{name}' counts censored patients as free of the event. For survival, give event={name} "
            "in place of label=."
        )
        return None
    y = labels.class_names(study.fields[name])
    numbers = labels.distinct_numbers(y)
    if numbers is None or len(numbers) <= 2:
        return None
    whole = not any(number % 1 for number in numbers)
    if labels.is_continuous(name, y):
        study.notes.append(f"The outcome is continuous: '{name}' has {len(numbers):,} different values.")
        return _continuous(study, name)
    few_codes = len(numbers) <= _FEW_CODES and not _NAMES_AMOUNT.search(name)
    if whole and (few_codes or _NAMES_CLASSES.search(name) or name in study.label_fields):
        return None
    raise MetafsError(
        f"the label '{name}' holds {len(numbers)} different numbers, from {min(numbers):g} to {max(numbers):g}, which "
        "could be classes or amounts. Say which with target=classes or target=continuous."
    )


def _value_column(study: Study, options: Options) -> str:
    if options.classes:
        raise MetafsError("classes= does not apply to a continuous label.")
    if options.label is not None:
        return find(options.label, study.fields, "label column")
    numeric = [
        name
        for name, cells in study.fields.items()
        if not vocabulary.is_nuisance(name) and len(labels.distinct_numbers(labels.class_names(cells)) or ()) > 2
    ]
    if len(numeric) != 1:
        raise MetafsError(f"name the column to predict with label= ({listing(numeric or study.fields)}).")
    study.notes.append(f"The label is '{numeric[0]}'.")
    return numeric[0]


def _values(name: str, cells: list[str]) -> Floats:
    known = [cell for cell in cells if not is_absent_number(cell)]
    for decimal in (None, "comma", "point"):
        numbers = {cell: to_number(cell, decimal) for cell in known}
        if None not in numbers.values():
            break
    wrong = [cell for cell in known if numbers[cell] is None and to_number(cell, "comma") is None]
    wrong += [cell for cell, number in numbers.items() if number is None or not np.isfinite(number)]
    if wrong or not known:
        found = f"'{wrong[0]}', which is not a finite number" if wrong else "no numbers"
        raise MetafsError(f"the continuous label '{name}' holds {found}.")
    return np.array([numbers.get(cell, np.nan) for cell in cells], dtype=float)


def copies_of(outcome: np.ndarray, X: Floats) -> list[int]:
    """The columns that put the samples in exactly the order of the value or the time, or in its reverse."""
    values = outcome["time"] if outcome.dtype.names else outcome
    distinct, rows = np.unique(values, return_index=True)
    rows = rows[~np.isnan(distinct)]
    if len(rows) < 12:  # among fewer, one of many genes may do so by chance
        return []
    spaced = rows[np.linspace(0, len(rows) - 1, min(len(rows), 30)).astype(int)]
    return np.flatnonzero(np.abs(np.sign(np.diff(X[spaced], axis=0)).sum(axis=0)) == len(spaced) - 1).tolist()


def joined_outcome(cohorts: Mapping[str, Dataset]) -> tuple[np.ndarray, list[str]]:
    """The cohorts' outcomes end to end, and notes. Times take the first's unit wherever both columns name theirs."""
    first = next(iter(cohorts.values()))
    outcomes, notes = [], []
    for title, data in cohorts.items():
        assert data.outcome is not None
        outcome = data.outcome.copy()
        if data.target == "survival" and data.outcome_name != first.outcome_name:
            own, wanted = followup.days_in_unit(data.outcome_name), followup.days_in_unit(first.outcome_name)
            outcome["time"] *= own / wanted if own and wanted else 1
            how = "converted to" if own and wanted else "taken to be in"
            notes.append(f"{title}: {data.outcome_name} is {how} the unit of {first.outcome_name}.")
        outcomes.append(outcome)
    return np.concatenate(outcomes), notes
