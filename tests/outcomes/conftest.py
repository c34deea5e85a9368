import numpy as np
import pandas as pd
import pytest


def _cohort(patients=120, genes=60, effect=1.0, seed=0):
    """G0 and G1 raise the risk and the response, G2 and G3 lower them, and age and stage add to both."""
    rng = np.random.default_rng(seed)
    X, age, stage = rng.normal(size=(patients, genes)), rng.normal(size=patients), rng.integers(3, size=patients)
    risk = effect * X[:, :4] @ [0.6, 0.6, -0.6, -0.6] + 0.4 * age + 0.4 * stage
    death, leaving = rng.exponential(30 * np.exp(-risk)), rng.uniform(10, 100, patients)
    table = pd.DataFrame(X + np.linspace(6, 12, genes), columns=[f"G{gene}" for gene in range(genes)])
    table.index = pd.Index([f"S{seed}-{patient}" for patient in range(patients)], name="sample")
    return table.assign(
        os_months=np.minimum(death, leaving).round(2),
        os_event=(death < leaving) * 1,
        age=(60 + 10 * age).round(),
        stage=np.array(["I", "II", "III"])[stage],
        drug_response=(5 + risk + rng.normal(0, 0.7, patients)).round(3),
    )


@pytest.fixture(scope="session")
def make_cohort():
    return _cohort
