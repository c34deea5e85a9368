"""How alike repeated selections are."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Sequence


def nogueira(panels: Sequence[Collection[Hashable]], genes: int) -> float:
    """The index of Nogueira, Sechidis and Brown (JMLR 2018), for panels of any sizes chosen from `genes` genes.

    It is 1 for identical panels and 0 on average for random ones. It is undefined, so NaN, for fewer than two panels
    and where all are empty or all are full.
    """
    counts = Counter(gene for panel in panels for gene in set(panel)).values()
    tries, chosen = len(panels), sum(counts)
    if tries < 2 or chosen in (0, tries * genes):
        return math.nan
    variance = sum(count * (tries - count) for count in counts) / (tries * (tries - 1))
    size = chosen / tries
    return 1 - variance / (size * (1 - size / genes))
