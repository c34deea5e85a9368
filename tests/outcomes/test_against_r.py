"""Cox regression and the measures of survival, against R's `survival` and against plain definitions."""

import numpy as np
import pandas as pd
import pytest

from metafs.api import Pairs, baseline_hazard, fit_cox, martingale_residuals, survival_outcome
from metafs.task.ordered_measures import auc_by_time, c_index
from metafs.task.predictions import Answers, Predictions
from metafs.task.survival_statistics import kaplan_meier, logrank


@pytest.fixture
def cohort():
    rng = np.random.default_rng(1)
    X, site = rng.normal(size=(150, 3)).round(1), rng.integers(3, size=150)
    time = rng.exponential(4 * (1 + site) * np.exp(-X @ [0.8, -0.4, 0])).round()  # with ties and zeros
    return pd.DataFrame(X, columns=list("abc")).assign(time=time, event=(rng.random(150) < 0.7) * 1, site=site)


def one_fold(scores):
    rows = np.arange(len(scores))
    return Predictions(Answers(scores[:, None], None, False), rows, rows, np.zeros_like(rows))


def test_cox_equals_r(cohort, in_r):
    plain, errors, residuals, penalised, hazards = in_r(
        cohort,
        """library(survival); s <- Surv(d$time, d$event)
        f <- coxph(s ~ a + b + c + strata(site), d, eps = 1e-11)
        say(coef(f)); say(sqrt(diag(vcov(f)))); say(resid(f))
        say(coef(coxph(s ~ ridge(a, b, c, theta = 30, scale = FALSE) + strata(site), d, eps = 1e-11)))
        h <- survfit(coxph(s ~ a, d, eps = 1e-11), data.frame(a = 0)); say(h$cumhaz[h$n.event > 0])""",
    )
    X, y = cohort[list("abc")].to_numpy(), survival_outcome(cohort.time, cohort.event, cohort.site)
    fit = fit_cox(X, y)
    assert fit.weights == pytest.approx(plain, rel=1e-7)
    assert np.sqrt(np.diag(np.linalg.inv(fit.information))) == pytest.approx(errors, rel=1e-6)
    assert martingale_residuals(y, X @ fit.weights) == pytest.approx(residuals, abs=1e-7)
    assert fit_cox(X, y, 30.0).weights == pytest.approx(penalised, rel=1e-6)
    pooled = survival_outcome(cohort.time, cohort.event)
    risk = X[:, :1] @ fit_cox(X[:, :1], pooled).weights
    assert baseline_hazard(pooled, risk)[1] == pytest.approx(hazards, rel=1e-6)


def test_concordance_and_logrank_equal_r(cohort, in_r):
    (value, error), (chi_square,), curve = in_r(
        cohort,
        """library(survival); s <- Surv(d$time, d$event)
        f <- concordance(s ~ a + strata(site), d, reverse = TRUE); say(f$concordance, sqrt(f$var))
        say(survdiff(s ~ I(a > 0) + strata(site), d)$chisq); say(survfit(s ~ 1)$surv)""",
    )
    y, risk = survival_outcome(cohort.time, cohort.event, cohort.site), cohort.a.to_numpy()
    (measure,) = c_index(y, one_fold(risk))
    assert measure.value == pytest.approx(value)
    assert Pairs(y).concordance(np.array([risk, -risk, 0 * risk])) == pytest.approx([value, 1 - value, 0.5])
    assert measure.high - measure.low == pytest.approx(2 * 1.96 * error, rel=0.05)
    assert logrank(risk > 0, y) == pytest.approx(np.sqrt(chi_square))
    assert kaplan_meier(y["time"], y["event"])[1] == pytest.approx(curve)


def test_auc_by_time_equals_its_definition(cohort, in_r):
    (areas,) = in_r(
        cohort,
        """library(survival); g <- survfit(Surv(time, 1 - event) ~ 1, d)
        w <- 1 / stepfun(g$time, c(1, g$surv), right = TRUE)(d$time)
        say(sapply(c(2, 8), function(t) { case <- d$event & d$time <= t
          weighted.mean(sapply(d$a[case], function(x) mean((sign(x - d$a[d$time > t]) + 1) / 2)), w[case]) }))""",
    )
    y = survival_outcome(cohort.time, cohort.event)
    found = list(auc_by_time(y, one_fold(cohort.a.to_numpy()), np.array([2.0, 8.0])))
    assert [area for _, area, _, _ in found] == pytest.approx(areas)
