import numpy as np
import pandas as pd
import pytest

import metafs

QUICK = {"budget": 150, "n_jobs": 1, "progress": False, "validation": {"repeats": 1}}


def study(ill_share, seed=0, marker=0.0, size=40):
    """A plate for each share. Every gene has an offset on each plate, and only MARK may differ by class."""
    rng = np.random.default_rng(seed)
    plate = np.repeat(np.arange(len(ill_share)), size)
    ill = np.concatenate([np.arange(size) < share * size for share in ill_share])
    values = 8 + rng.normal(size=(len(ill), 120)) + rng.normal(size=(len(ill_share), 120))[plate]
    values[:, 0] = 8 + rng.normal(size=len(ill)) + marker * ill
    frame = pd.DataFrame(values, columns=["MARK", *(f"G{number}" for number in range(1, 120))])
    return frame.assign(diagnosis=np.where(ill, "ill", "healthy"), plate=[f"P{number}" for number in plate])


@pytest.mark.parametrize("classifier", [{}, {"classifier": "knn"}])
def test_a_plate_earns_nothing_and_the_run_shows_what_it_would(classifier):
    results = [metafs.run(study([0.85, 0.15], seed), **classifier, **QUICK).heldout for seed in range(6)]
    assert 0.4 < np.mean([heldout.balanced_accuracy.value for heldout in results]) < 0.6
    assert 0.38 < np.mean([heldout.auc.value for heldout in results]) < 0.62
    assert results[0].controls["batch"].balanced_accuracy.value == pytest.approx(0.85)
    unaware = metafs.run(study([0.85, 0.15]), batch="none", **classifier, **QUICK).heldout
    assert unaware.balanced_accuracy.value > 0.7
    assert not unaware.controls


def test_the_batch_alone_scores_chance_where_it_tells_nothing():
    heldout = metafs.run(study([0.5, 0.5, 0.5]), **QUICK).heldout
    assert heldout.controls["batch"].balanced_accuracy.value == pytest.approx(0.5, abs=0.12)


def test_a_marker_beside_the_plates_is_found_and_needs_no_plate():
    result = metafs.run(study([0.85, 0.15, 1.0], marker=4, size=30), **QUICK)
    assert result.gene_frequency["MARK"] == 1
    assert result.heldout.balanced_accuracy.value > 0.8
    assert result.heldout.compared_within_batches == 60
    assert "60 of 90" in str(result)
    new = study([0.5], seed=1, marker=4)
    calls = result.panel.predict(new.drop(columns=["diagnosis", "plate"]))
    assert np.mean(calls["predicted"].to_numpy() == new["diagnosis"].to_numpy()) > 0.75


def test_the_permutation_test_is_not_passed_by_a_plate():
    keys = QUICK | {"budget": 20, "permutations": 19, "validation": {"folds": 3, "repeats": 1}}
    assert metafs.run(study([0.85, 0.15]), **keys).heldout.permutation.p > 0.05
    assert metafs.run(study([0.85, 0.15], marker=4), **keys).heldout.permutation.p == 0.05


def test_plates_of_one_class_each_are_held_out_whole():
    frames = [study([0, 1] * 6, seed, size=6) for seed in range(8)]
    results = [metafs.run(frame, **QUICK) for frame in frames]
    assert 0.35 < np.mean([result.heldout.balanced_accuracy.value for result in results]) < 0.6
    assert "whole batches are held out" in str(results[0])
    assert results[0].dataset.groups == 12
    assert results[0].heldout.controls["batch"].balanced_accuracy.value == 1


def test_too_few_plates_to_hold_out_are_refused_with_the_table():
    with pytest.raises(metafs.MetafsError, match=r"P0: 0 healthy, 40 ill; P1: 40 healthy, 0 ill.*batch=none"):
        metafs.run(study([1, 0]), batch="plate", **QUICK)


def test_the_plates_of_a_new_cohort_earn_its_figures_nothing():
    panel = metafs.run(study([0.5], marker=4).drop(columns="plate"), size=2, **QUICK).panel
    new = study([0.9, 0.1], seed=1, size=200)
    genes = new.columns[:120]
    new[genes] = 8 + np.random.default_rng(0).normal(size=(400, 120))
    new["MARK"] += 4 * (new.plate == "P0")
    within, pooled = (panel.predict(new, batch=batch).attrs["figures"] for batch in ("plate", "none"))
    assert pooled["balanced_accuracy"]["value"] > 0.8
    assert within["balanced_accuracy"]["value"] == pytest.approx(0.5, abs=0.08)
