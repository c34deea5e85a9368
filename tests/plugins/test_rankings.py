import numpy as np
import pytest
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC

from metafs.registry import registry
from planted import planted


def scores(name, X, y, **parameters):
    return registry().build("prefilter", {"name": name, **parameters}).score(X, y, np.random.default_rng(0))


def best(name, X, y, count, **parameters):
    return np.argsort(-scores(name, X, y, **parameters), kind="stable")[:count].tolist()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", sorted(set(registry().entries["prefilter"]) - {"none"}))
def test_planted_genes_rank_first(name, classes):
    X, y = planted(samples=150, classes=classes)
    X[:, 0] = 0
    assert set(best(name, X, y, 3)) == {3, 17, 29}


def test_snr_by_hand():
    X = np.array([[0.0], [1], [2], [5], [7], [9]])
    assert scores("snr", X, np.repeat([0, 1], 3)) == pytest.approx([6 / (1 + 2)])


def test_snr_gives_each_class_its_share():
    X, y = planted(samples=150, classes=3, informative=(0, 1, 2))
    X[:, 10:20] += 9 * (y == 0)[:, None]
    assert {1, 2} < set(best("snr", X, y, 3))


def test_contrast_distrusts_a_gene_that_hardly_varies():
    X, y = planted(informative=[3])
    X[:, 0] = 0.01 * (X[:, 0] + 4 * y)
    assert best("contrast", X, y, 1) == [3]
    assert best("contrast", X, y, 1, moderation=0) == [0]


def test_anova_and_mutual_information_equal_scikit_learns():
    X, y = planted(classes=3)
    assert scores("anova", X, y) == pytest.approx(f_classif(X, y)[0])
    quarters = X.argsort(axis=0).argsort(axis=0) // 15
    assert scores("mutual_info", X, y) == pytest.approx([mutual_info_score(y, gene) for gene in quarters.T])


def test_mrmr_passes_over_a_copy():
    X, y = planted(samples=200, informative=(3, 17))
    X[:, 3] -= 0.4 * y
    X[:, 4] = X[:, 3]
    assert best("anova", X, y, 2) == [3, 4]
    assert best("mrmr", X, y, 2) == [3, 17]


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_rfe_equals_scikit_learns(classes):
    X, y = planted(samples=16)
    y = y if classes == 2 else np.arange(16) % classes
    reference = RFE(SVC(kernel="linear"), n_features_to_select=1).fit(X, y)
    assert best("svm_rfe", X, y, 40, step=0.01) == np.argsort(reference.ranking_).tolist()


def test_forward_selection_equals_refitting_each_candidate():
    X, y = planted(samples=24, genes=8, classes=3, informative=(1, 4), shift=1)
    targets, chosen = np.eye(3)[y], []

    def leave_one_out_error(gene):
        design = np.column_stack([np.ones(24), X[:, [*chosen, gene]]])
        penalty, total = np.diag([0] + [5] * (len(chosen) + 1)), 0
        for out in np.eye(24, dtype=bool):
            weights = np.linalg.solve(design[~out].T @ design[~out] + penalty, design[~out].T @ targets[~out])
            total += np.square(design[out] @ weights - targets[out]).sum()
        return total

    for _ in range(5):
        chosen.append(min(set(range(8)) - set(chosen), key=leave_one_out_error))
    assert best("forward", X, y, 5, alpha=5) == chosen


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
def test_elastic_net_admits_the_genes_of_scikit_learns_logistic_model(l1_ratio):
    X, y = planted(samples=100, shift=1)
    model = LogisticRegression(l1_ratio=l1_ratio, C=0.15 * l1_ratio, solver="saga", tol=1e-7, max_iter=9999)
    if "penalty" in model.get_params():  # until scikit-learn 1.10
        model.set_params(penalty="elasticnet")
    inside = np.flatnonzero(model.fit(X, y).coef_[0])
    assert 3 < len(inside) < 20
    assert set(best("elastic_net", X, y, len(inside), l1_ratio=l1_ratio)) == set(inside)
