"""The datasets that the recipe was chosen on, and those kept aside to confirm it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import metafs

T_AND_NK_CELLS = ["CD4+/CD25 T Reg", "CD56+ NK", "CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic"]


def cohorts(part: str, folder: Path) -> dict[str, Callable[[], metafs.Dataset]]:
    if part == "confirmation":
        names = ["dlbcl", "leukemia_3", "prostate_tumor_1", "brain_tumor_1"]
        lung = partial(metafs.load, folder / "benchmarks" / "Lung_Cancer_scaled.mat")
        return {**{name: partial(metafs.load, name) for name in names}, "lung (rescaled)": lung}
    formats = folder / "formats"
    names = ["colon", "leukemia", "dlbcl_alizadeh", "brain_tumor_2", "nci60"]
    return {
        **{name: partial(metafs.load, name) for name in names},
        "braintumor.tab": partial(metafs.load, formats / "braintumor.tab"),
        "Lymphoma.xlsx": partial(metafs.load, formats / "Lymphoma.xlsx"),
        "cervical": partial(metafs.load, formats / "cervical.txt", samples=formats / "cervical_samples.tsv"),
        "pbmc": partial(metafs.load, formats / "10x_pbmc68k_reduced.h5ad", label="bulk_labels", classes=T_AND_NK_CELLS),
        "simulated, 2 classes": partial(simulated, 2),
        "simulated, 4 classes": partial(simulated, 4),
    }


def simulated(classes: int, samples: int = 100, genes: int = 2500, modules: int = 15) -> metafs.Dataset:
    """Modules of co-expressed genes, one of which follows each class; scattered small effects; heavy-tailed noise."""
    rng = np.random.default_rng(classes)
    y = np.arange(samples) % classes
    activity = rng.normal(size=(samples, modules)) + np.eye(classes, modules)[y]
    loadings = rng.normal(0, 0.7, (modules, genes)) * (rng.random((modules, genes)) < 0.15)
    effects = rng.normal(0, 0.5, (classes, genes)) * (rng.random((classes, genes)) < 0.04)
    X = (activity @ loadings + effects[y] + 0.8 * rng.standard_t(6, (samples, genes))) * rng.lognormal(-0.7, 0.4, genes)
    return metafs.Dataset("simulated", X, y.astype(str), np.arange(genes).astype(str), np.arange(samples).astype(str))
