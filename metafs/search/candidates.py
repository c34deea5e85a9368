"""The genes that go on from the prefilter to the search."""

from copy import copy

import numpy as np

from metafs.api import Floats, Ints, Samples
from metafs.errors import MetafsError
from metafs.search.contracts import call, checked_gene_scores
from metafs.search.recipe import Recipe
from metafs.search.values import TrainingValues
from metafs.wording import count


def prefiltered(
    recipe: Recipe, values: TrainingValues, samples: Samples, rng: np.random.Generator, merge_probes: bool
) -> tuple[Ints, Floats]:
    """The genes, with the required ones first, and their ranks."""
    prefilter, settings = copy(recipe.prefilter), recipe.settings
    fewest = max(settings.size or 0, len(values.required))
    if prefilter.keep is not None:
        prefilter.keep = max(prefilter.keep, fewest)
    answer = call(prefilter, prefilter.score_samples, samples, rng)
    if answer is None:
        answer = call(prefilter, prefilter.score, samples.values(np.arange(samples.genes)), samples.y, rng)
    scores = checked_gene_scores(prefilter, answer, samples.genes).copy()
    scores[values.required] = scores.max()
    genes = values.best(scores, prefilter.keep, merge_probes)
    if len(genes) < fewest:  # even genes that the prefilter left out must fill the panel
        genes = values.candidates(np.argsort(-scores, kind="stable"), fewest, merge_probes)
    if len(genes) < (settings.size or 0):
        raise MetafsError(f"size={fewest} is more than the {count(len(genes), 'gene')} to choose from.")
    rank, most = _mean_ranks(scores[genes]), settings.size or settings.max_genes or len(genes)
    all_become_the_panel = not recipe.optimizer.searches and most >= len(genes)
    return genes if all_become_the_panel else values.with_steady_genes(genes), rank


def _mean_ranks(scores: Floats) -> Floats:
    _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[level]
