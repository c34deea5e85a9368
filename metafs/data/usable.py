"""Sets aside the samples that cannot be used, and says which."""

import numpy as np

from metafs.data import labels
from metafs.data.keys import TextOrNames
from metafs.data.matrix import find_gaps
from metafs.data.messages import listing
from metafs.data.options import Options
from metafs.data.scale import Scale, read_scale
from metafs.data.study import Study
from metafs.errors import MetafsError
from metafs.wording import count


def select_samples(study: Study, y: list[str], listed: list[bool], classes: TextOrNames, drop: bool) -> list[str]:
    wanted = labels.wanted_classes(classes, y) or set(y)
    keep = np.ones(len(y), dtype=bool)
    names = np.array(study.samples)
    lacking = "follow-up" if study.outcome is not None and study.outcome.dtype.names else "label"
    for fails, reason in (
        (~np.array(listed) & (np.array(y) == ""), "that the sheet lacks"),
        (np.array(y) == "", f"with no {lacking}"),
        (~np.isin(y, list(wanted)), "of other classes"),
        (find_gaps(study.X).missing == len(study.genes), "with no values"),
    ):
        fails &= keep
        keep &= ~fails
        if fails.any() and any(y):
            action = "Set aside" if drop else "Left unlabelled"
            study.notes.append(f"{action} {count(fails.sum(), 'sample')} {reason}: {listing(names[fails], 20)}.")
    if not drop:
        return [name if kept else "" for name, kept in zip(y, keep, strict=True)]
    study.keep_samples(keep)
    return np.array(y)[keep].tolist()


def settle_scale(study: Study, y: list[str], options: Options, drop: bool) -> tuple[Scale, list[str]]:
    """The scale, and the labels without those of samples that are on another scale than the rest."""
    if not y:
        raise MetafsError(" ".join(["no sample has a label and values.", *study.notes[-1:]]))
    found = read_scale(study.X, study.samples or [], options.scale, study.in_cycles)
    study.notes += found.notes
    if drop and found.strays.any():
        study.notes.append(f"Set aside {count(int(found.strays.sum()), 'sample')} on another scale.")
        study.keep_samples(~found.strays)
        y = np.array(y)[~found.strays].tolist()
    return found.scale, y
