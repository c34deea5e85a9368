import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from metafs.task.batches import without_offsets
from metafs.task.classes import Classes
from metafs.task.predictions import Answers, Predictions


def measured(y, scores, batches, probabilities=False, prevalence=None):
    rows, target = np.arange(len(y)), Classes.of(y)
    target = Classes(target.y, target.names, target.positive, prevalence)
    predictions = Predictions(Answers(scores, scores.argmax(axis=1), probabilities), rows, rows, 0 * rows, batches)
    return target.measured(predictions) | target.details(predictions)


def test_two_classes_give_the_weighted_mean_over_batches():
    rng = np.random.default_rng(0)
    batches = rng.integers(4, size=200)
    y = (rng.random(200) < np.array([0.2, 0.5, 0.9, 1.0])[batches]).astype(int)
    score = y + batches + rng.normal(size=200) - 2
    figures = measured(y, np.column_stack([-score, score]), batches)
    mixed = [batches == batch for batch in range(3)]
    weights = [y[rows].sum() * (1 - y[rows]).sum() / rows.sum() for rows in mixed]
    balanced = np.average([balanced_accuracy_score(y[rows], score[rows] > 0) for rows in mixed], weights=weights)
    assert figures["balanced_accuracy"].value == pytest.approx(balanced)
    assert (figures["sensitivity"].value + figures["specificity"].value) / 2 == pytest.approx(balanced)
    area = np.average([roc_auc_score(y[rows], score[rows]) for rows in mixed], weights=weights)
    assert figures["auc"].value == pytest.approx(area)


def test_knowing_the_batch_is_chance_even_where_each_batch_lacks_a_class():
    batches = np.repeat([0, 1, 2], 30)
    y = (batches + (np.arange(90) % 3 == 0)) % 3
    figures = measured(y, np.eye(3)[batches], batches)
    assert figures["balanced_accuracy"].value == pytest.approx(1 / 3)
    assert figures["auc"].value == pytest.approx(0.5)
    assert measured(y, np.eye(3)[y], batches)["balanced_accuracy"].value == pytest.approx(1)


def test_one_batch_changes_no_figure():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 100, p=[0.6, 0.3, 0.1])
    scores = np.eye(3)[y] + rng.normal(size=(100, 3))
    within, plain = measured(y, scores, np.zeros(100, dtype=int)), measured(y, scores, None)
    for name in ("accuracy", "balanced_accuracy", "auc"):
        assert (within[name].value, within[name].low) == pytest.approx((plain[name].value, plain[name].low))


def test_offsets_go_and_the_difference_within_batches_stays():
    rng = np.random.default_rng(0)
    batches = np.repeat([0, 1], 200)
    y = (rng.random(400) < np.where(batches, 0.9, 0.1)).astype(int)
    values = rng.normal(scale=0.3, size=(400, 3)) + np.column_stack([4 * batches, y - 4 * batches, 0 * y])
    values[:, 2] = 7
    adjusted, between = without_offsets(values, np.eye(2)[y], batches)
    assert adjusted[y == 1].mean(axis=0) - adjusted[y == 0].mean(axis=0) == pytest.approx([0, 1, 0], abs=0.12)
    assert between == pytest.approx([8, 8, 0], rel=0.1)


def test_shuffling_keeps_every_outcome_in_its_batch():
    batches, y = np.repeat([0, 1], 20), np.array([0] * 16 + [1] * 20 + [0] * 4)
    for groups in (None, np.arange(40) // 2):
        shuffled = Classes.of(y).shuffled(groups, np.random.default_rng(0), batches).y
        assert np.bincount(batches, shuffled).tolist() == [4, 16]
        assert (shuffled != y).any()


def test_predictive_values_follow_the_prevalence():
    y, calls = np.repeat([0, 0, 1, 1], [80, 20, 10, 90]), np.repeat([0, 1, 0, 1], [80, 20, 10, 90])
    figures = measured(y, np.eye(2)[calls], None, prevalence=0.1)
    assert figures["ppv"].value == pytest.approx(0.09 / (0.09 + 0.18))
    assert figures["npv"].value == pytest.approx(0.72 / (0.72 + 0.01))
    assert figures["ppv"].low < figures["ppv"].value < figures["ppv"].high
    unrelated = measured(y, np.eye(2)[np.arange(200) % 2], None, prevalence=0.1)
    assert (unrelated["ppv"].value, unrelated["npv"].value) == pytest.approx((0.1, 0.9))


def test_calibration_tells_honest_probabilities_from_sure_noise():
    rng = np.random.default_rng(0)
    chance = rng.beta(0.3, 0.3, 4000)
    scores = np.column_stack([1 - chance, chance])
    honest = measured((rng.random(4000) < chance).astype(int), scores, None, probabilities=True)["calibration"]
    noise = measured(rng.integers(2, size=4000), scores, None, probabilities=True)["calibration"]
    assert honest["error"] < 0.03 < 0.3 < noise["error"]
    assert honest["brier"] < 0.25 < noise["brier"]
    assert noise["right_when_sure"] == pytest.approx(0.5, abs=0.03)
