"""Recognises what is measured beside the genes and is none: spike-ins, tallies, decoys and contaminants."""

import re
from collections.abc import Sequence

import numpy as np

from metafs.api import Bools

_CONTROL = re.compile(
    r"""
    ERCC[-_.]\d{5}.* | SIRV\d+ | (?i:spike[-_. ]?in).*             # RNA spike-ins; ERCC1 is a gene
    | (?:POS|NEG)[-_.][A-H](?:\W.*)? | (?:Neg|NegControl)Probe.*   # NanoString
    | (?i:(?:inc|det|ext|amp)[a-z]*[-_. ](?:ctrl|control))(?:[-_. ]?\d)?  # Olink
    | X?__(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)  # HTSeq; R adds the X
    | no_feature | ambiguous | too_low_aQual | not_aligned | alignment_not_unique
    | N_(?:unmapped|multimapping|noFeature|ambiguous) | Unassigned_\w+  # STAR, featureCounts
    | (?:.*;)?(?:REV|CON)__.* | (?:rev|contam|Cont|DECOY|decoy)_(?:(?:sp|tr)\|.*|[A-Z]\d[A-Z\d]{3}\d.*)  # proteomics
    """,
    re.VERBOSE,
)
_FLAG_HEADING = re.compile(r"reverse|decoy|(?:potential.)?contaminant|only.identified.by.site", re.IGNORECASE)
_CONTROL_CLASSES = {"positive", "negative", "spikein", "ligation", "binding", "purification"}


def is_control(name: str) -> bool:
    return bool(_CONTROL.fullmatch(name))


def marked_as_controls(heading: str, cells: Sequence[str]) -> Bools:
    """The genes that a column about them calls controls: MaxQuant's flags, or NanoString's code class."""
    if is_flag_heading(heading):
        return np.array([cell.lower() in ("+", "true") for cell in cells])
    if holds_code_classes(cells):
        return np.array([cell.lower() in _CONTROL_CLASSES for cell in cells])
    return np.zeros(len(cells), dtype=bool)


def is_flag_heading(heading: str) -> bool:
    return bool(_FLAG_HEADING.fullmatch(heading))


def holds_code_classes(cells: Sequence[str]) -> bool:
    return "Endogenous" in cells or "Endogenous1" in cells
