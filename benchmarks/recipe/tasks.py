"""The tasks that the recipe was chosen on, and those kept aside to confirm it. No study is in both."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import metafs

SMALL, TCGA, MANY_CLASSES = "small cohorts", "TCGA", "more than two classes"


@dataclass(frozen=True)
class Source:
    study: str
    kind: str
    file: str
    label: str | None = None
    classes: tuple[str, ...] | None = None
    sheet: str | None = None

    @property
    def name(self) -> str:
        path = Path(self.file)
        return "-".join(filter(None, [path.stem, self.label, "classes" if self.kind == MANY_CLASSES else None]))

    def load(self, folder: Path) -> metafs.Dataset:
        """Values and labels alone. The rivals know nothing of groups and batches, so no method is given them."""
        if self.file.startswith("cohorts/"):
            X, y, genes = self._read_cohort(folder)
            frame = pd.DataFrame(X, columns=[f"gene{number}" for number in range(len(genes))]).assign(label=y)
            data = metafs.load(frame, label="label", group="none")
        else:
            sheet = None if self.sheet is None else folder / self.sheet
            data = metafs.load(folder / self.file, label=self.label, classes=self.classes, samples=sheet, group="none")
        return metafs.Dataset(self.name, data.X, data.y, data.genes, data.samples, scale=data.scale)

    def _read_cohort(self, folder: Path) -> tuple[np.ndarray, np.ndarray, list[str]]:
        manifest = pd.read_csv(folder / "cohorts" / "MANIFEST.tsv", sep="\t", index_col="file")
        clinical = manifest.loc[self.file.removeprefix("cohorts/"), "non_gene_columns"].split(",")
        frame = pd.read_parquet(folder / self.file).dropna(subset=self.label)
        if self.classes is not None:
            frame = frame[frame[self.label].isin(self.classes)]
        values = frame.drop(columns=clinical)
        return values.to_numpy(float), frame[self.label].to_numpy(str), list(values.columns)


def _cohort(study: str, kind: str, file: str, *labels: str, classes: tuple[str, ...] | None = None) -> list[Source]:
    return [Source(study, kind, f"cohorts/{file}.parquet", label, classes) for label in labels]


_TUBERCULOSIS = ("PTB", "LTBI")
_T_AND_NK_CELLS = ("CD4+/CD25 T Reg", "CD56+ NK", "CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic")
_OVARIAN_TYPES = ("ser", "mucinous", "endo", "clearcell")

DEVELOPMENT = [
    Source("Alon", SMALL, "benchmarks/Colon.arff"),
    Source("Alizadeh", SMALL, "benchmarks/DLBCL-Stanford.arff"),
    Source("Witten", SMALL, "formats/cervical.txt", sheet="formats/cervical_samples.tsv"),
    Source("Shipp", SMALL, "benchmarks/DLBCL.mat"),
    *_cohort("Freije", SMALL, "glioma/Freije", "grade"),
    *_cohort("Nutt", SMALL, "glioma/Nutt", "grade"),
    *_cohort("GSE107991-2", SMALL, "tuberculosis/GSE107991", "TBStatus", classes=_TUBERCULOSIS),
    *_cohort("GSE107991-2", SMALL, "tuberculosis/GSE107992", "TBStatus"),
    *_cohort("GSE101705", SMALL, "tuberculosis/GSE101705", "TBStatus"),
    *_cohort("GSE51088", SMALL, "ovarian/GSE51088", "summarygrade"),
    *_cohort("GSE6822", SMALL, "ovarian/GSE6822", "summarygrade"),
    *_cohort("GSE24550", SMALL, "colorectal/GSE24550", "msi"),
    *_cohort("GSE13294", SMALL, "colorectal_500/Denmark", "msi"),
    *_cohort("Beat AML", SMALL, "beataml/waves34", "NPM1_mutation", "DNMT3A_mutation", "NRAS_mutation"),
    *_cohort("BLCA", TCGA, "tcga/BLCA", "TP53_mutation", "FGFR3_mutation", "RB1_mutation", "stage_group"),
    *_cohort("LUAD", TCGA, "tcga/LUAD", "TP53_mutation", "KRAS_mutation", "STK11_mutation"),
    *_cohort("KIRC", TCGA, "tcga/KIRC", "PBRM1_mutation", "grade_group"),
    Source("Staunton", MANY_CLASSES, "benchmarks/9_Tumors.mat"),
    Source("Pomeroy", MANY_CLASSES, "benchmarks/Brain_Tumor1.mat"),
    Source("Nutt", MANY_CLASSES, "benchmarks/Brain_Tumor2.mat"),
    Source("Alizadeh", MANY_CLASSES, "formats/Lymphoma.xlsx"),
    Source("Zheng", MANY_CLASSES, "formats/10x_pbmc68k_reduced.h5ad", "bulk_labels", _T_AND_NK_CELLS),
    *_cohort("GSE107991-2", MANY_CLASSES, "tuberculosis/GSE107991", "TBStatus"),
    *_cohort("GSE6822", MANY_CLASSES, "ovarian/GSE6822", "histological_type", classes=("ser", "clearcell", "endo")),
]

CONFIRMATION = [
    Source("Golub", SMALL, "benchmarks/Leukemia.arff"),
    Source("Singh", SMALL, "benchmarks/Prostate_Tumor.arff"),
    *_cohort("Phillips", SMALL, "glioma/Phillips", "grade"),
    *_cohort("Vital", SMALL, "glioma/Vital", "grade", classes=("III", "IV")),
    *_cohort("GSE112104", SMALL, "tuberculosis/GSE112104", "TBStatus"),
    *_cohort("GSE19439", SMALL, "tuberculosis/GSE19439", "TBStatus", classes=_TUBERCULOSIS),
    *_cohort("GSE8842", SMALL, "ovarian/GSE8842", "summarygrade"),
    *_cohort("TCGA colorectal", SMALL, "colorectal/TCGA92", "msi"),
    *_cohort("GSE4554", SMALL, "colorectal_500/Japan", "msi"),
    *_cohort("GSE27544", SMALL, "colorectal/GSE27544", "msi"),
    *_cohort("Luo", SMALL, "single/autism_batch", "diagnosis"),
    *_cohort("BRCA", TCGA, "tcga/BRCA", "TP53_mutation", "PIK3CA_mutation", "ductal_lobular"),
    *_cohort("GBMLGG", TCGA, "tcga/GBMLGG", "TP53_mutation", "ATRX_mutation"),
    *_cohort("STAD", TCGA, "tcga/STAD", "TP53_mutation", "grade_group"),
    *_cohort("PAAD", TCGA, "tcga/PAAD", "TP53_mutation", "KRAS_mutation"),
    Source("Golub", MANY_CLASSES, "benchmarks/Leukemia1.mat"),
    Source("Armstrong", MANY_CLASSES, "benchmarks/Leukemia_3.mat"),
    Source("Bhattacharjee", MANY_CLASSES, "benchmarks/Lung_Cancer_scaled.mat"),
    *_cohort("GSE8842", MANY_CLASSES, "ovarian/GSE8842", "histological_type", classes=_OVARIAN_TYPES),
    *_cohort("GSE19439", MANY_CLASSES, "tuberculosis/GSE19439", "TBStatus"),
    *_cohort("STAD", MANY_CLASSES, "tcga/STAD", "gi_subtype", classes=("CIN", "HM-indel", "GS", "EBV")),
]

PARTS = {"development": DEVELOPMENT, "confirmation": CONFIRMATION}
