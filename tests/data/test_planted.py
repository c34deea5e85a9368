import numpy as np
import pytest
from scipy import stats

import metafs
from metafs.data.planted import PLANTED, Marker, simulate
from metafs.errors import MetafsError
from metafs.jobs.tracking.describing import entry_of
from metafs.validation.recovery import recovery

QUICK = {"n_jobs": 1, "progress": False, "validation": {"repeats": 1, "by_size": False}}


def test_a_name_and_a_seed_decide_the_cohort():
    checksums = [metafs.load(name).checksum for name in ("planted_pairs", "planted_pairs_0", "planted_pairs_7")]
    assert checksums[0] == checksums[1] != checksums[2]
    assert all(metafs.load(name).X.shape == (120, design.genes) for name, design in PLANTED.items())
    with pytest.raises(MetafsError, match="planted_pairs"):
        metafs.load("planted_pair")


def test_only_additive_and_redundant_genes_differ_between_the_classes():
    shifts = {}
    for seed in range(5):
        table, _ = simulate(f"planted_{seed}")
        is_case = table.pop("class") == "case"
        for gene, t in zip(table, stats.ttest_ind(table[is_case], table[~is_case]).statistic, strict=True):
            shifts.setdefault(gene.partition("_")[0], []).append(abs(t))
    assert min(np.mean(shifts["additive"]), np.mean(shifts["redundant"])) > 4
    assert np.mean(shifts["noise"]) == pytest.approx(0.8, abs=0.1)
    assert np.mean(shifts["pair"]) < 1.3


def test_copies_count_once_and_half_a_pair_not_at_all():
    markers = [Marker("additive", ("a",)), Marker("redundant", ("r1", "r2")), Marker("pair", ("p1", "p2"))]
    found = recovery(markers, ["r1", "r2", "p1", "x"], [["p1", "p2"], ["a", "r2", "x", "y"]])
    assert found.found == {"additive": 0, "redundant": 1, "pair": 0}
    assert (found.recall, found.false_discoveries, found.false_discovery_rate) == (1 / 3, 1, 0.25)
    assert (found.fold_recall, found.fold_false_discovery_rate) == (0.5, 0.25)


def test_a_search_finds_a_pair_that_the_filter_misses(tmp_path):
    keys = {"classifier": "knn", "fitness": "penalized", "max_genes": 2, "budget": 5050, **QUICK}
    assert metafs.run("planted_pairs", optimizer="none", **keys).recovery.recall == 0
    result = metafs.run("planted_pairs", optimizer="exhaustive", **keys)
    assert "Recall: 50% (pair 1 of 2)" in str(result)
    assert result.heldout.by_size == []
    result.save(tmp_path / "run")
    assert {("recall", 0.5, 0), ("false_discoveries", 0, 0)} <= set(entry_of(tmp_path / "run").metrics)
