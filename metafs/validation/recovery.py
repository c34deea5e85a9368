"""How much of what was planted a panel holds."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from metafs.data.planted import Marker
from metafs.results.result import Recovery


def recovery(markers: Sequence[Marker], panel: Sequence[str], fold_panels: Sequence[Sequence[str]]) -> Recovery:
    """A second copy of a redundant marker, or half of a pair, is no find and no false discovery."""
    true_genes = {gene for marker in markers for gene in marker.genes}

    def recall(genes: Sequence[str]) -> float:
        return fmean(marker.is_in(genes) for marker in markers)

    def false_share(genes: Sequence[str]) -> float:
        return fmean(gene not in true_genes for gene in genes)

    planted = Counter(marker.kind for marker in markers)
    found = Counter(marker.kind for marker in markers if marker.is_in(panel))
    return Recovery(
        planted=planted,
        found={kind: found[kind] for kind in planted},
        recall=recall(panel),
        false_discoveries=len(set(panel) - true_genes),
        false_discovery_rate=false_share(panel),
        fold_recall=fmean(map(recall, fold_panels)) if fold_panels else None,
        fold_false_discovery_rate=fmean(map(false_share, fold_panels)) if fold_panels else None,
    )
