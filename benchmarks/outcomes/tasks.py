"""The cohorts with follow-up, and the drug responses. The rivals know nothing of batches, so no method is told."""

from pathlib import Path

import metafs
from metafs.task.task import Task

TCGA = ("BLCA", "BRCA", "GBMLGG", "KIRC", "LUAD", "PAAD", "STAD")
EVENTS = {
    "single/nki_295": "event",
    "single/dlbcl_rosenwald": "event",
    "single/breast_chemo_614": "drfs_event",
    **dict.fromkeys(["dlbcl/CHOP", "dlbcl/R-CHOP", "ovarian/GSE51088", "ovarian/GSE8842"], "os_event"),
    **dict.fromkeys(["glioma/Freije", "glioma/Phillips", "glioma/Nutt", "glioma/Vital"], "os_event"),
    **dict.fromkeys(["colorectal/GSE24549", "colorectal/GSE24550"], "dfs_event"),
    **{f"tcga/{cancer}": "os_event" for cancer in TCGA},
}
_LEUKAEMIA_DRUGS = [f"{drug}_ic50" for drug in ("venetoclax", "trametinib", "dasatinib", "sorafenib")]
DRUGS = {
    "beataml/waves12": _LEUKAEMIA_DRUGS,
    "beataml/waves34": _LEUKAEMIA_DRUGS,
    "single/gdsc2_regression": [f"{drug}_ln_ic50" for drug in ("trametinib", "navitoclax", "cisplatin", "erlotinib")],
}


def _task(folder: Path, file: str, **keys: object) -> Task:
    return Task.of(metafs.load(folder / f"{file}.parquet", batch="none", **keys))


def survival(folder: Path) -> dict[str, Task]:
    return {file: _task(folder, file, event=event) for file, event in EVENTS.items()}


def drugs(folder: Path) -> dict[str, Task]:
    return {f"{file} {drug}": _task(folder, file, label=drug) for file, names in DRUGS.items() for drug in names}


def with_clinic(folder: Path) -> dict[str, Task]:
    """Gliomas are graded, and have no stage."""
    columns = {cancer: "age,grade" if cancer == "GBMLGG" else "age,stage" for cancer in TCGA}
    return {name: _task(folder, f"tcga/{name}", event="os_event", covariates=columns[name]) for name in TCGA}
