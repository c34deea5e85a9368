"""Steps on columns that may have gaps."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from metafs.api import Bools, Floats, Ints


def centred_within(values: Floats, batches: Ints) -> Floats:
    return values - pd.DataFrame(values).groupby(batches).transform("mean").to_numpy()


def varies(values: Floats) -> Bools:
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)


def by_known_rows(values: Floats) -> Iterator[tuple[Bools, Ints]]:
    """Each set of columns that have values in the same rows, as those rows and those columns."""
    known, alike = ~np.isnan(values), defaultdict(list)
    for column, pattern in enumerate(np.packbits(known, axis=0).T):
        alike[pattern.tobytes()].append(column)
    for columns in alike.values():
        yield known[:, columns[0]], np.array(columns)
