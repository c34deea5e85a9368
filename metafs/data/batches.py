"""Finds the column that says in which batch, plate or hospital each sample was handled."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd
from scipy.special import chdtrc

from metafs.data.keys import as_names
from metafs.data.labels import class_names
from metafs.data.names import find, folded
from metafs.data.study import Study
from metafs.data.vocabulary import tokens, word_set
from metafs.errors import MetafsError

MISSING_BATCH = "(missing)"

_MOST_VALUES_PER_SAMPLE = 0.75  # a column with more names the samples themselves
_SMALLEST_MEAN_COMBINATION = 5  # samples; finer combinations of columns leave too few pairs to compare

# A column is judged by the noun that its name ends in: "sequencing_plate" is a batch, and "plate_position" is not.
_FILLER = word_set("id ids no nr num number code name index barcode label ch characteristics")
_BATCHES = word_set(
    """plate plex flowcell lane chip beadchip slide sentrix cartridge run scanner sequencer instrument operator
    technician lab laboratory hospital clinic institution institute tss"""
)
_PLACES = word_set("site center centre")  # of a study, or in the body
_OF_A_STUDY = word_set(
    """study clinical clinic trial source tissue collection recruitment recruiting enrollment enrolment enrolling
    hospital medical cancer sequencing processing lab research treatment participating contributing"""
)
_PROCESSING = word_set(
    """scan scanning run hyb hybridization hybridisation processing processed extraction sequencing seq library prep
    array assay"""
)
_SOURCES = word_set("study cohort dataset series platform")  # of merged files, or words for the classes
_ANATOMY = re.compile(
    r"""\b(?:left|right|upper|lower|proximal|distal|(?:as|de)scending|transverse|primary|metasta\w+|tumou?r|margin
    |peripher\w+|core|head|neck|body|tail|trunk|limb|arm|leg|extremit\w+|face|scalp|back|chest|abdom\w+|pelvi\w+
    |axilla\w*|colon|colorect\w+|rect(?:um|al|osigmoid)|sigmoid|ca?ecum|ileum|jejunum|duoden\w+|bowel|intestin\w+|gut
    |appendix|anus|stomach|gastric|antrum|cardia|fundus|corpus|o?esophag\w+|liver|hepatic|pancrea\w+|spleen|lungs?
    |pleura\w*|bronch\w+|lobe|breast|ovar\w+|uter\w+|cervi\w+|endometri\w+|vagina\w*|omentum|periton\w+|ascites
    |prostate|testis|bladder|kidney|renal|adrenal|thyroid|brain|cns|cortex|cerebell\w+|frontal|temporal|parietal
    |occipital|\w+tentorial|spin(?:e|al)|bone|femur|tibia|marrow|blood|lymph|nodes?|ln|(?:extra)?nodal|skin
    |\w*cutaneous|acral|mucosal?|muscle|adipose|tissue|visceral?|heart|oral|mouth|tongue|tonsil|nasal|\w*pharyn\w+
    |laryn\w+|c\d\d\.\d)\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Batches:
    columns: list[str]
    names: list[str]  # one for each sample


def find_batches(study: Study, y: list[str], named: str | None, taken: Collection[str | None] = ()) -> Batches | None:
    """The batches, or None if there are none. `taken` are the columns with another role, such as the label."""
    if named is None:
        return _recognised(study, y, taken)
    if named.lower() == "none" and named not in study.fields:
        return None
    is_one_column = folded(named) in map(folded, study.fields)
    columns = [find(name, study.fields, "batch column") for name in ([named] if is_one_column else as_names(named))]
    names = _combined(study, columns)
    if len(set(names)) < 2:
        study.notes.append(f"All samples are in one batch, going by {_quoted(columns)}.")
        return None
    if not _divides_samples(names):
        raise MetafsError(f"nearly every sample has a value of its own in {_quoted(columns)}, so these are no batches.")
    study.notes.append(f"{_description(columns, names)}.")
    return Batches(columns, names)


def names_batch(column: str) -> bool:
    """Whether a column of this name may hold batches. Its values have a say too."""
    *qualifiers, noun = _name_words(column) or [""]
    if "batch" in (*qualifiers, noun) or noun.endswith("batch"):
        return True
    if noun in _PLACES:
        return _OF_A_STUDY.issuperset(qualifiers) and qualifiers not in (["tissue"], ["cancer"])
    if noun in ("date", "day"):
        return not _PROCESSING.isdisjoint(qualifiers)
    if noun in _SOURCES:
        return not qualifiers
    describes_a_stay = not {"in", "to", "at", "days"}.isdisjoint(qualifiers)  # died_in_hospital
    return (noun in _BATCHES and not describes_a_stay) or (qualifiers[-1:], noun) == (["flow"], "cell")


def _name_words(column: str) -> list[str]:
    """With the noun last: "site of biopsy" becomes biopsy, site."""
    words = [re.sub(r"(?:id|no|\d+)$", "", word) for word in tokens(column) if word not in _FILLER]
    words = [word for word in words if word and word not in _FILLER]
    if "of" in words:
        place = words.index("of")
        return words[place + 1 :] + words[:place]
    return words


def _recognised(study: Study, y: list[str], taken: Collection[str | None]) -> Batches | None:
    found = [column for column in study.fields if column not in taken and _holds_batches(study, column, y)]
    if not found:
        return None
    # The column that goes most with the classes could fake the most accuracy, so it is sure of a place.
    found.sort(key=lambda column: _chance_of_association(_combined(study, [column]), y))
    columns, too_fine = found[:1], []
    names = _combined(study, columns)
    for column in found[1:]:
        finer = _combined(study, [*columns, column])
        if len(set(finer)) == len(set(names)):
            continue
        if len(finer) >= _SMALLEST_MEAN_COMBINATION * len(set(finer)):
            columns, names = [*columns, column], finer
        else:
            too_fine.append(column)
    note = f"{_description(columns, names)} (batch= for another column, or batch=none)."
    if too_fine:
        note += f" Dividing them by {_quoted(too_fine)} too would leave them too small."
    study.notes.append(note)
    return Batches(columns, names)


def _holds_batches(study: Study, column: str, y: list[str]) -> bool:
    if not names_batch(column):
        return False
    names = _combined(study, [column])
    noun = _name_words(column)[-1]
    if noun in _PLACES and _is_anatomical(set(names) - {MISSING_BATCH}):
        return False
    if noun in _SOURCES and _restates_classes(names, y):
        return False
    return _divides_samples(names)


def _divides_samples(names: list[str]) -> bool:
    known = [name for name in names if name != MISSING_BATCH]
    return len(set(names)) > 1 and len(set(known)) <= _MOST_VALUES_PER_SAMPLE * len(known)


def _is_anatomical(values: set[str]) -> bool:
    """A third of the values is enough, as no list of organs is complete. A "Royal Chest Hospital" does not count."""
    texts = [value.lower().replace("_", " ") for value in values]
    organs = [text for text in texts if _ANATOMY.search(text) and not re.search("hospital|clinic|institut|univ", text)]
    return 3 * len(organs) >= len(values)


def _restates_classes(names: list[str], y: list[str]) -> bool:
    classes = defaultdict(set)
    for name, label in zip(names, y, strict=True):
        classes[name].add(label)
    return len(set(y) - {""}) > 1 and all(len(labels - {""}) <= 1 for labels in classes.values())


def _chance_of_association(names: list[str], y: list[str]) -> float:
    """The p-value of the chi-squared test of batch by class; 1 where there are no classes."""
    table = pd.crosstab(pd.Series(names), pd.Series(y)).to_numpy()
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(chdtrc(freedom, ((table - expected) ** 2 / expected).sum())) if freedom else 1.0


def _combined(study: Study, columns: list[str]) -> list[str]:
    tidy = [[name or MISSING_BATCH for name in class_names(study.fields[column])] for column in columns]
    return [" / ".join(parts) for parts in zip(*tidy, strict=True)]


def _description(columns: list[str], names: list[str]) -> str:
    text = f"The samples are in {len(set(names)):,} batches, going by {_quoted(columns)}"
    if missing := names.count(MISSING_BATCH):
        text += f"; one of them is the {missing:,} with no value"
    return text


def _quoted(columns: list[str]) -> str:
    return " and ".join(f"'{column}'" for column in columns)
