"""Each figure against an independent implementation."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from metafs.errors import MetafsError
from metafs.explain.coexpression import closest, spearman
from metafs.explain.differential import adjusted, differences
from metafs.explain.enrichment import Library
from metafs.task.survival_statistics import associate, kaplan_meier


def test_survival_equals_r(in_r):
    rng = np.random.default_rng(0)
    x, event = rng.normal(size=81).round(1), rng.random(81) < 0.6
    time = rng.exponential(10 * np.exp(-0.5 * x)).round()  # with ties and zeros
    assert (event & (time == 0)).any()
    logrank, halves, continuous, curve = in_r(
        pd.DataFrame({"x": x, "time": time, "event": event.astype(int)}),
        """library(survival); s <- Surv(d$time, d$event); high <- d$x > median(d$x)
        say(pchisq(survdiff(s ~ high)$chisq, 1, lower.tail = FALSE))
        for (v in list(high, scale(d$x))) { f <- summary(coxph(s ~ v)); say(f$conf.int[c(1, 3, 4)], f$coef[5]) }
        say(survfit(s ~ 1)$surv)""",
    )
    found = associate(x, time, event)
    assert found.logrank_p == pytest.approx(logrank[0], rel=1e-9)
    assert astuple(found.high_against_low) == pytest.approx(halves, rel=1e-6)
    assert astuple(found.per_deviation) == pytest.approx(continuous, rel=1e-6)
    assert kaplan_meier(time, event)[1] == pytest.approx(curve)


def test_no_hazard_ratio_where_there_is_none_to_find():
    time = np.arange(1.0, 21)
    assert np.isnan(associate(np.ones(20), time, time > 0).logrank_p)
    separated = associate(-time, time, time <= 10)
    assert np.isnan(separated.high_against_low.ratio)
    assert separated.logrank_p < 1e-4


@pytest.mark.parametrize(
    ("classes", "paired", "name", "test"),
    [
        (2, False, "Welch", "t.test(v ~ d$y)$p.value"),
        (2, True, "paired", "t.test(v[d$y == 1], v[d$y == 0], paired = TRUE)$p.value"),
        (3, False, "one-way", "anova(lm(v ~ factor(d$y)))[1, 5]"),
        (3, True, "ANOVA within", "anova(lm(v ~ factor(d$group) + factor(d$y)))[2, 5]"),
    ],
)
def test_class_tests_equal_r(in_r, classes, paired, name, test):
    rng = np.random.default_rng(1)
    y, group = np.tile(np.arange(classes), 9), np.repeat(np.arange(9), classes)
    X = rng.normal(size=(len(y), 12)) + rng.normal(size=(9, 12))[group] + y[:, None] * np.linspace(0, 2, 12)
    X[rng.random(X.shape) < 0.05] = np.nan
    p, q = in_r(
        pd.DataFrame(X).assign(y=y, group=group),
        f"p <- sapply(d[1:12], function(v) {test}); say(p); say(p.adjust(p, 'BH'))",
    )
    order = rng.permutation(len(y))
    found = differences(np.column_stack([X, np.ones(len(y))])[order], y[order], group[order] if paired else None)
    assert found.test.startswith(name)
    assert found.p[:12] == pytest.approx(p, rel=1e-8)
    assert adjusted(found.p) == pytest.approx([*q, np.nan], rel=1e-8, nan_ok=True)
    whole = ~np.isnan(X).any(axis=0)
    assert found.changes[1, :12][whole] == pytest.approx((X[y == 1].mean(axis=0) - X[y != 1].mean(axis=0))[whole])


def test_replicates_count_once():
    X, y = np.random.default_rng(2).normal(size=(12, 5)), np.arange(12) % 2
    twice = differences(np.repeat(X, 2, axis=0), np.repeat(y, 2), np.repeat(np.arange(12), 2))
    assert twice.p == pytest.approx(differences(X, y, None).p)


def test_spearman_equals_pandas_with_ties_and_gaps():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(30, 40)).round(1)
    X[:, 10:][rng.random((30, 30)) < 0.1] = np.nan
    X[:, 5] = 1
    expected, columns = pd.DataFrame(X).corr("spearman").to_numpy(), np.array([0, 12, 3, 20])
    found = spearman(X, columns)
    assert found == pytest.approx(expected[columns], nan_ok=True)
    order = pd.Series(expected[0]).drop(0).dropna()
    assert closest(found[0], 0, 150, False).tolist() == order.sort_values(ascending=False).index.tolist()
    assert closest(found[0], 0, 5, True).tolist() == order.abs().nlargest(5).index.tolist()


def test_enrichment_equals_gseapy(tmp_path):
    gseapy = pytest.importorskip("gseapy", reason="gseapy is absent; install the test extra")
    rng, genes = np.random.default_rng(4), [f"G{i}" for i in range(700)]
    measured, listed = genes[:500], genes[:60]
    # gseapy corrects over the sets that overlap the list, so here all do.
    sets = {f"set {i}": sorted({genes[i], *rng.choice(genes[: 100 + 15 * i], 30).tolist()}) for i in range(40)}
    (tmp_path / "a.gmt").write_text("".join("\t".join([name, "", *members]) + "\r\n" for name, members in sets.items()))
    expected = gseapy.enrich(listed, sets, background=measured, outdir=None, no_plot=True).results.set_index("Term")
    library = Library(str(tmp_path / "a.gmt"), [*measured, "g1", ""])
    (found,), expected = library.test([[*listed, "g1", "unmeasured"]]), expected.loc[library.names]
    assert found.p == pytest.approx(expected["P-value"].to_numpy(), rel=1e-8)
    assert found.q == pytest.approx(expected["Adjusted P-value"].to_numpy(), rel=1e-8)
    assert [f"{k}/{size}" for k, size in zip(found.overlap, library.sizes, strict=True)] == expected["Overlap"].tolist()
    assert {gene.upper() for gene in library.shared(found)[0]} == set(expected["Genes"].iloc[0].split(";"))


def test_sets_without_overlap_count_in_the_correction(tmp_path):
    (tmp_path / "a.gmt").write_text("hit\t\tG0,1.0\tG1,1.0\tg1\t\nmiss\tabout\tG8\tG9\nunmeasured\t\tX\n")
    (found,) = Library(str(tmp_path / "a.gmt"), [f"G{i}" for i in range(10)]).test([["G0", "G1"]])
    assert found.q == pytest.approx([2 / 45, 1])


@pytest.mark.parametrize(
    ("text", "message"), [("a\t\tTP53\tEGFR\n", "platform="), ("a\t\t7157\t1956\n", "Entrez"), ("a,b,c\n", "not a GMT")]
)
def test_gene_sets_that_do_not_match_are_refused(tmp_path, text, message):
    (tmp_path / "a.gmt").write_text(text)
    with pytest.raises(MetafsError, match=message):
        Library(str(tmp_path / "a.gmt"), ["1007_s_at", "1053_at"])
