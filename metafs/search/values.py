"""The training values that plugins are given: only the allowed genes, and without the batches' offsets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from metafs.api import Floats, Ints, Samples, regress_genes
from metafs.data.names import gene_names
from metafs.data.scale import SCALES
from metafs.search.curves import Curves
from metafs.search.prepared import Prepared
from metafs.search.steady import any_is_mostly_detected, steadiest
from metafs.task.covariates import Filling
from metafs.task.task import Task

USUAL_SPREAD = 2 / 3  # of a gene after moderated scaling
_MANY_CANDIDATES = 50
_VALUES_IN_A_BLOCK = 500_000
_VALUES_REMEMBERED, _GENES_REMEMBERED_AT_ONCE = 5_000_000, 2000


@dataclass(frozen=True)
class _Part:
    """Some of the training samples."""

    rows: Ints
    task: Task
    response: Floats  # centred

    def of(self, read: Callable[[Ints], Floats], genes: Ints) -> Floats:
        values = read(genes)
        return self.task.without_batches(values if len(self.rows) == len(values) else values[self.rows])[0]


class _Remembered:
    """Columns that are worked out once, as the inner folds ask for much the same genes."""

    def __init__(self, work_out: Callable[[Ints], Floats], samples: int) -> None:
        self._work_out, self._most = work_out, _VALUES_REMEMBERED // samples
        self._known = np.zeros(0, dtype=np.int64), np.zeros((samples, 0))  # one pair, as threads share it

    def __call__(self, genes: Ints) -> Floats:
        known, values = self._known
        new = genes[~np.isin(genes, known)]
        if len(genes) > _GENES_REMEMBERED_AT_ONCE or len(known) + len(new) > self._most:
            return self._work_out(genes)
        if len(new):
            known, values = np.concatenate([known, new]), np.hstack([values, self._work_out(new)])
            self._known = known, values
        order = np.argsort(known)
        return values.take(order[np.searchsorted(known, genes, sorter=order)], axis=1)


class TrainingValues:
    """Genes are numbered by their place in `allowed`.

    For a formula they are `balanced`, by weights that sum to zero, or else `curved`: all values are normal scores.
    """

    def __init__(self, task: Task, prepared: Prepared, for_formula: bool) -> None:
        self.task, self.prepared = task, prepared
        self.allowed = np.flatnonzero(np.bincount(task.banned, minlength=len(task.genes)) == 0)
        self.required = np.searchsorted(self.allowed, task.required)
        has_log_scale = SCALES[task.data.scale].portable
        self.balanced = for_formula and has_log_scale and any_is_mostly_detected(prepared, self.allowed)
        self.curved = for_formula and not self.balanced
        # The spread of a z-score says only how wild its outliers are.
        self._curved_spread = USUAL_SPREAD if task.data.scale == "zscores" else None
        self.filling = Filling.fit(task.covariates)
        self.covariates = self.filling.apply(task.covariates, len(task))
        # Both give (all training samples, genes). As measured, the batches' offsets are in, as a new sample has them.
        self.normal_scores = _Remembered(self._bent, len(task))
        self.as_measured = self.normal_scores if self.curved else _Remembered(self._preprocessed, len(task))

    def candidates(self, order: Ints, most: int | None, merge_probes: bool = True) -> Ints:
        """The required genes and then the first in `order`, with one probe for each gene."""
        data, most = self.task.data, most or len(self.allowed)
        order = np.concatenate([self.required, order])
        first_probes: dict[str, int] = {}
        for start in range(0, len(order), most):
            genes = order[start : start + most]
            columns = self.allowed[genes]
            symbols = None if data.symbols is None else data.symbols[columns].tolist()
            names = gene_names(data.genes[columns].tolist(), symbols)
            for name, gene in zip(names, genes.tolist(), strict=True):
                first_probes.setdefault(name if merge_probes else str(gene), gene)
            if len(first_probes) >= most:
                break
        return np.array(list(first_probes.values())[:most], dtype=np.int64)

    def best(self, scores: Floats, most: int | None, merge_probes: bool) -> Ints:
        """The `candidates` by falling score, without those of -inf. Only the top is sorted, if that yields enough."""
        cuts = [] if most is None or len(scores) < 4 * most else [np.partition(scores, -4 * most)[-4 * most]]
        for cut in [*cuts, -np.inf]:
            top = np.flatnonzero(scores > cut)
            genes = self.candidates(top[np.argsort(-scores[top], kind="stable")], most, merge_probes)
            if len(genes) == most or cut == -np.inf:
                break
        return genes

    def with_steady_genes(self, genes: Ints) -> Ints:
        """The last of many candidates make way for steady genes, as all the others may rise together."""
        if not self.balanced or len(genes) < _MANY_CANDIDATES + len(self.required) or len(genes) == len(self.allowed):
            return genes
        kept = len(genes) - len(self._steadiest)
        return self.candidates(np.concatenate([genes[:kept], self._steadiest, genes[kept:]]), len(genes))

    @cached_property
    def _steadiest(self) -> Ints:
        return steadiest(self.prepared, self.allowed)

    def curves(self, genes: Ints) -> Curves:
        """From preprocessed values to their normal scores."""
        return Curves.fit(self._before_curves(genes), self._curved_spread)

    def samples(self, row_sets: list[Ints]) -> list[Samples]:
        """`Samples` for each set of training rows. One pass over the matrix serves them all."""
        parts = []
        for rows in row_sets:
            task = self.task.take(rows)
            response = task.target.unexplained(self.covariates[rows])
            parts.append(_Part(rows, task, response - response.mean(axis=0)))
        # Z-scores of unlogged values have tails that would hide a marker from the ranking.
        has_heavy_tails = self.curved and self.task.data.scale == "zscores"
        in_blocks = has_heavy_tails or self.task.batches is not None
        products, squares = self._sums_by_block(parts) if in_blocks else self._sums_at_once(parts)
        found = []
        for part, own_products, own_squares in zip(parts, products, squares, strict=True):
            target = part.task.target
            effects, noise = regress_genes(part.response, own_products, own_squares)
            found.append(
                Samples(
                    y=target.for_search().y,
                    response=part.response,
                    weights=target.weights,
                    covariates=self.covariates[part.rows],
                    effects=effects,
                    noise=noise,
                    values=partial(part.of, self.as_measured),
                    normal_scores=partial(part.of, self.normal_scores),
                )
            )
        return found

    def _preprocessed(self, genes: Ints) -> Floats:
        return self.prepared.values(self.allowed[genes])

    def _before_curves(self, genes: Ints) -> Floats:
        return self._preprocessed(genes) if self.curved else self.task.without_batches(self.as_measured(genes))[0]

    def _bent(self, genes: Ints) -> Floats:
        values = self._before_curves(genes)
        return Curves.fit(values, self._curved_spread).apply(values)

    def _sums_at_once(self, parts: list[_Part]) -> tuple[Floats, Floats]:
        """Each part's `response.T @ values` and centred squares. The squares, which no outcome shapes, are shared."""
        samples, outputs = len(self.task), parts[0].response.shape[1]
        responses = np.zeros((len(parts), outputs, samples))
        for spread_out, part in zip(responses, parts, strict=True):
            spread_out[:, part.rows] = part.response.T
        products = self.prepared.products(responses.reshape(-1, samples))
        squares = self.prepared.squares
        if len(self.task.banned):
            products, squares = products[:, self.allowed], squares[self.allowed]
        shares = np.array([(len(part.rows) - 1) / (samples - 1) for part in parts])
        return products.reshape(len(parts), outputs, -1), np.outer(shares, squares)

    def _sums_by_block(self, parts: list[_Part]) -> tuple[Floats, Floats]:
        genes, width = len(self.allowed), max(_VALUES_IN_A_BLOCK // len(self.task), 1)
        products, squares = np.empty((len(parts), parts[0].response.shape[1], genes)), np.empty((len(parts), genes))
        read_anew = self._bent if self.curved else self._preprocessed
        read = self.as_measured if genes <= _GENES_REMEMBERED_AT_ONCE else read_anew
        for start in range(0, genes, width):
            block = np.arange(start, min(start + width, genes))
            measured = read(block)
            for number, part in enumerate(parts):
                values = part.task.without_batches(measured[part.rows])[0]
                products[number][:, block] = part.response.T @ values
                squares[number, block] = values.var(axis=0) * len(values)
        return products, squares
