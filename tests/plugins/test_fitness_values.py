import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss, roc_auc_score

from metafs.api import Candidates
from metafs.registry import registry


def fitness_of(choice, truth, scores, probabilities=True, genes=(0,), total=20, teacher=None):
    masks, scores = np.isin(np.arange(total), genes)[None], np.array([scores], dtype=float)
    rank = np.arange(total, 0.0, -1)
    candidates = Candidates(
        masks, masks.sum(axis=1), rank, np.array(truth), scores.argmax(axis=2), scores, probabilities, teacher
    )
    return registry().build("fitness", choice).evaluate(candidates)[0]


@pytest.mark.parametrize(("balanced", "accuracy"), [(False, 0.75), (True, 0.5)])
def test_the_fitnesses_that_count_errors(balanced, accuracy):
    def value(name):
        return fitness_of({"name": name, "balanced": balanced}, [0, 0, 0, 1], [[1, 0]] * 4, genes=range(10))

    assert value("accuracy") == accuracy
    assert value("penalized") == pytest.approx(accuracy / 1.05)
    assert value("weighted") == pytest.approx(1 - (0.99 * (1 - accuracy) + 0.01 * 0.5))


def test_margin_is_the_mean_logistic_of_the_decision_values():
    assert fitness_of("margin", [0, 1], [[0.5, -0.5], [0.25, -0.25]], False) == pytest.approx(expit([2, -1]).mean())


def test_distilled_follows_the_teacher_and_not_the_labels():
    def value(scores, truth=(0, 0, 1, 1)):
        return fitness_of("distilled", truth, np.outer(scores, [-1, 1]), False, teacher=teacher)

    teacher = np.outer([-2.0, 0, 0, 2], [-1, 1])
    assert value([-2, 0, 0, 2]) == value([-2, 0, 0, 2], truth=(1, 0, 1, 0)) == pytest.approx(1)
    assert value([-6, 0, 0, 6]) == pytest.approx(1)
    assert value([-1, 0, 0, 1]) == pytest.approx(1 / (1 + 2 / 8))
    assert value([-1, -1, 1, 1]) == pytest.approx(1 / (1 + 4 / 8))
    assert value([2, 0, 0, -2]) == pytest.approx(1 / 2)


@pytest.mark.parametrize(("probabilities", "teacher"), [(False, None), (False, np.ones((2, 2))), (True, np.eye(2))])
def test_distilled_is_margin_without_a_useful_teacher(probabilities, teacher):
    case = [0, 1], [[0.7, 0.3], [0.4, 0.6]], probabilities
    assert fitness_of("distilled", *case, teacher=teacher) == fitness_of("margin", *case)


def test_distilled_passes_over_a_class_that_a_fold_lacks():
    teacher = np.array([[1, -1, -1], [-1, 1, -1], [0, 0, -np.inf]])
    assert fitness_of("distilled", [0, 1, 2], teacher, False, teacher=teacher) == pytest.approx(1)


def test_genes_past_the_allowance_and_low_in_rank_cost():
    perfect = [0, 1], [[1, 0], [0, 1]]
    assert fitness_of({"name": "margin", "rank_prior": 0}, *perfect, genes=range(12)) == 1
    assert fitness_of({"name": "margin", "rank_prior": 0}, *perfect, genes=range(15)) == pytest.approx(0.8**0.5)
    assert fitness_of("margin", *perfect, genes=[12]) == pytest.approx(1 / (1 + 0.04 * np.log(2) / 12))


def test_auc_and_log_loss_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth, chances = rng.integers(3, size=50), softmax(rng.integers(3, size=(50, 3)), axis=1)
    assert fitness_of("auc", truth, chances) == pytest.approx(roc_auc_score(truth, chances, multi_class="ovr"))
    plain = {"name": "log_loss", "balanced": False}
    assert fitness_of(plain, truth, chances) == pytest.approx(np.exp(-log_loss(truth, chances)))
